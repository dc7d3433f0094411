"""One image or one pair, from a path or an array: the short way in from a notebook."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Comparison, Matcher, compare
from irisstudio.core.models import DEFAULT_MODELS, Model
from irisstudio.core.segment import SEGMENTERS, Segmenter
from irisstudio.core.segmentation import Failure, Segmentation
from irisstudio.formats.images import read_image
from irisstudio.workflows.dataset import eye_of

Picture = str | Path | Array


def _pixels(image: Picture) -> Array:
    if not isinstance(image, np.ndarray):
        return read_image(image)
    if image.dtype != np.uint8 or not image.size or image.ndim < 2 or image.shape[2:] not in ((), (3,)):
        raise IrisError("An image array must be uint8, of shape (height, width) or (height, width, 3).")
    return np.ascontiguousarray(image)


def segment(
    image: Picture, segmenter: str | Segmenter | None = None, models: Sequence[Model] = ()
) -> Segmentation | Failure:
    """Find the iris in an image."""
    if segmenter is None or isinstance(segmenter, str):
        segmenter = make_segmenter(segmenter, models)
    return segmenter.segment(_pixels(image))


def analyse(
    image: Picture, segmenter: str | Segmenter | Segmentation | None = None, models: Sequence[Model] = ()
) -> Eye:
    """An image with its segmentation, strip and quality map; raises `IrisError` if no iris is found."""
    pixels = _pixels(image)
    found = segmenter if isinstance(segmenter, Segmentation) else segment(pixels, segmenter, models)
    eye = found if isinstance(found, Failure) else eye_of(pixels, found, DEFAULT_MODELS.using(models))
    if isinstance(eye, Failure):
        raise IrisError(eye.reason if isinstance(image, np.ndarray) else f"{image}: {eye.reason}")
    return eye


def make_segmenter(name: str | None = None, models: Sequence[Model] = (), **settings: object) -> Segmenter:
    """A segmenter by name, with its parameters; the default one if there is no name."""
    return SEGMENTERS.create(name or SEGMENTERS.default, settings, DEFAULT_MODELS.using(models))


def make_matcher(name: str | None = None, models: Sequence[Model] = (), **settings: object) -> Matcher:
    """A matcher by name, with its parameters; the default one if there is no name."""
    return MATCHERS.create(name or MATCHERS.default, settings, DEFAULT_MODELS.using(models))


def match(
    a: Picture | Eye, b: Picture | Eye, matcher: str | Matcher | None = None, *, explain: bool = False
) -> Comparison:
    """Compare two images; `explain` adds the matcher's evidence."""
    first, second = (each if isinstance(each, Eye) else analyse(each) for each in (a, b))
    if matcher is None or isinstance(matcher, str):
        matcher = make_matcher(matcher, first.models.chosen)
    return compare(matcher, first, second, explain=explain)
