"""Array types and the few helpers that every stage shares."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from irisstudio.core.errors import IrisError

Array = NDArray[Any]
Shape = tuple[int, int]
"""Height and width."""
Box = tuple[int, int, int, int]
"""Left, top, width and height, in pixels."""
LONGEST_SIDE = 32_000  # pixels; OpenCV resamples with 16-bit coordinates
LARGE_IMAGE = 16_000_000  # pixels
FRACTION_BITS = 4  # OpenCV draws between pixels in fixed point
BLACK_OFFSET = 8  # grey levels added before a logarithm, or noise in the dark would count as edges


def is_large(shape: tuple[int, ...]) -> bool:
    """Whether only a few images of this shape fit in memory at once."""
    return shape[0] * shape[1] > LARGE_IMAGE


def check_image(image: Array) -> None:
    """Raise `IrisError` unless the array is an 8-bit grey or RGB image."""
    if image.dtype != np.uint8 or not image.size or image.ndim < 2 or image.shape[2:] not in ((), (3,)):
        raise IrisError("An image array must be uint8, of shape (height, width) or (height, width, 3).")


def to_grey(image: Array) -> Array:
    """One 8-bit channel from a grey (h, w) or RGB (h, w, 3) image.

    Red counts most, because pigment hides the least texture there.
    """
    if image.ndim == 2:
        return image
    return cv2.transform(image, np.array([[0.625, 0.25, 0.125]], np.float32))


def sample(image: Array, x: Array, y: Array) -> Array:
    """The image, interpolated at the 2-D arrays of coordinates; its edge pixels continue outside it."""
    return cv2.remap(
        image, np.asarray(x, np.float32), np.asarray(y, np.float32), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )


def sample_reduced(image: Array, x: Array, y: Array, times: int) -> Array:
    """Like `sample`, from the image halved so many times, so that points far apart do not alias."""
    return sample(halve(image, times), x / 2**times, y / 2**times)


def blur(image: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def halve(image: Array, times: int) -> Array:
    """The image reduced by 2 ** times, so that its pixel (x, y) lies at (x, y) * 2 ** times in the original."""
    for _ in range(times):
        image = cv2.pyrDown(image)
    return image


def halvings(length: float, longest: float) -> int:
    """How often a length must be halved to be at most `longest`."""
    return math.ceil(math.log2(length / longest)) if length > longest else 0


def slices_of(box: Box) -> tuple[slice, slice]:
    """The rows and the columns of a box that lies within its image, to index that image with."""
    left, top, width, height = box
    return slice(top, top + height), slice(left, left + width)


def in_frame(image: Array, x: Array, y: Array) -> Array:
    """Whether each point lies among the centres of the image's pixels."""
    return np.asarray((x >= 0) & (y >= 0) & (x <= image.shape[1] - 1) & (y <= image.shape[0] - 1))


def log_levels(grey: Array) -> Array:
    """The logarithm of the grey levels, in which an edge counts by its ratio, whatever the exposure."""
    return np.asarray(np.log(grey.astype(np.float32) + BLACK_OFFSET))


def median(values: Array) -> float:
    """0 if there are none. NumPy's takes a tenth of a millisecond more, and its first call imports `numpy.ma`."""
    ordered = np.sort(values, None)
    middle = ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1]
    return float(middle.mean()) if len(ordered) else 0.0


def sigmoid(logits: Array) -> Array:
    """The logistic function, in a form that cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))
