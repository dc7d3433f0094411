"""Making and finding projects."""

import hashlib
from pathlib import Path

from irisstudio.formats.listing import list_images
from irisstudio.project.database import SUFFIX, is_project
from irisstudio.project.store import Project
from irisstudio.workflows.jobs import Job
from irisstudio.workflows.sample import write_sample


def home() -> Path:
    return Path.home() / "IrisStudio"


def new_project(path: str | Path, source: str | Path) -> Project:
    """A project over a folder, an image or a list. The images stay where they are."""
    return Project.create(Path(path), list_images(Path(source)))


def project_for(source: Path, path: Path | None = None) -> Project:
    """The project that `source` is, or the one kept for it, made if need be; images that are new are added."""
    if is_project(source):
        return Project(source)
    listing = list_images(source)
    source = source.resolve()
    tag = hashlib.sha256(bytes(source)).hexdigest()[:8]
    path = path or home() / f"{source.parent.name}-{source.stem}-{tag}{SUFFIX}"
    if not path.exists():
        return Project.create(path, listing)
    project = Project(path)
    known = {image.name for image in project.images()}
    if project.root == listing.root and (new := [image for image in listing.images if image.name not in known]):
        project.add_images(new)
    return project


def demo_project(job: Job | None = None) -> Project:
    """A project of synthetic eyes, drawn the first time."""
    folder = home() / "demo"
    if not (folder / "labels.csv").exists():
        write_sample(folder, overwrite=True, job=job)
    return project_for(folder / "images", folder / f"demo{SUFFIX}")
