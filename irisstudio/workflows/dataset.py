"""Images, and where their segmentations come from. Every workflow starts from one of these."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.models import DEFAULT_MODELS, Model, Models
from irisstudio.core.segment import SEGMENTERS, Segmenter
from irisstudio.core.segment.from_mask import outline_mask
from irisstudio.core.segmentation import Failure, Segmentation
from irisstudio.formats.images import read_image
from irisstudio.formats.inputs import is_project, read_model
from irisstudio.formats.listing import ImageRef, Listing, list_images
from irisstudio.project.records import Entry
from irisstudio.project.store import Project
from irisstudio.workflows.jobs import Job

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
        try:
            pixels = self.read(image)
        except IrisError as error:
            return Failure(str(error))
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


def eye_of(pixels: Array, found: Segmentation, models: Models, flags: frozenset[str] = frozenset()) -> Eye | Failure:
    """An `Eye`, or why there is none. An imported mask with no boundaries gets the ones that fit it."""
    if found.base is not None and not (found.pupil or found.limbus):
        fitted = outline_mask(found.base.full(pixels.shape[:2]))
        if isinstance(fitted, Failure):
            return fitted
        found = replace(found, pupil=fitted.pupil, limbus=fitted.limbus)
    return Failure(problem) if (problem := found.problem()) else Eye(pixels, found, models, flags)


def project_dataset(project: Project, models: Sequence[Model] = ()) -> Dataset:
    """What the window shows: the person's layer, then the layer that they start from, if any, then proposals."""
    in_use = project.models().using(models)
    name = project.setting("segmenter", SEGMENTERS.default)
    segmenter = SEGMENTERS.create(name, project.setting("segmenter_settings"), in_use)
    layers = (project.own_layer, *filter(None, [project.setting("start_from")]))
    return Dataset(project.listing(), segmenter, in_use, project, layers)


def open_dataset(
    source: str | Path,
    *,
    segmenter: str | Segmenter | None = None,
    layer: str | None = None,
    models: Sequence[Model | str | Path] = (),
) -> Dataset:
    """A folder, an image, a list or a project.

    A project gives what its window shows: the person's work, and proposals elsewhere. Name a `segmenter` or a
    `layer` to use that alone.
    """
    if segmenter and layer:
        raise IrisError("Choose a segmenter or a layer, not both.")
    loaded = [model if isinstance(model, Model) else read_model(model) for model in models]
    if is_project(Path(source)):
        dataset = project_dataset(Project(source), loaded)
    else:
        dataset = Dataset(list_images(Path(source)), None, DEFAULT_MODELS.using(loaded))
        segmenter = segmenter or SEGMENTERS.default
    if layer:
        if dataset.project is None:
            raise IrisError(f"Only a project has layers, and {source} is not one.")
        dataset.project.check_layer(layer)
        return replace(dataset, segmenter=None, layers=(layer,))
    if isinstance(segmenter, str):
        segmenter = SEGMENTERS.create(segmenter, {}, dataset.models)
    return replace(dataset, segmenter=segmenter, layers=()) if segmenter else dataset
