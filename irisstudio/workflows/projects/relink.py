"""Keeping a project with its images: a folder that moved, and a file whose content changed."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.formats.images import content_hash
from irisstudio.formats.listing import ImageRef
from irisstudio.project.store import Project
from irisstudio.workflows.runtime.jobs import Job

PROBED = 16
"""How many images stand for a folder; hashing them all would make a large one slow to open."""


class OtherContent(IrisError):
    """A folder has the project's file names, but not its images."""


def _hash(path: Path) -> str | None:
    try:
        return content_hash(path) if path.is_file() else None
    except OSError:
        return None


def probe(images: Sequence[ImageRef]) -> Sequence[ImageRef]:
    return images[:: max(1, len(images) // PROBED)]


def record_hashes(project: Project, images: Sequence[ImageRef], job: Job | None = None) -> None:
    """Note the content of the images that the project has not seen yet."""
    known, root = project.hashes(), project.root
    new = [image for image in images if image.name not in known]
    hashes = (job or Job()).map("Noting the images", lambda image: _hash(root / image.path), new)
    if found := {image.name: digest for image, digest in zip(new, hashes, strict=True) if digest}:
        project.set_hashes(found)


def image_changed(project: Project, path: Path, name: str) -> bool:
    """Whether the file differs from when the project first saw it. If that cannot be told, it has not."""
    with suppress(IrisError):
        return (seen := _hash(path)) is not None and project.first_hash(name, seen) != seen
    return False


def accept_image(project: Project, path: Path, name: str) -> None:
    """Take the file as it is now to be the image that its annotations belong to."""
    if seen := _hash(path):
        project.set_hashes({name: seen}, again=True)


def changed_images(project: Project, job: Job | None = None, among: Sequence[str] | None = None) -> list[str]:
    """The names of the images whose files differ from when the project first saw them."""
    known, root = project.hashes(), project.root
    names = sorted(known) if among is None else [name for name in among if name in known]
    hashes = (job or Job()).map("Checking the images", lambda name: _hash(root / known[name][0]), names)
    return [name for name, seen in zip(names, hashes, strict=True) if seen and seen != known[name][1]]


def holds_same_images(project: Project, folder: Path) -> bool:
    """Whether at least half of the project's images lie under the folder, byte for byte."""
    known = project.hashes(PROBED).values()
    return bool(known) and 2 * sum(_hash(folder / path) == digest for path, digest in known) >= len(known)


def holds_same_names(images: Sequence[ImageRef], folder: Path) -> bool:
    return 2 * sum((folder / image.path).is_file() for image in probe(images)) >= len(probe(images))


def relink(project: Project, folder: str | Path, *, force: bool = False) -> Path:
    """Point the project at its images' new place, which may also be just above or below `folder`; returns that.

    `force` takes files that have the same names but other content.
    """
    folder, images = Path(folder).resolve(), project.images()
    places = [each for each in (folder, folder / project.root.name, folder.parent) if holds_same_names(images, each)]
    if not places:
        raise IrisError(f"{folder} does not hold this project's images, such as {images[0].name}.")
    if not (same := [place for place in places if holds_same_images(project, place)]) and not force:
        raise OtherContent(f"The files in {folder} have the same names but other content; pass --force to use them.")
    project.set_root(root := (same or places)[0])
    return root
