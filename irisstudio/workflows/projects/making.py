"""Making a project."""

from collections.abc import Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.formats.images import SUFFIXES
from irisstudio.formats.inputs import PROJECT_SUFFIX, is_project
from irisstudio.formats.listings.listing import Listing, labelled, list_images, list_paths
from irisstudio.formats.tables import TABLE_SUFFIXES
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.contents import record_hashes
from irisstudio.workflows.datasets.items import with_pages
from irisstudio.workflows.datasets.relink import probe
from irisstudio.workflows.runtime.jobs import Job


def new_project(
    path: str | Path,
    source: str | Path | Project | Sequence[str | Path],
    pattern: str | None = None,
    job: Job | None = None,
) -> Project:
    """Make a project file over some images, which stay where they are.

    Parameters
    ----------
    path
        The new file, by custom ending in `.iris`.
    source
        A folder, an image, a list, or the paths of some images. Or another project, which gives its images, eye
        labels, classes and attributes.
    pattern
        How to read the eye from a path, such as `{subject}/{side}/*`.
    job
        For progress and cancelling.

    Returns
    -------
    Project
        The open project.

    Raises
    ------
    IrisError
        If the file exists, or the source holds no images.

    Examples
    --------
    >>> irisstudio.new_project("study.iris", "eyes/images")
    <Project study.iris of 40 images>
    """
    if Path(path).is_dir() or Path(path).suffix.lower() in (*SUFFIXES, *TABLE_SUFFIXES):
        raise IrisError(
            f"{path} is no name for a project; give a new file such as work{PROJECT_SUFFIX}, then the images."
        )
    settings: dict[str, object] = {"pattern": pattern} if pattern else {}
    if isinstance(source, Project):
        source = source.path
    if not isinstance(source, str | PathLike):
        listing = labelled(list_paths(source), pattern) if pattern else list_paths(source)
    elif is_project(Path(source)):
        with closing(Project(source, upgrade=False)) as other:
            listing = labelled(other.listing(), pattern) if pattern else other.listing()
            settings |= {"categories": other.settings.categories, "attributes": other.settings.attributes}
    else:
        listing = list_images(Path(source), pattern)
    project = create_project(Path(path), listing)
    project.configure(**settings)
    record_hashes(project, project.images(), job)
    return project


def create_project(path: Path, listing: Listing) -> Project:
    """A project of every page of these images. It notes the content of only enough of them to know their folder."""
    project = Project.create(path, with_pages(listing))
    project.configure(has_pages=True)
    record_hashes(project, probe(listing.images))
    return project
