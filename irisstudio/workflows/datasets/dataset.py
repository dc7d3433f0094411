"""Images, and where their segmentations come from. Every workflow starts from one of these."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from os import PathLike
from os.path import lexists
from pathlib import Path
from typing import TypeVar

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.models import DEFAULT_MODELS, Models
from irisstudio.core.segment import SEGMENTERS, Segmenter
from irisstudio.core.segmentation import Failure, Segmentation
from irisstudio.core.support.lazy import lazy
from irisstudio.core.support.words import counted
from irisstudio.formats.images import read_image, read_sparingly
from irisstudio.formats.inputs import is_project
from irisstudio.formats.listings.listing import ImageRef, Listing, list_images, list_paths
from irisstudio.formats.names import printable
from irisstudio.formats.picture import Picture
from irisstudio.project.images import hash_of
from irisstudio.project.records import Details, Entry
from irisstudio.project.settings import ProjectSettings
from irisstudio.project.store import Project
from irisstudio.workflows.configure import ModelChoices, SegmenterChoice, load_models, models_of, segmenter_of, using
from irisstudio.workflows.datasets.eyes import eye_of
from irisstudio.workflows.datasets.further_eyes import segment_page
from irisstudio.workflows.datasets.items import is_plain, with_pages
from irisstudio.workflows.datasets.relink import check_root
from irisstudio.workflows.runtime.jobs import Job

Result = TypeVar("Result")
ItemTask = Callable[[ImageRef, Array, Entry], Result]
"""Takes an item, the pixels of its page, and its entry."""
UNUSABLE = Failure("The image is marked unusable.")
CHANGED = Failure("The file has changed since it was annotated, so its annotation was left out.")


@dataclass(frozen=True)
class Dataset:
    """Images, and where their segmentations come from. `open_dataset` returns one.

    An image's segmentation is its entry in the first of `layers` that has one, and else the `segmenter`'s.

    Attributes
    ----------
    images
        For each image, its `name`, its `eye` label and a list's other `columns`.
    project
        The `Project` that it came from, or None.
    notes
        What was skipped or is missing, as sentences.

    Examples
    --------
    >>> dataset = irisstudio.open_dataset("eyes/labels.csv")
    >>> some = dataset.subset(image for image in dataset.images if image.eye == "001-L")
    >>> len(some.images), some.eye(some.images[0]).image.shape
    (4, (480, 640))
    """

    listing: Listing
    segmenter: Segmenter | None
    models: Models = DEFAULT_MODELS
    project: Project | None = None
    layers: tuple[str, ...] = ()
    sees_drafts: bool = True
    notes: tuple[str, ...] = ()
    """What the user should know about it, as sentences: for example, that its stored segmenter no longer exists."""
    spares_memory: bool = False
    """Whether a large colour image is read as its grey levels. See `sparing`."""

    def __repr__(self) -> str:
        eyes = len({image.eye for image in self.images} - {""})
        sources = [*(f"layer {layer}" for layer in self.layers), *([self.segmenter.name] if self.segmenter else [])]
        size = f"{counted(len(self.images), 'image')} of {counted(eyes, 'labelled eye')}"
        return f"<Dataset of {size}, segmented by {', else '.join(sources) or 'nothing'}>"

    @property
    def images(self) -> list[ImageRef]:
        return self.listing.images

    def subset(self, images: Iterable[ImageRef | str]) -> "Dataset":
        """The dataset with only these of its images, which may be given by name."""
        return replace(self, listing=replace(self.listing, images=[self._image(each) for each in images]))

    def _image(self, given: ImageRef | str) -> ImageRef:
        if isinstance(given, ImageRef):
            return given
        if not isinstance(given, str) or given not in self._by_name:
            raise IrisError(f"The dataset has no image named {given!r}; give one of its images, or that image's name.")
        return self._by_name[given]

    @lazy
    def _by_name(self) -> dict[str, ImageRef]:
        return {image.name: image for image in self.images}

    def confirmed(self) -> "Dataset":
        """The dataset with the last confirmed version in place of each draft, as training needs."""
        return replace(self, sees_drafts=False)

    def path(self, image: ImageRef) -> Path:
        return self.listing.root / image.path

    def read(self, image: ImageRef) -> Array:
        return self.picture(image).pixels

    def picture(self, image: ImageRef) -> Picture:
        path = self.path(image)
        return read_sparingly(path, image.page) if self.spares_memory else Picture(read_image(path, image.page))

    def sparing(self) -> "Dataset":
        """The dataset with large images in grey, which changes no result unless a user's own method reads them."""
        has_own_methods = any(name not in methods.built_in for methods in (MATCHERS, SEGMENTERS) for name in methods)
        return replace(self, spares_memory=not has_own_methods)

    def pixels(self, image: ImageRef) -> Array | Failure:
        """Like `read`, but an error becomes a `Failure`. Only a missing file's reason holds the path."""
        try:
            return self.read(image)
        except IrisError as error:
            path = self.path(image)
            reason = str(error)
            if lexists(path):
                reason = reason.replace(printable(str(path)), "The file")
            return Failure(reason)

    def stored(self, image: ImageRef) -> Entry | None:
        for layer in self.layers:
            if self.project and (entry := self.project.entry(image.name, layer, confirmed=not self.sees_drafts)):
                return entry
        return None

    def has_changed(self, image: ImageRef) -> bool:
        """Whether the image's file is no longer the one that the project's annotations were made on."""
        known = self.project.known_hash(image.name) if self.project else None
        return known is not None and hash_of(self.path(image)) not in (known, None)

    def state(self, image: ImageRef) -> object:
        """All that an image's eye depends on, models aside, for a cache key. None if it is not to be cached."""
        if not self.is_cached:
            return None
        path = self.path(image)
        try:
            status = path.stat()
        except (OSError, ValueError):
            return None
        entry = self.stored(image)
        file = str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns
        eye = image.page, image.number, image.place
        return file, eye, sorted(image.flags), entry.revision if entry else self._segmenter_key

    @lazy
    def _segmenter_key(self) -> str | None:
        return self.segmenter.cache_key() if self.segmenter else ""

    @property
    def is_cached(self) -> bool:
        """Whether results are cached: only a project's are, and only if the segmenter has a cache key."""
        return self.project is not None and self._segmenter_key is not None

    def entry(self, image: ImageRef, pixels: Array) -> Entry | Failure:
        """The stored entry, or a new proposal."""
        if stored := self._checked(image):
            return stored
        if self.segmenter and is_plain(image):  # no need to look for further eyes
            return self._proposal(self.segmenter.segment(pixels))
        return self.propose([image], pixels)[0][1]

    def _checked(self, image: ImageRef) -> Entry | Failure | None:
        stored = self.stored(image)
        return CHANGED if stored and self.has_changed(image) else stored

    def propose(self, items: Sequence[ImageRef], pixels: Array) -> list[tuple[ImageRef, Entry | Failure]]:
        """A proposal for each of these items of one page, and then for each further eye, from one look at it."""
        if self.segmenter is None:
            return [(item, Failure(f"The image has no entry in the layer {', '.join(self.layers)}.")) for item in items]
        eyes = segment_page(self.segmenter, pixels, items, self.path(items[0]), self.project)
        return [(item, self._proposal(found)) for item, found in eyes]

    def _proposal(self, found: Segmentation | Failure) -> Entry | Failure:
        assert self.segmenter
        return found if isinstance(found, Failure) else Entry("proposed", found, self.segmenter.name)

    def eye(self, image: ImageRef | str) -> Eye | Failure:
        """The image, ready to encode or measure. A bad image is a `Failure`, never an exception."""
        image = self._image(image)
        if isinstance(pixels := self.pixels(image), Failure):
            return pixels
        entry = self.entry(image, pixels)
        if isinstance(entry, Failure):
            return entry
        return UNUSABLE if entry.status == "unusable" else eye_of(pixels, entry.segmentation, self.models, image.flags)

    def map_eyes(
        self, stage: str, function: Callable[[Eye], Result], job: Job | None = None, *, picklable: bool = False
    ) -> Iterator[tuple[ImageRef, Result | Failure]]:
        """`function` of every image's eye, in order and on all cores."""

        def one(image: ImageRef) -> tuple[ImageRef, Result | Failure]:
            eye = self.eye(image)
            return image, eye if isinstance(eye, Failure) else function(eye)

        return (job or Job()).map(stage, one, self.images, picklable=picklable)

    def map_items(
        self, stage: str, function: ItemTask[Result], job: Job | None = None, *, picklable: bool = False
    ) -> Iterator[tuple[ImageRef, Result | Failure]]:
        """`function` of every usable item, and of each further eye that the segmenter finds on the way.

        Each page is read once and segmented at most once. A `picklable` function may run in other processes.
        """
        pages: dict[tuple[str, int], list[ImageRef]] = {}
        for image in self.images:
            pages.setdefault((image.path, image.page), []).append(image)
        task = partial(self.subset([])._map_page, function)
        return chain.from_iterable((job or Job()).map(stage, task, list(pages.values()), picklable=picklable))

    def _map_page(self, function: ItemTask[Result], items: list[ImageRef]) -> list[tuple[ImageRef, Result | Failure]]:
        """Read one page, propose for its items that have no entry, and call the function on each usable item."""
        if isinstance(pixels := self.pixels(items[0]), Failure):
            return [(item, pixels) for item in items]
        entries = {item.name: (item, self._checked(item)) for item in items}
        unmarked = [item for item, entry in entries.values() if entry is None]
        if unmarked:
            entries |= {item.name: (item, entry) for item, entry in self.propose(unmarked, pixels)}
        results: list[tuple[ImageRef, Result | Failure]] = []
        for item, entry in entries.values():
            assert entry
            if isinstance(entry, Failure):
                results.append((item, entry))
            elif entry.status == "unusable":
                results.append((item, UNUSABLE))
            else:
                results.append((item, function(item, pixels, entry)))
        return results


Source = str | Path | Project | Dataset | Sequence[str | Path]
"""A folder, an image, a list or a project, opened or not; or the paths of some images."""


def drafts_note(count: int, layer: str) -> str:
    """What a result says when it took confirmed versions and left drafts waiting."""
    drafts = counted(count, "draft waits", "drafts wait")
    return f"{drafts} to be confirmed in the layer {layer}; only confirmed versions count."


def eye_key(image: ImageRef) -> str:
    """What to group an image by: its eye label, or its name if it has none."""
    return image.eye or image.name


def as_project(project: str | Path | Project) -> Project:
    return project if isinstance(project, Project) else Project(project)


def project_dataset(project: Project, settings: ProjectSettings | None = None) -> Dataset:
    """What the window shows: the person's layer, then the layer that they start from, if any, then proposals.

    `settings` stand in for the stored ones.
    """
    settings = settings or project.settings
    models, about_models = project.usable_models(settings)
    segmenter, about_segmenter = _stored_segmenter(settings, models)
    notes = (*about_models, *about_segmenter)
    layers = (settings.layer, settings.start_from) if settings.start_from else (settings.layer,)
    return Dataset(project.listing(settings.layer), segmenter, models, project, layers, notes=notes)


def _stored_segmenter(settings: ProjectSettings, models: Models) -> tuple[Segmenter, tuple[str, ...]]:
    """The project's segmenter. What no longer exists gives way to the default, and the notes say so."""
    name = settings.segmenter or SEGMENTERS.default
    if name not in SEGMENTERS:
        note = f"The project's segmenter '{name}' is not installed, so {SEGMENTERS.default} is used."
        return SEGMENTERS.create(SEGMENTERS.default, None, models), (note,)
    usable = {}
    notes = []
    for key, value in settings.segmenter_settings.items():
        try:
            SEGMENTERS.create(name, {key: value}, models)
            usable[key] = value
        except IrisError as error:
            notes.append(f"A setting that the project stores is ignored. {error}")
    return SEGMENTERS.create(name, usable, models), tuple(notes)


def with_models(dataset: Dataset, models: Models) -> Dataset:
    return replace(dataset, models=models, segmenter=using(dataset.segmenter, models))


def open_dataset(
    source: Source, *, segmenter: SegmenterChoice = None, layer: str | None = None, models: ModelChoices = ()
) -> Dataset:
    """List some images, and say where their segmentations come from. Nothing is segmented yet.

    A project gives what its window shows: the person's work, and proposals elsewhere.

    Parameters
    ----------
    source
        A folder, an image, a list, a project or the paths of some images; or another dataset, to change it.
    segmenter
        Use this segmenter alone, even where a project has annotations.
    layer
        Use this layer of a project alone.
    models
        Model files, or results of `train`, to use in place of the shipped ones or the project's.

    Returns
    -------
    Dataset
        It can be passed wherever a source is taken.

    Raises
    ------
    IrisError
        If the source holds no images, or both a segmenter and a layer are named.

    Examples
    --------
    >>> irisstudio.open_dataset("eyes/labels.csv", segmenter="lefevre")
    <Dataset of 40 images of 10 labelled eyes, segmented by lefevre>
    """
    if segmenter and layer:
        raise IrisError("Choose a segmenter or a layer, not both.")
    if isinstance(source, Dataset):
        dataset = source
    elif isinstance(source, Project) or (isinstance(source, str | PathLike) and is_project(Path(source))):
        project = as_project(source)
        dataset = project_dataset(project)
        check_root(project, dataset.listing)
    else:
        listed = list_images(Path(source)) if isinstance(source, str | PathLike) else list_paths(source)
        listing = with_pages(listed)
        dataset = Dataset(listing, SEGMENTERS.create(SEGMENTERS.default), notes=listing.notes)
    in_use = dataset.models.using([*load_models(models), *models_of(segmenter)])
    if in_use != dataset.models:
        dataset = with_models(dataset, in_use)
    if layer:
        if dataset.project is None:
            raise IrisError("Only a project has layers; make one with irisstudio new.")
        return _of_layer(dataset, dataset.project, layer)
    if segmenter:
        return replace(dataset, segmenter=segmenter_of(segmenter, in_use), layers=(), notes=())
    return dataset


def _of_layer(dataset: Dataset, project: Project, layer: str) -> Dataset:
    """The dataset with one layer's segmentations and no segmenter.

    A person's layer has its own notes and attributes. Any other falls back on those of the project's person.
    """
    project.check_layer(layer)
    details = project.details(layer)
    keeps_own = project.layers()[layer] != "person"
    images = []
    for image in dataset.images:
        said = details.get(image.name) or (Details.of(image) if keeps_own else Details())
        images.append(image if said == Details.of(image) else said.on(image))
    return replace(dataset.subset(images), segmenter=None, layers=(layer,), notes=())
