"""What the contact sheet shows of one image."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QRectF

from irisstudio.core.annotate.contrast import iris_sample
from irisstudio.core.arrays import Array, Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import DOUBTFUL, Failure, Segmentation
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.picture import Picture
from irisstudio.gui.model.document import proposal_for
from irisstudio.gui.model.project_model import ProjectModel
from irisstudio.project.records import Entry
from irisstudio.workflows.datasets.dataset import Dataset

LARGEST_SIDE = 400
MARGIN = 1.3  # of the limbus's radius: enough sclera and eyelid to judge the fit
SMALLEST_IRIS = 8  # pixels; around a smaller one, the whole image says more


@dataclass(frozen=True, eq=False)
class CellImage:
    pixels: Array
    """Of the part of the image that `area` gives, reduced."""
    area: QRectF
    image_shape: Shape
    iris: Array
    """The image's `iris_sample`, for automatic contrast."""


@dataclass(frozen=True)
class Thumbnail:
    picture: CellImage | None
    entry: Entry | None
    problem: str = ""
    """Why it cannot be accepted."""
    eyes: Sequence[ImageRef] = ()
    """All that the segmenter found on its page."""

    @property
    def confidence(self) -> float | None:
        """The confidence of a machine's proposal; None once a person has judged or edited it."""
        return self.entry.segmentation.confidence if self.entry and self.entry.status == "proposed" else None

    @property
    def is_doubtful(self) -> bool:
        return self.confidence is not None and self.confidence < DOUBTFUL

    @property
    def is_draft(self) -> bool:
        return self.entry is not None and self.entry.status == "draft"


def make_thumbnail(model: ProjectModel, sources: Dataset, image: ImageRef) -> Thumbnail:
    """An image's thumbnail, with its entry in the first layer or else a new proposal. It runs on a worker."""
    try:
        picture = sources.picture(image)
        has_changed = model.file_has_changed(image)
        stored = model.layers.entry(image.name, sources.layers[0])
        found, eyes = (stored, []) if stored else proposal_for(model, sources, image, picture.pixels)
    except IrisError as error:
        return Thumbnail(None, None, str(error))
    if isinstance(found, Failure):
        return Thumbnail(_cell_image(picture, Segmentation()), None, found.reason)
    if has_changed:
        problem = "The file has changed since the project first saw it. Open it to decide."
    elif found.status == "unusable":
        problem = "It is marked unusable."
    else:
        problem = found.segmentation.why_unfinished() or ""
    return Thumbnail(_cell_image(picture, Segmentation() if problem else found.segmentation), found, problem, eyes)


def _cell_image(picture: Picture, segmentation: Segmentation) -> CellImage:
    shape = picture.pixels.shape[:2]
    left, top, right, bottom = _frame(segmentation, shape)
    width, height = right - left, bottom - top
    scale = min(LARGEST_SIDE / max(width, height), 1)
    size = max(round(scale * width), 1), max(round(scale * height), 1)
    crop = picture.part((left, top, width, height), size, cv2.INTER_AREA)
    area = QRectF(left - 0.5, top - 0.5, width, height)
    return CellImage(crop, area, shape, iris_sample(picture.pixels, segmentation))


def _frame(segmentation: Segmentation, shape: Shape) -> list[int]:
    """Left, top, right and bottom of a square around the iris, widened to take in the project's own classes."""
    left, top, width, height = segmentation.box(shape)
    if min(width, height) < SMALLEST_IRIS:
        return [0, 0, shape[1], shape[0]]
    centre = np.array([left + width / 2, top + height / 2])
    reach = MARGIN * max(width, height) / 2
    corners = [centre - reach, centre + reach]
    for region in segmentation.regions:
        first = np.array([region.pixels.left, region.pixels.top])
        corners += [first, first + region.pixels.values.shape[::-1]]
    for point in segmentation.landmarks:
        corners += [np.array([point.x, point.y]) + offset * reach for offset in (-0.1, 0.1)]
    bounds = np.clip([np.min(corners, 0), np.max(corners, 0)], 0, shape[::-1])
    return list(bounds.round().astype(int).ravel().tolist())
