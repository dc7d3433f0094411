"""Telling copies of one picture, even rescaled or compressed again, from two captures of one eye."""

from collections.abc import Iterator

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur

THUMBNAIL = 16
ALIKE_FROM_AFAR, ALIKE_IN_DETAIL = 0.9998, 0.92
"""Correlations that copies reach, and two captures of one eye do not; `recipes/audit_limits.py` measures both."""
CANDIDATES = 5  # for each image, so that a thousand blank frames do not make half a million pairs
CHUNK = 256


def _unit(values: Array) -> Array:
    centred = values.ravel() - values.mean()
    return np.asarray(centred / max(float(np.linalg.norm(centred)), 1e-6))


def thumbnail(grey: Array) -> Array:
    """A short vector; the product of two is their correlation."""
    return _unit(cv2.resize(grey.astype(np.float32), (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA))


def look_alikes(thumbnails: Array) -> Iterator[tuple[int, int]]:
    """The pairs of thumbnails, by row, that are alike enough to be worth a closer look."""
    for start in range(0, len(thumbnails), CHUNK):
        alike = thumbnails[start : start + CHUNK] @ thumbnails[: start + CHUNK].T
        for row, values in enumerate(alike, start):
            earlier = np.flatnonzero(values[:row] > ALIKE_FROM_AFAR)
            most_alike_first = earlier[np.argsort(-values[earlier])]
            for other in most_alike_first[:CANDIDATES].tolist():
                yield other, row


def detail_correlation(a: Array, b: Array) -> float:
    """The correlation of two grey images' fine detail, which the least movement of an eye changes."""
    height, width = min(a.shape, b.shape)

    def detail(grey: Array) -> Array:
        resized = cv2.resize(grey.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA)
        return _unit(np.clip(blur(resized, 1) - blur(resized, 2), -2, 2))

    return float(detail(a) @ detail(b))


def is_copy(a: Array, b: Array) -> bool:
    return detail_correlation(a, b) > ALIKE_IN_DETAIL
