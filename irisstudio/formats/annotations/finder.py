"""Finding the masks or annotations that lie beside a folder's images."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.formats.annotations.catalogue import READABLE
from irisstudio.formats.annotations.shared.incoming import Reading
from irisstudio.formats.images import SUFFIXES
from irisstudio.formats.listings.folders import walk
from irisstudio.formats.listings.listing import ANNOTATION_FOLDER, Listing
from irisstudio.formats.names import ending_of, printable

FILES_SEEN = 2000
"""In each folder. Annotations that lie among the images turn up well within so many names."""
FILES_TRIED = 3
"""For each format, in each folder."""
SINGLE_FILES_TRIED = 20
LARGEST_FILE_TRIED = 32 * 2**20
IMAGES_KNOWN = 50_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Found:
    """A file or a folder that seems to hold annotations, and their format."""

    source: Path
    format: str

    @property
    def sentence(self) -> str:
        kind = "folder" if READABLE[self.format].stored_in == "folder" else "file"
        return f"The {kind} '{printable(self.source.name)}' holds annotations of these images (format: {self.format})."


def find_annotations(listing: Listing) -> list[Found]:
    """What could be imported from the images' folder, or from beside it. It tries a few files, and never raises."""
    reading = Reading(Listing(listing.root, listing.images[:IMAGES_KNOWN], ""))
    photographs = {image.path for image in listing.images}
    root = listing.root
    beside = [path for place in dict.fromkeys([root, root.parent]) for path in _entries(place)]
    folders = [path for path in beside if path != root and _is_annotation_folder(path)]

    found = []
    for folder in folders:
        found += [Found(folder, name) for name in _formats_in(folder, _names(folder), reading)]
    apart = tuple(f"{folder.name}/" for folder in folders if folder.parent == root)
    among = [name for name in _names(root) if name not in photographs and not name.startswith(apart)]
    found += [Found(root, name) for name in _formats_in(root, among, reading)]

    nearby = beside + [path for folder in folders for path in _entries(folder)]
    for name, each in READABLE.items():
        if each.stored_in != "folder":
            files = (path for path in nearby if path.name.lower().endswith(each.endings))
            found += [
                Found(file, name) for file in islice(files, SINGLE_FILES_TRIED) if _seems_to_be(name, file, reading)
            ]
    return found


def _entries(folder: Path) -> list[Path]:
    try:
        first = islice(folder.iterdir(), FILES_SEEN)
        return sorted(path for path in first if not path.name.startswith("."))
    except OSError as error:
        log.info("%s was not searched for annotations: %s", folder, error)
        return []


def _is_annotation_folder(path: Path) -> bool:
    name = path.name.lower()
    return bool(ANNOTATION_FOLDER.fullmatch(name) or name in READABLE)


def _names(folder: Path) -> list[str]:
    try:
        return list(islice(walk(folder, []), FILES_SEEN))
    except OSError as error:
        log.info("%s was not searched for annotations: %s", folder, error)
        return []


def _formats_in(folder: Path, names: list[str], reading: Reading) -> list[str]:
    """The formats that keep a file for each image, of which the folder seems to hold some."""
    formats = {name: each for name, each in READABLE.items() if each.stored_in == "folder"}
    theirs = {ending for each in formats.values() for ending in each.endings}
    endings = sorted(SUFFIXES | theirs, key=len, reverse=True)
    by_ending: defaultdict[str, list[Path]] = defaultdict(list)
    for name in names:
        ending = ending_of(name, endings)
        if ending and len(by_ending[ending]) < FILES_TRIED and reading.knows(name[: -len(ending)]):
            by_ending[ending].append(folder / name)
    tried = [path for paths in by_ending.values() for path in paths]
    present = [name for name in formats if any(_seems_to_be(name, path, reading) for path in tried)]
    # The masks of these two would pass for plain ones.
    return [name for name in present if name != "masks" or {"classes", "osiris"}.isdisjoint(present)]


def _seems_to_be(format: str, file: Path, reading: Reading) -> bool:
    recognises = READABLE[format].recognises
    assert recognises
    try:
        return file.stat().st_size <= LARGEST_FILE_TRIED and recognises(file, reading)
    except (IrisError, OSError) as error:
        log.debug("%s is not in the format %s: %s", file, format, error)
        return False
