"""What a project notes about its images' files: their hashes and sizes, and which have changed since."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from irisstudio.core.arrays import Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Failure
from irisstudio.formats.images import image_shape
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.project.images import hash_of
from irisstudio.project.store import Project
from irisstudio.workflows.runtime.jobs import Job

log = logging.getLogger(__name__)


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
