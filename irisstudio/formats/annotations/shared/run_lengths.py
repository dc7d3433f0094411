"""COCO's run-length code: runs of background and object in turn, down each column of the image."""

from collections.abc import Sequence

import numpy as np

from irisstudio.core.arrays import Shape
from irisstudio.core.segmentation import Raster

# As text, each run is a signed number in groups of five bits, lowest first, and each group is one character.
_FIRST_CHARACTER = ord("0")
_BITS = 0x1F
_IS_NEGATIVE = 0x10
_HAS_MORE = 0x20


def to_text(area: Raster, shape: Shape) -> str:
    """Encode an area, which must lie within the image, as COCO's compressed text."""
    height, width = shape
    columns = area.window(area.left, 0, area.values.shape[1], height) > 0
    changes = np.flatnonzero(np.diff(columns.T.ravel(), prepend=False, append=False)) + area.left * height
    runs = np.diff(changes, prepend=0, append=height * width)
    if not runs[-1]:
        runs = runs[:-1]
    runs[3:] -= runs[1:-2].copy()  # from the fourth on, each is stored as its change from the last of its kind
    text = bytearray()
    for number in runs.tolist():
        has_more = True
        while has_more:
            group = number & _BITS
            number >>= 5
            has_more = number != (-1 if group & _IS_NEGATIVE else 0)
            text.append(_FIRST_CHARACTER + group + _HAS_MORE * has_more)
    return text.decode()


def _runs_in(text: str) -> list[int]:
    """Decode COCO's text into run lengths. From the fourth on, each is stored as a difference from the last but one."""
    runs: list[int] = []
    number = shift = 0
    for character in text:
        group = ord(character) - _FIRST_CHARACTER
        if not 0 <= group < 2 * _HAS_MORE or shift > 35:
            raise ValueError("not a run-length code")
        number |= (group & _BITS) << shift
        shift += 5
        if not group & _HAS_MORE:
            if group & _IS_NEGATIVE:
                number -= 1 << shift
            runs.append(number + runs[-2] if len(runs) > 2 else number)
            number = shift = 0
    return runs


def area_of(counts: str | Sequence[int], shape: Shape) -> Raster:
    """The pixels that a code covers, given as text or as runs.

    Raises `ValueError` unless it fills the image exactly.
    """
    runs = _runs_in(counts) if isinstance(counts, str) else counts
    height, width = shape
    if sum(runs) != height * width or min(runs) < 0:
        raise ValueError("the runs do not fill the image")
    is_object = (np.arange(len(runs)) % 2).astype(np.uint8)
    by_column = Raster.of(np.repeat(is_object, runs).reshape(width, height))
    return Raster(by_column.top, by_column.left, np.ascontiguousarray(by_column.values.T))
