"""Where an export goes. It arrives whole or not at all, and replaces only what an earlier one listed as its own."""

import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from irisstudio.core.errors import IrisError
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.inputs import read_bytes
from irisstudio.formats.listings.folders import list_files
from irisstudio.formats.listings.listing import Listing
from irisstudio.formats.listings.lookup import Pairing
from irisstudio.formats.names import folder_of
from irisstudio.formats.outputs import check_free, output_stem

MANIFEST = "manifest.json"
PROGRAM = "Iris Studio"


class _Manifest(msgspec.Struct):
    """The part that a later export needs."""

    program: str
    format: str
    files: list[str]


def _read_manifest(path: Path, format_name: str) -> _Manifest | None:
    """Our manifest of an earlier export in this format; None if the file is anything else."""
    try:
        manifest = msgspec.json.decode(read_bytes(path), type=_Manifest)
    except (IrisError, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    return manifest if (manifest.program, manifest.format) == (PROGRAM, format_name) else None


class Destination:
    """Files gather in a hidden folder, and take their places when all are made."""

    def __init__(self, path: Path, format_name: str, format: Format, listing: Listing, overwrite: bool) -> None:
        """Raises `IrisError` at once for what can be refused before the work."""
        is_named_as_file = path.suffix.lower() in format.endings and not path.is_dir()
        is_file = format.stored_in == "file" or (format.stored_in == "either" and is_named_as_file)
        if not is_file and path.exists() and not path.is_dir():
            raise IrisError(f"{path} is a file; this format needs a folder.")
        self._shown = path.parent if is_file else path
        self.folder = self._shown.resolve()
        self.file_name = path.name if is_file else ""
        self._format_name = format_name
        self._endings = format.endings
        self._listing = listing
        self._overwrite = overwrite
        self._names: list[str] = []
        self._made_folders: set[str] = set()

        self.manifest = self._shown / (f"{path.name}.{MANIFEST}" if is_file else MANIFEST)
        if not is_file and self.manifest.exists() and not _read_manifest(self.manifest, format_name):
            self.manifest = self._shown / f"{format_name}.{MANIFEST}"  # the usual name is another export's
        # The manifest of a file that was deleted is in no one's way.
        check_free([path if is_file else self.manifest], overwrite, listing)
        self._earlier = _read_manifest(self.manifest, format_name)
        if self.manifest.exists() and not self._earlier:
            check_free([self.manifest], overwrite, listing)

        nearest = next(place for place in (self.folder, *self.folder.parents) if place.is_dir())
        self._stage = nearest / f".{uuid.uuid4().hex}"

    @contextmanager
    def staging(self) -> Iterator[None]:
        try:
            self._stage.mkdir()
            yield
        except OSError as error:
            raise IrisError(f"{self._shown / self.file_name} could not be written: {error.strerror}.") from error
        finally:
            shutil.rmtree(self._stage, ignore_errors=True)

    def write(self, name: str, data: bytes) -> None:
        """Write one file into the hidden folder. `name` is relative, with forward slashes."""
        path = f"{self._stage}/{name}"
        folder = folder_of(path)
        if folder not in self._made_folders:
            Path(folder).mkdir(parents=True, exist_ok=True)
            self._made_folders.add(folder)
        try:
            with open(path, "xb") as file:  # noqa: PTH123 - a `Path` costs as much as the write
                file.write(data)
        except FileExistsError:
            raise IrisError(f"Two outputs would both be written to {self._shown / name}.") from None
        self._names.append(name)

    def finish(self, manifest: Mapping[str, object]) -> None:
        """Add the manifest, and put everything in its place."""
        names = list(self._names)
        contents = {"program": PROGRAM, "format": self._format_name, **manifest, "files": names}
        self.write(self.manifest.name, msgspec.json.format(msgspec.json.encode(contents), indent=1))
        if not self.folder.exists():
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            self._stage.rename(self.folder)
            return

        withdrawn = self._withdrawn(names)
        check_free([self._shown / name for name in [*names, *withdrawn]], self._overwrite, self._listing)
        if not self.file_name:
            self._refuse_strays({*names, *withdrawn})
        for name in withdrawn:
            self._remove(self.folder / name)
        for name in self._names:  # the manifest is the last
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._stage / name).replace(self.folder / name)

    def _withdrawn(self, names: list[str]) -> list[str]:
        """The earlier export's files that this one lacks. A manifest that was edited cannot reach outside."""
        listed = set(self._earlier.files if self._earlier else ()) - {*names, self.manifest.name}
        inside = (name for name in listed if ".." not in Path(name).parts)
        present = (name for name in inside if os.path.isfile(self.folder / name))  # noqa: PTH113 - this never raises
        return sorted(name for name in present if (self.folder / name).resolve().is_relative_to(self.folder))

    def _refuse_strays(self, accounted: set[str]) -> None:
        """What looks like part of this export, but is in no manifest, may be withdrawn work or the user's own."""
        pairing = Pairing(self._listing.images)
        own_stems = {output_stem(image.name) for image in self._listing.images}
        photographs = self._listing.image_files()
        folders = {folder_of(name) for name in accounted}
        for name in list_files(self.folder, self._endings):
            if name in accounted or str(self.folder / name) in photographs:
                continue
            stems = {name[: -len(ending)] for ending in self._endings if name.lower().endswith(ending)}
            is_among_ours = folder_of(name) in folders and any(map(pairing.has_stem, stems))
            if stems & own_stems or is_among_ours:
                raise IrisError(
                    f"{self._shown / name} would lie among the new files, and no manifest of ours lists it, so it is "
                    "not removed; move it away, or choose an empty folder."
                )

    def _remove(self, path: Path) -> None:
        path.unlink()
        folder = path.parent
        with suppress(OSError):  # at the first folder that is not empty
            while folder != self.folder:
                folder.rmdir()
                folder = folder.parent
