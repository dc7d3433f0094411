"""Images that are named one by one, and not by their folder: a pair to look at, or more for a project."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.formats.images import image_shape
from irisstudio.formats.inputs import PROJECT_SUFFIX
from irisstudio.formats.listings.listing import ImageRef, Listing, labelled, list_images
from irisstudio.formats.names import printable, relative_path
from irisstudio.project.records import Edit, ItemChange
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.items import with_pages


def scratch_project(folder: Path, files: Sequence[Path]) -> Project:
    """A project of these images, with no eye labels, in a folder that the caller deletes afterwards."""
    files = list(dict.fromkeys(file.resolve() for file in files))
    for file in files:
        image_shape(file)  # raises if it is no image
    on_one_drive = [file.parent for file in files if file.anchor == files[0].anchor]
    root = Path(os.path.commonpath(on_one_drive))
    paths = [relative_path(file, root) for file in files]
    images = [ImageRef(printable(path), path) for path in paths]
    return Project.create(folder / f"untitled{PROJECT_SUFFIX}", Listing(root, images, "No eye labels were given."))


def adding_images(project: Project, sources: Sequence[Path]) -> Edit:
    """The edit that adds images, folders or lists to a project. The files stay where they are."""
    present = project.listing()
    paths = {image.path for image in present.images}
    names = {image.name for image in present.images}
    added = []
    for source in sources:
        listing = list_images(source)
        for image in listing.images:
            file = Path(os.path.normpath(listing.root / image.path))
            path = relative_path(file, present.root)
            if path not in paths and image.number == 1:
                name = _free_name(file, present.root, source.resolve(), names)
                added.append(replace(image, name=name, path=path, eye=image.eye if listing.is_list else ""))
                paths.add(path)
                names.add(name)
    if not added:
        raise IrisError("The project has all of those images already.")
    added = _with_eye_labels(present, added, project.settings.pattern)
    added = with_pages(replace(present, images=added)).images
    return Edit("Add images", tuple(ItemChange(image.name, None, image) for image in added))


def _free_name(file: Path, root: Path, source: Path, taken: set[str]) -> str:
    """An unused name for an added file: its path in the project's folder, or as much of it as is unique."""
    if file.is_relative_to(root):
        starts = [root]
    else:
        chosen = source if source.is_dir() else source.parent
        starts = [folder for folder in file.parents[1:] if not folder.is_relative_to(chosen)]
    for start in (*starts, *file.parents):
        if (name := printable(file.relative_to(start).as_posix())) not in taken:
            return name
    raise IrisError(f"The project has another image by the name of {printable(str(file))}.")


def _with_eye_labels(present: Listing, added: list[ImageRef], pattern: str) -> list[ImageRef]:
    """The added images, labelled by the project's rule if that rule still gives the labels that it has.

    An image from outside its folder gets none, since another database's eye 001 is not this one's.
    """
    inside = [image for image in added if not image.path.startswith("../") and not Path(image.path).is_absolute()]
    read = labelled(replace(present, images=[*present.images, *inside]), pattern or None).images
    would_relabel = any(old.eye != new.eye for old, new in zip(present.images, read, strict=False))
    if would_relabel and not pattern:
        return added
    eyes = {image.name: image.eye for image in read}
    return [replace(image, eye=image.eye or eyes.get(image.name, "")) for image in added]
