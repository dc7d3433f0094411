"""The cascade's iris code: eight learned filters, each giving +1, -1 or, where it is unsure, nothing."""

from functools import cache

import numpy as np

from irisstudio.core.arrays import Array, log_levels
from irisstudio.core.methods.inference import infer
from irisstudio.core.models import Model
from irisstudio.core.normalize import COLUMNS, ROWS, local_mean, padded

FILTERS = 8
STEP = 2  # strip pixels to a point of the code
CODE_ROWS = 30  # the outermost rows are mostly limbus, not iris
MARGIN = 24  # columns repeated across the seam
INPUT_SHAPE = (ROWS, COLUMNS + 2 * MARGIN)
OUTPUT_SHAPE = (FILTERS, INPUT_SHAPE[0] // STEP, INPUT_SHAPE[1] // STEP)
LIGHTING_WINDOW = 15, 41  # rows and columns
SURE = 0.35  # of a filter's full response
SLOW_SPREAD, SLOW_SHARE = 3.5, 0.85  # in points of the code; and how much of what is slower than that is taken out


def code_input(pixels: Array, mask: Array) -> Array:
    """The usable texture, free of lighting and overall contrast; and the mask."""
    weight, level = mask.astype(np.float32), log_levels(pixels)
    lighting = local_mean(level * weight, *LIGHTING_WINDOW) / (local_mean(weight, *LIGHTING_WINDOW) + 1e-4)
    texture = (level - lighting) * weight
    spread = np.abs(texture).sum() / (weight.sum() + 1) + 1e-3
    return np.stack([padded(each, 0, MARGIN) for each in (np.arcsinh(texture / spread), weight)], dtype=np.float32)


@cache
def local_mean_matrices() -> tuple[Array, Array]:
    """`first @ plane @ second` is the part of a (30, 256) response that changes slowly, and is taken out.

    That part tells of the sensor and the light. It is alike all over the iris, so strangers can agree in it.
    """
    rows, columns = np.arange(CODE_ROWS), np.arange(COLUMNS // STEP)
    rows_apart = rows[:, None] - rows
    columns_apart = (columns[:, None] - columns + len(columns) // 2) % len(columns) - len(columns) // 2
    first, second = (
        np.exp(-0.5 * (apart / SLOW_SPREAD) ** 2) * (np.abs(apart) < 4 * SLOW_SPREAD)
        for apart in (rows_apart, columns_apart)
    )
    first, second = (each / each.sum(1, keepdims=True) for each in (first, second))
    return (SLOW_SHARE * first).astype(np.float32), second.astype(np.float32)


def signs(pixels: Array, mask: Array, clear: Array, model: Model) -> Array:
    """(8, 30, 256) int8 code of a strip. The filters see all of `mask`, and their answers count where it is `clear`."""
    (output,) = infer(model, "encoder", code_input(pixels, mask), code=OUTPUT_SHAPE)
    usable = clear[: STEP * CODE_ROWS : STEP, ::STEP]
    response = output[:, :CODE_ROWS, MARGIN // STEP : -MARGIN // STEP] * usable
    by_rows, by_columns = local_mean_matrices()
    response -= ((by_rows @ response).reshape(FILTERS * CODE_ROWS, -1) @ by_columns).reshape(response.shape)
    level = np.float32(np.arctanh(SURE))
    return np.asarray(((response > level).view(np.int8) - (response < -level).view(np.int8)) * usable)
