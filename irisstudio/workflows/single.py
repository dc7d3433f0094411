"""One image or one pair, from a path or an array: the short way in from a notebook."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError, NoPupil
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import Point
from irisstudio.core.match.base import Comparison, Matcher, compare, not_compared
from irisstudio.core.models import DEFAULT_MODELS
from irisstudio.core.segment.proposals import propose
from irisstudio.core.segmentation import Failure, Segmentation
from irisstudio.formats.images import read_image
from irisstudio.workflows.configure import (
    MatcherChoice,
    ModelChoices,
    SegmenterChoice,
    load_models,
    matcher_of,
    models_of,
    segmenter_of,
)
from irisstudio.workflows.eyes import eye_of

Picture = str | Path | Array
MOST_EDGES = 500


def pixels_of(image: Picture) -> Array:
    if not isinstance(image, np.ndarray):
        return read_image(image)
    if image.dtype != np.uint8 or not image.size or image.ndim < 2 or image.shape[2:] not in ((), (3,)):
        raise IrisError("An image array must be uint8, of shape (height, width) or (height, width, 3).")
    return np.ascontiguousarray(image)


def _points(points: Iterable[Point], name: str, pixels: Array) -> list[Point]:
    """Hints as pairs of floats. They may lie a little outside the image, as the edge of a cut iris does."""
    try:
        checked = [(float(x), float(y)) for x, y in points]
    except (TypeError, ValueError):
        raise IrisError(f"`{name}` takes points as (x, y), in pixels.") from None
    height, width = pixels.shape[:2]
    if not all(-width <= x <= 2 * width and -height <= y <= 2 * height for x, y in checked):
        raise IrisError(f"A point of `{name}` lies far outside the image, which is {width} x {height} pixels.")
    if len(checked) > MOST_EDGES:
        raise IrisError(f"`{name}` takes at most {MOST_EDGES} points.")
    return checked


def segment(
    image: Picture,
    segmenter: SegmenterChoice = None,
    models: ModelChoices = (),
    *,
    near: Point | None = None,
    edges: Iterable[Point] = (),
) -> Segmentation | Failure:
    """Find the iris in an image; of several, the leftmost.

    `near` is a point (x, y) on the iris that is meant, which then always gets a proposal, however unsure.
    `edges` are points on the true edge of the visible iris: pupil, limbus or eyelid. The curves pass through them.
    """
    pixels = pixels_of(image)
    method = segmenter_of(segmenter, DEFAULT_MODELS.using(load_models(models)))
    point = None if near is None else _points([near], "near", pixels)[0]
    return propose(method, pixels, point, _points(edges, "edges", pixels))


def analyse(image: Picture, segmenter: SegmenterChoice | Segmentation = None, models: ModelChoices = ()) -> Eye:
    """An image with its segmentation, strip and quality map; raises `IrisError` if no iris is found."""
    pixels, loaded = pixels_of(image), load_models(models)
    found = segmenter if isinstance(segmenter, Segmentation) else segment(pixels, segmenter, loaded)
    if isinstance(found, Segmentation) and found.lacks_pupil:
        where = "an image" if isinstance(image, np.ndarray) else image
        raise NoPupil(f"The pupil cannot be seen in {where}, so its iris cannot be unwrapped and compared.")
    eye = found if isinstance(found, Failure) else eye_of(pixels, found, DEFAULT_MODELS.using(loaded))
    if isinstance(eye, Failure):
        raise IrisError(eye.reason if isinstance(image, np.ndarray) else f"{image}: {eye.reason}")
    return eye


def prepare_pair(a: Picture | Eye, b: Picture | Eye, matcher: MatcherChoice) -> tuple[Matcher, Eye, Eye]:
    """The matcher and the two eyes, all with the same models, whichever of them was given those."""
    given = [model for each in (b, a) if isinstance(each, Eye) for model in each.models.chosen]
    models = DEFAULT_MODELS.using([*given, *models_of(matcher)])

    def prepared(image: Picture | Eye) -> Eye:
        if not isinstance(image, Eye):
            return analyse(image, None, models.chosen)
        return image if image.models == models else replace(image, models=models)

    return matcher_of(matcher, models), prepared(a), prepared(b)


def match(a: Picture | Eye, b: Picture | Eye, matcher: MatcherChoice = None, *, explain: bool = False) -> Comparison:
    """Compare two images; `explain` adds the matcher's evidence."""
    try:
        chosen, first, second = prepare_pair(a, b, matcher)
        return compare(chosen, first, second, explain=explain).keeping_strips(first, second)
    except NoPupil as error:
        return not_compared(matcher_of(matcher, DEFAULT_MODELS), str(error))
