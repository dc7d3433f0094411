"""Array types and the few helpers that every stage shares."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, int]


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


def blur(image: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def halve(image: Array, times: int) -> Array:
    """The image reduced by 2 ** times, so that its pixel (x, y) lies at (x, y) * 2 ** times in the original."""
    for _ in range(times):
        image = cv2.pyrDown(image)
    return image
