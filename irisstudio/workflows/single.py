"""One image or one pair, from a path or an array: the short way in from a notebook."""

from collections.abc import Iterable
from dataclasses import replace
from os.path import lexists
from pathlib import Path

import numpy as np

from irisstudio.core.arrays import Array, check_image
from irisstudio.core.errors import IrisError, NoPupil
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import Point
from irisstudio.core.match.base import Comparison, Matcher, compare, not_compared
from irisstudio.core.models import DEFAULT_MODELS
from irisstudio.core.segment.proposals import NO_FURTHER_EYE, find_eyes, propose_from_hints, with_clicks
from irisstudio.core.segmentation import Failure, Segmentation
from irisstudio.formats.images import pages_in, read_image
from irisstudio.formats.names import split_item
from irisstudio.workflows.configure import (
    MatcherChoice,
    ModelChoices,
    SegmenterChoice,
    load_models,
    matcher_of,
    models_of,
    segmenter_of,
)
from irisstudio.workflows.datasets.eyes import eye_of

ImageSource = str | Path | Array
MOST_EDGES = 500


def _file_page_and_eye(path: str | Path) -> tuple[Path, int, int]:
    """What a path names. It may be an item's, as `a.png#2` is. The page and the eye on it are counted from 0."""
    file, number = split_item(str(path))
    if number == 1 or lexists(path):
        return Path(path), 0, 0
    eye, page = divmod(number - 1, pages_in(Path(file)))
    return Path(file), page, eye


def pixels_of(image: ImageSource) -> Array:
    if not isinstance(image, np.ndarray):
        file, page, _ = _file_page_and_eye(image)
        return read_image(file, page)
    check_image(image)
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
    image: ImageSource,
    segmenter: SegmenterChoice = None,
    models: ModelChoices = (),
    *,
    near: Point | None = None,
    edges: Iterable[Point] = (),
) -> Segmentation | Failure:
    """Find the iris in an image; of several, the leftmost, unless the path names another item, as `a.png#2` does.

    Parameters
    ----------
    image
        A path, or a uint8 array that is grey (h, w) or RGB (h, w, 3).
    segmenter
        A name, a reference such as `mine.py:Mine`, or an object; the default segmenter unless given.
    models
        Model files, or results of `train`, to use in place of the shipped ones.
    near
        A point (x, y), in pixels, on the iris that is meant. That eye then always gets a proposal, however unsure.
    edges
        Points (x, y) on the true edge of the visible iris: pupil, limbus or eyelid. The curves pass through them.

    Returns
    -------
    Segmentation or Failure
        The boundaries, eyelids and mask; or the `reason` why no iris was found.

    Raises
    ------
    IrisError
        If the image cannot be read, or the segmenter does not exist.

    Examples
    --------
    >>> found = irisstudio.segment("eyes/images/001-L/001-L-01.png")
    >>> found.pupil.radius < found.limbus.radius, found.mask((480, 640)).shape
    (True, (480, 640))
    """
    return _segment(image, pixels_of(image), segmenter, models, near, edges)


def _segment(
    image: ImageSource,
    pixels: Array,
    segmenter: SegmenterChoice,
    models: ModelChoices,
    near: Point | None = None,
    edges: Iterable[Point] = (),
) -> Segmentation | Failure:
    """What `segment` does once the pixels are read. A name such as `a.png#2` picks that eye."""
    method = segmenter_of(segmenter, DEFAULT_MODELS.using(load_models(models)))
    point = None if near is None else _points([near], "near", pixels)[0]
    if point is None and not isinstance(image, np.ndarray) and (rank := _file_page_and_eye(image)[2]):
        eyes = find_eyes(method, pixels)
        if isinstance(eyes, Failure) or rank >= len(eyes):
            return eyes if isinstance(eyes, Failure) else NO_FURTHER_EYE
        clicks = _points(edges, "edges", pixels)
        return with_clicks(method, pixels, eyes[rank], clicks) if clicks else eyes[rank]
    return propose_from_hints(method, pixels, point, _points(edges, "edges", pixels))


def analyse(image: ImageSource, segmenter: SegmenterChoice | Segmentation = None, models: ModelChoices = ()) -> Eye:
    """Segment an image, ready to be measured or matched.

    Parameters
    ----------
    image
        A path, or a uint8 array that is grey (h, w) or RGB (h, w, 3).
    segmenter
        A name, a reference or an object; the default segmenter unless given. A `Segmentation` is used as it is.
    models
        Model files, or results of `train`, to use in place of the shipped ones.

    Returns
    -------
    Eye
        The image with its segmentation, its 64 x 512 strip and its quality map.

    Raises
    ------
    IrisError
        If the image cannot be read, or shows no iris with a pupil.

    Examples
    --------
    >>> eye = irisstudio.analyse("eyes/images/001-L/001-L-01.png")
    >>> eye.strip.pixels.shape, eye.quality.values.shape
    ((64, 512), (64, 512))
    """
    pixels = pixels_of(image)
    loaded = load_models(models)
    found = segmenter if isinstance(segmenter, Segmentation) else _segment(image, pixels, segmenter, loaded)
    if isinstance(found, Segmentation) and found.lacks_pupil:
        where = "an image" if isinstance(image, np.ndarray) else image
        raise NoPupil(f"The pupil cannot be seen in {where}, so its iris cannot be unwrapped and compared.")
    eye = found if isinstance(found, Failure) else eye_of(pixels, found, DEFAULT_MODELS.using(loaded))
    if isinstance(eye, Failure):
        raise IrisError(eye.reason if isinstance(image, np.ndarray) else f"{image}: {eye.reason}")
    return eye


def prepare_pair(a: ImageSource | Eye, b: ImageSource | Eye, matcher: MatcherChoice) -> tuple[Matcher, Eye, Eye]:
    """The matcher and the two eyes, all with the same models, whichever of them was given those."""
    given = [model for each in (b, a) if isinstance(each, Eye) for model in each.models.chosen]
    models = DEFAULT_MODELS.using([*given, *models_of(matcher)])

    def prepared(image: ImageSource | Eye) -> Eye:
        if not isinstance(image, Eye):
            return analyse(image, None, models.chosen)
        return image if image.models == models else replace(image, models=models)

    return matcher_of(matcher, models), prepared(a), prepared(b)


def match(
    a: ImageSource | Eye, b: ImageSource | Eye, matcher: MatcherChoice = None, *, explain: bool = False
) -> Comparison:
    """Compare two images.

    Parameters
    ----------
    a, b
        Each is a path, a uint8 array that is grey (h, w) or RGB (h, w, 3), or an `Eye` from `analyse`.
    matcher
        A name, a reference such as `mine.py:Mine`, or an object; the default matcher unless given.
    explain
        Also give the `evidence` that the distance rests on.

    Returns
    -------
    Comparison
        The `distance`, which is lower for more alike eyes, the `decision`, and the rotation in degrees.

    Raises
    ------
    IrisError
        If an image cannot be read or shows no iris, or the matcher does not exist.

    Examples
    --------
    >>> irisstudio.match("eyes/images/001-L/001-L-01.png", "eyes/images/001-L/001-L-02.png").decision
    'match'
    """
    try:
        chosen, first, second = prepare_pair(a, b, matcher)
        return compare(chosen, first, second, explain=explain).keeping_strips(first, second)
    except NoPupil as error:
        return not_compared(matcher_of(matcher, DEFAULT_MODELS), str(error))
