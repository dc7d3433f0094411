"""Finding the project of a folder or a list that is opened, and the recent ones."""

import json
import logging
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.formats.inputs import PROJECT_SUFFIX, is_project, read_bytes
from irisstudio.formats.listings.listing import Listing, labelled, list_images
from irisstudio.formats.names import printable
from irisstudio.formats.outputs import write_bytes
from irisstudio.project.backups import unused_path
from irisstudio.project.database import Database
from irisstudio.project.images import ImageTable
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.items import with_pages
from irisstudio.workflows.datasets.relink import holds_same_images
from irisstudio.workflows.projects.making import create_project

RECENT_FILE = "recent.json"
MOST_RECENT = 8
PLAIN_NAMES = frozenset(
    {"images", "image", "imgs", "img", "photos", "data", "raw", "input", "labels", "list", "train", "val", "test"}
)
"""These tell nothing about a folder or a list, so its project is also named after the folder above."""
LONGEST_NAME = 30

log = logging.getLogger(__name__)


def home() -> Path:
    return Path.home() / "IrisStudio"


def _with_its_pages(project: Project) -> Project:
    """A project of format 1 knew only each file's first page. It gets the others once its images can be read."""
    try:
        if not project.settings.has_pages and project.root.is_dir():
            listing = with_pages(project.listing())
            with project.transaction():
                project.add_images(listing.images)
                project.configure(has_pages=True)
    except IrisError as error:  # a read-only project still opens
        log.info("The pages of the project's files were not added: %s", error)
    return project


@dataclass(frozen=True)
class Opening:
    """What opening something would do. Nothing is written until `open` or `relink`."""

    path: Path
    """The project, which need not exist yet."""
    listing: Listing | None = None
    offers: tuple[Path, ...] = ()
    """Projects of these very images at another place."""

    @property
    def is_new(self) -> bool:
        return not self.path.exists()

    def open(self) -> Project:
        if self.listing and self.is_new:
            return create_project(self.path, self.listing)
        return self.relink(self.path) if self.listing else _with_its_pages(Project(self.path))

    def relink(self, path: Path) -> Project:
        """Open a project on the listing's folder, adding the images that are new."""
        assert self.listing
        project = Project(path)
        listing = self.listing
        if project.root != listing.root:
            project.set_root(listing.root)
        known = project.paths()
        if project.settings.source == listing.source and any(each.path not in known for each in listing.images):
            with suppress(IrisError):  # a read-only project still opens
                if pattern := project.settings.pattern:
                    listing = labelled(listing, pattern)
                new = [image for image in listing.images if image.path not in known]
                project.add_images(with_pages(replace(listing, images=new)).images)
        return _with_its_pages(project)


def prepare_opening(source: Path, path: Path | None = None) -> Opening:
    """Find the project that `source` is, or the one kept for it. `path` names the project file to use."""
    if is_project(source):
        if path and path.resolve() != source.resolve():
            raise IrisError(f"{source} is a project itself, so leave out --project.")
        Project(source, upgrade=False).close()
        return Opening(source)
    listing = list_images(source)
    if path is None:
        return _find_project(source.resolve(), listing)
    if path.exists():
        with closing(Project(path, upgrade=False)) as project:
            if project.root != listing.root and not holds_same_images(project, listing.root):
                raise IrisError(f"{path} is the project of other images, in {project.root}; name a new file.")
    return Opening(path, listing)


def _find_project(source: Path, listing: Listing) -> Opening:
    """Look among the known projects for the source's own. Failing that, name a new one, and offer look-alikes."""
    own_name = _shortened(source.name if source.is_dir() else source.stem)
    offers = []
    unreadable = None
    for path in dict.fromkeys(_known_projects(listing.root)):
        try:
            with closing(ImageTable(Database(path))) as project:
                is_alike = project.settings.source == listing.source
                if is_alike and project.root == listing.root:
                    return Opening(path, listing)
                if is_alike and holds_same_images(project, listing.root):
                    offers.append(path)
        except IrisError as error:
            log.info("%s was passed over: %s", path, error)
            if path.parent == home().resolve() and own_name in path.stem:
                unreadable = error
    if unreadable:  # it may be this folder's project, and an empty one in its place would look like lost work
        raise unreadable
    needs_context = own_name.casefold() in PLAIN_NAMES or own_name.isdigit()
    name = f"{_shortened(source.parent.name)} {own_name}" if needs_context else own_name
    return Opening(unused_path(home(), name.strip(". ") or "project"), listing, tuple(offers))


def _shortened(name: str) -> str:
    return printable(name)[:LONGEST_NAME].strip(". ")


def _known_projects(root: Path) -> Iterator[Path]:
    yield from recent_projects()
    for folder in (home(), root, root.parent):
        yield from sorted(path.resolve() for path in folder.glob(f"[!.]*{PROJECT_SUFFIX}"))


def demo_file() -> Path:
    return home() / "tour" / f"demo{PROJECT_SUFFIX}"


def recent_projects() -> list[Path]:
    """The projects opened in the window that are still there, newest first."""
    try:
        listed = json.loads(read_bytes(home() / RECENT_FILE))
        return [path for path in map(Path, listed) if path.is_file()]
    except (IrisError, OSError, ValueError, TypeError):
        return []


def remember(path: Path) -> None:
    """Put a project first among the recent ones."""
    paths = list(dict.fromkeys([path, *recent_projects()]))[:MOST_RECENT]
    try:
        write_bytes(home() / RECENT_FILE, json.dumps(paths, default=str).encode())
    except IrisError as error:
        log.info("The list of recent projects was not saved: %s", error)
