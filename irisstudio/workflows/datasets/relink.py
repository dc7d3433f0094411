"""Keeping a project with its images: a folder that moved, and a file whose content changed."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from irisstudio.core.arrays import Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Failure
from irisstudio.formats.images import image_shape
from irisstudio.formats.listings.listing import ImageRef, Listing
from irisstudio.project.images import PROBED, ImageTable, hash_of
from irisstudio.project.store import Project
from irisstudio.workflows.runtime.jobs import Job

ENOUGH_ALIKE = 0.5
"""The share of the probed images that must agree for a folder to count as the project's."""

log = logging.getLogger(__name__)


class OtherContent(IrisError):
    """A folder has the project's file names, but not its images."""


def probe(images: Sequence[ImageRef]) -> Sequence[ImageRef]:
    """A few images, spread over all of them."""
    return images[:: max(1, len(images) // PROBED)]


@dataclass(frozen=True)
class _Content:
    hash: str | None
    size: Shape | None


def _content_of(path: Path, page: int) -> _Content:
    try:
        size = image_shape(path, page)
    except IrisError:
        size = None
    return _Content(hash_of(path), size)


def record_hashes(project: Project, images: Sequence[ImageRef], job: Job | None = None) -> None:
    """Note the content and the size of the images that the project has not seen yet."""
    job = job or Job()
    root = project.root
    known = project.hashes()
    sized = project.sizes()
    new = [image for image in images if image.name not in known or image.name not in sized]
    contents = job.map(
        "Noting the images", lambda image: _content_of(root / image.path, image.page), new, picklable=True
    )
    hashes, sizes = {}, {}
    for image, content in zip(new, contents, strict=True):
        if content.hash is None or (image.name in known and known[image.name].hash != content.hash):
            continue
        hashes[image.name] = content.hash
        if content.size:
            sizes[image.name] = content.size
    if hashes:
        with project.transaction():
            project.set_hashes(hashes)
            project.set_sizes(sizes)


def image_changed(project: Project, path: Path, name: str) -> bool:
    """Whether the file differs from when the project first saw it, which may be now. An unreadable file does not."""
    if (seen := hash_of(path)) is None:
        return False
    try:
        if known := project.known_hash(name):
            return known != seen
        project.set_hashes({name: seen})
    except IrisError as error:
        log.info("The content of %s could not be checked or noted: %s", name, error)
    return False


def accept_image(project: Project, path: Path, name: str) -> None:
    """Take the file as it is now to be the image that its annotations belong to."""
    if seen := hash_of(path):
        project.set_hashes({name: seen}, again=True)


def changed_images(project: Project, job: Job | None = None, among: Sequence[str] | None = None) -> list[str]:
    """The names of the images whose files differ from when the project first saw them."""
    return list(_new_hashes(project, job or Job(), among))


def accept_changed_images(project: Project, job: Job | None = None) -> list[str]:
    """Take every file as it is now to be the image that its annotations belong to; returns those that had changed."""
    changed = _new_hashes(project, job or Job())
    project.set_hashes(changed, again=True)
    return list(changed)


def _new_hashes(project: Project, job: Job, among: Sequence[str] | None = None) -> dict[str, str]:
    root = project.root
    known = project.hashes()
    names = sorted(known) if among is None else [name for name in among if name in known]
    hashes = job.map("Checking the images", lambda name: hash_of(root / known[name].path), names)
    return {name: seen for name, seen in zip(names, hashes, strict=True) if seen and seen != known[name].hash}


def holds_same_images(project: ImageTable, folder: Path) -> bool:
    """Whether the project's images lie under the folder, byte for byte."""
    return project.same_files(folder) >= ENOUGH_ALIKE


def holds_same_names(images: Sequence[ImageRef], folder: Path) -> bool:
    probed = probe(images)
    present = sum(os.path.isfile(folder / image.path) for image in probed)  # noqa: PTH113 - this never raises
    return present >= ENOUGH_ALIKE * len(probed)


def check_root(project: Project, listing: Listing) -> None:
    """Refuse a folder that is gone, or that now holds other images: the eye labels would be wrong for them too."""
    root = listing.root
    if not root.is_dir():
        raise IrisError(f"The project's images are no longer in {root}; say where they are with irisstudio relink.")
    checked = 0
    for file in project.hashes(PROBED).values():
        if (seen := hash_of(root / file.path)) == file.hash:
            return
        checked += seen is not None
    if checked > 1:
        raise OtherContent(
            f"The files in {root} have changed, or are other images of the same names; say where the project's "
            "images are with irisstudio relink, or take these with relink --force."
        )


def relink(project: Project, folder: str | Path, *, force: bool = False) -> Path:
    """Point the project at its images' new place, which may also be just above or below `folder`; returns that.

    `force` takes a folder whose files have the same names but other content.
    """
    folder = Path(folder).resolve()
    old_root = project.root
    with project.transaction():
        has_full_paths = any(map(os.path.isabs, project.paths()))
        if not has_full_paths and _places_near(folder, project):
            return _move_root(project, folder, force)
        # A list's paths may lead through folders that did not move along, so only their ends are looked for.
        project.count_paths_from(_shared_folder(project))
        place = _move_root(project, folder, force)
        if project.settings.source and old_root.is_dir():  # opening the list finds its project by this root
            project.count_paths_from(old_root)
        return place


def _shared_folder(project: Project) -> Path:
    """The deepest folder that held all the project's images."""
    root = project.root
    try:
        return Path(os.path.commonpath({os.path.normpath((root / path).parent) for path in project.paths()}))
    except ValueError:  # they lay on several drives
        return root


def _places_near(folder: Path, project: Project) -> list[Path]:
    """The folders at, just below or just above this one that have the project's file names."""
    images = project.images()
    nearby = (folder, folder / project.root.name, folder.parent)
    return [place for place in nearby if holds_same_names(images, place)]


def _move_root(project: Project, folder: Path, force: bool) -> Path:
    by_name = _places_near(folder, project)
    if not by_name:
        raise IrisError(f"{folder} does not hold this project's images, such as {project.images()[0].name}.")
    by_content = [place for place in by_name if holds_same_images(project, place)]
    if not by_content and not force:
        raise OtherContent(f"The files in {folder} have the same names but other content; pass --force to use them.")
    root = (by_content or by_name)[0]
    project.set_root(root)
    return root


class Sizes:
    """The images' sizes without their pixels: as the project noted them, or else from the files' headers."""

    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._noted = project.sizes()

    def of(self, image: ImageRef) -> Shape | Failure:
        """Height and width."""
        try:
            return self._noted.get(image.name) or image_shape(self._root / image.path, image.page)
        except IrisError as error:
            return Failure(str(error))
