"""Trying a method against the contract that the cache, the workers and the error rates rely on."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError, MethodError
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Matcher, Templates
from irisstudio.core.methods.base import Method
from irisstudio.core.segment import Segmenter
from irisstudio.core.segmentation import Failure, Segmentation
from irisstudio.core.synthetic.eye import Capture, render

THREADS = 4
TURN_DEGREES = 8.4  # twelve columns of the strip
TOLERANCE = 1e-4  # relative; sums of float32 differ by their order


def check_matcher(matcher: Matcher) -> None:
    """Raise `MethodError` with every rule that the matcher breaks on synthetic eyes."""
    _conclude(matcher, list(_matcher_problems(matcher, _eyes(matcher))))


def check_segmenter(segmenter: Segmenter, images: Sequence[Array] = ()) -> None:
    """Raise `MethodError` with every rule that the segmenter breaks, on the images or on synthetic eyes."""
    images = images or [eye.image for eye in _eyes(segmenter)]
    _conclude(segmenter, list(_segmenter_problems(segmenter, images)))


def _conclude(method: Method, problems: list[str]) -> None:
    if problems:
        raise MethodError(f"{method.name} breaks the contract. {' '.join(problems)}")


def _eyes(method: Method) -> list[Eye]:
    """Two images of one eye, a smaller one of another, and a third eye in colour."""
    captures = (1, Capture(seed=1)), (1, Capture(seed=2)), (2, Capture.typical(3, 400, 300)), (3, Capture(seed=4))
    rendered = [render(identity, capture) for identity, capture in captures]
    *in_grey, last = (Eye(each.image, each.truth, method.models) for each in rendered)
    in_colour = replace(last, image=np.dstack([last.grey] * 3))
    return [*in_grey, in_colour]


def _matcher_problems(matcher: Matcher, eyes: list[Eye]) -> Iterator[str]:
    """A sentence for each rule that the matcher breaks. The first two eyes must be images of one eye."""
    templates = [matcher.encode(eye) for eye in eyes]
    if any(each.layout != templates[0].layout for each in templates):
        yield "Its templates must have arrays of the same names, shapes and types for every eye."
        return

    def against_all(probe: Templates) -> Array:
        return matcher.compare(probe, gallery)[0]

    def against_each(probe: Templates) -> Array:
        return np.concatenate([matcher.compare(probe, other)[0] for other in templates])

    gallery = Templates.join(templates)
    together = np.array([against_all(probe) for probe in templates])
    if not _same_templates(gallery, Templates.join([matcher.encode(eye) for eye in eyes])):
        yield "The same eye must give the same template every time, and compare must not change templates."
        return
    alone = np.array([against_each(probe) for probe in templates])
    if not _close(together, alone):
        yield "A distance must depend on its pair alone, and not on the rest of the gallery."
    if not _close(alone, alone.T):
        yield "A distance must be symmetric: A against B must equal B against A."
    if np.isnan(alone).all():
        yield "It gives no distance for any pair of clear eyes."
    elif alone[0, 0] >= min(alone[0, 2:]):
        yield "A distance must be lower for more alike eyes; if yours is a similarity, return 1 less that."
    if not _agree_in_threads(lambda eye: against_all(matcher.encode(eye)), eyes, list(together), _close):
        yield "It must give the same results when several threads call it at once."
    if _turns_the_wrong_way(matcher, eyes[0]):
        yield "A rotation must be positive where the gallery eye is turned counter-clockwise from the probe."
    yield from _problems_with_a_hidden_iris(matcher, eyes[0], templates[0])
    matcher.explain(*eyes[:2])
    _ = matcher.threshold  # like explain, it raises if it breaks the contract


def _turns_the_wrong_way(matcher: Matcher, eye: Eye) -> bool:
    made = render(1, Capture(seed=1, rotation=TURN_DEGREES))
    turned = Eye(made.image, made.truth, eye.models)
    rotation = matcher.compare(matcher.encode(eye), matcher.encode(turned))[1][0]
    return bool(abs(rotation + TURN_DEGREES) < TURN_DEGREES / 3)


def _problems_with_a_hidden_iris(matcher: Matcher, eye: Eye, clear: Templates) -> Iterator[str]:
    nothing = np.zeros_like(eye.strip.mask)
    try:
        with np.errstate(all="ignore"):
            hidden = matcher.encode(eye.with_strip(replace(eye.strip, mask=nothing, iris=nothing)))
            matcher.compare(clear, hidden)
    except IrisError as error:
        yield f"An iris that is wholly hidden should give a distance of NaN, but {error}"
    else:
        if hidden.layout != clear.layout:
            yield "Its templates must have the same shapes and types however much of the iris is hidden."


def _segmenter_problems(segmenter: Segmenter, images: Sequence[Array]) -> Iterator[str]:
    """A sentence for each rule that the segmenter breaks, on these images and on blank ones."""
    results = [segmenter.segment(image) for image in images]
    blanks = [np.zeros((240, 320), np.uint8), np.full((240, 320, 3), 255, np.uint8), np.full((8, 8), 128, np.uint8)]
    for failure in (*results, *map(segmenter.segment, blanks)):
        if isinstance(failure, Failure) and failure.traceback:
            yield f"It must return a Failure for an image that it cannot segment, but {failure.reason}"
            return
    found = [(each, image) for each, image in zip(results, images, strict=True) if isinstance(each, Segmentation)]
    if not found:
        reason = next(each.reason for each in results if isinstance(each, Failure))
        yield f"It segments none of the images, so little could be checked: {reason}"
    problems: list[str] = []
    for segmentation, image in found:
        problems += _segmentation_problems(segmentation, image)
    yield from dict.fromkeys(problems)
    if [segmenter.segment(image) for image in images] != results:
        yield "The same image must give the same segmentation every time."
    elif not _agree_in_threads(segmenter.segment, images, results, lambda one, other: bool(one == other)):
        yield "It must give the same results when several threads call it at once."


def _segmentation_problems(found: Segmentation, image: Array) -> Iterator[str]:
    if problem := found.why_unfinished():
        yield f"A segmentation must be usable, or else a Failure. {problem}"
    elif not found.mask(image.shape[:2]).any():
        yield "The iris must lie in the image: x counts pixels to the right, and y pixels down."
    if found.confidence is not None and not 0 <= found.confidence <= 1:
        yield "A confidence must be from 0 to 1, or None."


def _agree_in_threads(
    function: Callable[..., object], inputs: Sequence[object], expected: Sequence[object], same: Callable[..., bool]
) -> bool:
    with ThreadPoolExecutor(THREADS) as pool:
        return all(map(same, pool.map(function, [*inputs] * 2), [*expected] * 2))


def _close(one: Array, other: Array) -> bool:
    return bool(np.allclose(one, other, rtol=TOLERANCE, atol=TOLERANCE / 10, equal_nan=True))


def _same_templates(one: Templates, other: Templates) -> bool:
    return all(
        np.array_equal(array, other[name], equal_nan=array.dtype.kind in "fc") for name, array in one.arrays.items()
    )
