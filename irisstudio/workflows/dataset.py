"""Images, and where their segmentations come from. Every workflow starts from one of these."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from os.path import lexists
from pathlib import Path
from typing import TypeVar

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.models import DEFAULT_MODELS, Models
from irisstudio.core.segment import SEGMENTERS, Segmenter
from irisstudio.core.segment.from_mask import outline_mask
from irisstudio.core.segmentation import Failure, Segmentation
from irisstudio.formats.images import read_image
from irisstudio.formats.inputs import is_project
from irisstudio.formats.listing import ImageRef, Listing, list_images
from irisstudio.formats.names import printable
from irisstudio.project.records import Entry
from irisstudio.project.store import Project
from irisstudio.workflows.configure import ModelChoices, SegmenterChoice, load_models, models_of, segmenter_of, using
from irisstudio.workflows.runtime.jobs import Job

Result = TypeVar("Result")
UNUSABLE = Failure("The image is marked unusable.")


@dataclass(frozen=True)
class Dataset:
    """An image's segmentation is its entry in the first of `layers` that has one, else the segmenter's."""

    listing: Listing
    segmenter: Segmenter | None
    models: Models = DEFAULT_MODELS
    project: Project | None = None
    layers: tuple[str, ...] = ()

    @property
    def images(self) -> list[ImageRef]:
        return self.listing.images

    def subset(self, images: Iterable[ImageRef]) -> "Dataset":
        return replace(self, listing=replace(self.listing, images=list(images)))

    def path(self, image: ImageRef) -> Path:
        return self.listing.root / image.path

    def read(self, image: ImageRef) -> Array:
        return read_image(self.path(image))

    def pixels(self, image: ImageRef) -> Array | Failure:
        """For a batch, which names the image itself. Only a missing file's reason says where it was looked for."""
        try:
            return self.read(image)
        except IrisError as error:
            path = self.path(image)
            return Failure(str(error).replace(printable(str(path)), "The file") if lexists(path) else str(error))

    def stored(self, image: ImageRef) -> Entry | None:
        project = self.project
        return next((entry for layer in self.layers if project and (entry := project.entry(image.name, layer))), None)

    def entry(self, image: ImageRef, pixels: Array) -> Entry | Failure:
        """The stored entry, or a new proposal."""
        if stored := self.stored(image):
            return stored
        if self.segmenter is None:
            return Failure(f"The image has no entry in the layer {', '.join(self.layers)}.")
        found = self.segmenter.segment(pixels)
        return found if isinstance(found, Failure) else Entry("proposed", found, self.segmenter.name)

    def eye(self, image: ImageRef) -> Eye | Failure:
        """The image, ready to encode or measure. A bad image is a `Failure`, never an exception."""
        if isinstance(pixels := self.pixels(image), Failure):
            return pixels
        entry = self.entry(image, pixels)
        if isinstance(entry, Failure):
            return entry
        return UNUSABLE if entry.status == "unusable" else eye_of(pixels, entry.segmentation, self.models, image.flags)

    def map_eyes(
        self, stage: str, function: Callable[[Eye], Result], job: Job | None = None
    ) -> Iterator[tuple[ImageRef, Result | Failure]]:
        """`function` of every image's eye, in order and on all cores."""

        def one(image: ImageRef) -> tuple[ImageRef, Result | Failure]:
            eye = self.eye(image)
            return image, eye if isinstance(eye, Failure) else function(eye)

        return (job or Job()).map(stage, one, self.images)


Source = str | Path | Project | Dataset
"""A folder, an image, a list or a project, opened or not."""


def eye_key(image: ImageRef) -> str:
    """An image without an eye label counts as an eye of its own."""
    return image.eye or image.name


def with_boundaries(found: Segmentation, shape: Shape) -> Segmentation | Failure:
    """An imported mask with no boundaries gets the ones that fit it; anything else stays as it is."""
    if found.base is None or found.pupil or found.limbus:
        return found
    fitted = outline_mask(found.base.full(shape))
    return fitted if isinstance(fitted, Failure) else replace(found, pupil=fitted.pupil, limbus=fitted.limbus)


def eye_of(pixels: Array, found: Segmentation, models: Models, flags: frozenset[str] = frozenset()) -> Eye | Failure:
    """An `Eye`, or why there is none."""
    if isinstance(ring := with_boundaries(found, pixels.shape[:2]), Failure):
        return ring
    return Failure(problem) if (problem := ring.problem()) else Eye(pixels, ring, models, flags)


def as_project(project: str | Path | Project) -> Project:
    return project if isinstance(project, Project) else Project(project)


def project_dataset(project: Project) -> Dataset:
    """What the window shows: the person's layer, then the layer that they start from, if any, then proposals."""
    in_use = project.models()
    name = project.setting("segmenter", SEGMENTERS.default)
    segmenter = SEGMENTERS.create(name, project.setting("segmenter_settings"), in_use)
    layers = (project.own_layer, *filter(None, [project.setting("start_from")]))
    return Dataset(project.listing(), segmenter, in_use, project, layers)


def with_models(dataset: Dataset, models: Models) -> Dataset:
    return replace(dataset, models=models, segmenter=using(dataset.segmenter, models))


def open_dataset(
    source: Source, *, segmenter: SegmenterChoice = None, layer: str | None = None, models: ModelChoices = ()
) -> Dataset:
    """A folder, an image, a list or a project; or another dataset with these changes.

    A project gives what its window shows: the person's work, and proposals elsewhere. Name a `segmenter` or a
    `layer` to use that alone.
    """
    if segmenter and layer:
        raise IrisError("Choose a segmenter or a layer, not both.")
    if isinstance(source, Dataset):
        dataset = source
    elif isinstance(source, Project) or is_project(Path(source)):
        dataset = project_dataset(as_project(source))
        if not (root := dataset.listing.root).is_dir():
            raise IrisError(f"The project's images are no longer in {root}; say where they are with irisstudio relink.")
    else:
        dataset = Dataset(list_images(Path(source)), SEGMENTERS.create(SEGMENTERS.default))
    if (in_use := dataset.models.using([*load_models(models), *models_of(segmenter)])) != dataset.models:
        dataset = with_models(dataset, in_use)
    if layer:
        if dataset.project is None:
            raise IrisError("Only a project has layers; make one with irisstudio new.")
        dataset.project.check_layer(layer)
        return replace(dataset, segmenter=None, layers=(layer,))
    return replace(dataset, segmenter=segmenter_of(segmenter, in_use), layers=()) if segmenter else dataset
