"""Keeping a project with its images when their folder moves."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from irisstudio.core.errors import IrisError
from irisstudio.formats.listings.listing import ImageRef, Listing
from irisstudio.project.images import PROBED, ImageTable, hash_of
from irisstudio.project.store import Project

Image = TypeVar("Image", ImageRef, str)

ENOUGH_ALIKE = 0.5
"""The share of the probed images that must agree for a folder to count as the project's."""


class OtherContent(IrisError):
    """A folder has the project's file names, but not its images."""


def probe(images: Sequence[Image]) -> Sequence[Image]:
    """A few images, spread over all of them."""
    return images[:: max(1, len(images) // PROBED)]


def holds_same_images(project: ImageTable, folder: Path) -> bool:
    """Whether the project's images lie under the folder, byte for byte."""
    # The images with a hash are mostly the annotated ones, and a copy of those alone is not the whole folder.
    return project.same_files(folder) >= ENOUGH_ALIKE and holds_same_names(_probed_paths(project), folder)


def _probed_paths(project: ImageTable) -> Sequence[str]:
    return probe(sorted(project.paths()))


def holds_same_names(probed: Sequence[str], folder: Path) -> bool:
    """Whether enough of a probe's paths lead to files under the folder."""
    present = sum(os.path.isfile(folder / path) for path in probed)  # noqa: PTH113 - this never raises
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
    probed = _probed_paths(project)
    nearby = (folder, folder / project.root.name, folder.parent)
    return [place for place in nearby if holds_same_names(probed, place)]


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
