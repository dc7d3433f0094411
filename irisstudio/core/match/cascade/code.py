"""The cascade's iris code: eight learned filters, each giving +1, -1 or, where it is unsure, nothing."""

from functools import cache

import numpy as np

from irisstudio.core.arrays import Array, log_levels
from irisstudio.core.models import Model
from irisstudio.core.networks.inference import infer
from irisstudio.core.normalize import COLUMNS, ROWS, local_mean, padded

FILTERS = 8
STEP = 2  # strip pixels to a point of the code
CODE_ROWS = 30  # the outermost rows are mostly limbus, not iris
MARGIN = 24  # columns repeated across the seam
INPUT_SHAPE = (ROWS, COLUMNS + 2 * MARGIN)
OUTPUT_SHAPE = (FILTERS, INPUT_SHAPE[0] // STEP, INPUT_SHAPE[1] // STEP)
LIGHTING_WINDOW = 15, 41  # rows and columns
SURE = 0.35  # of a filter's full response
# Spreads, in points of the code. What changes more slowly than the first in both directions tells of the sensor and the
# light. What runs round the iris further than the second is a furrow or a boundary. Strangers share both.
SLOW_SPREAD, RING_SPREAD = 5.0, 16.0


def code_input(pixels: Array, mask: Array) -> Array:
    """The usable texture, free of lighting and overall contrast; and the mask."""
    weight, level = mask.astype(np.float32), log_levels(pixels)
    lighting = local_mean(level * weight, *LIGHTING_WINDOW) / (local_mean(weight, *LIGHTING_WINDOW) + 1e-4)
    texture = (level - lighting) * weight
    spread = np.abs(texture).sum() / (weight.sum() + 1) + 1e-3
    return np.stack([padded(each, 0, MARGIN) for each in (np.arcsinh(texture / spread), weight)], dtype=np.float32)


@cache
def local_mean_matrices(spread: float) -> tuple[Array, Array]:
    """`first @ plane @ second` blurs a (30, 256) response, round the seam."""
    rows, columns = np.arange(CODE_ROWS), np.arange(COLUMNS // STEP)
    rows_apart = rows[:, None] - rows
    columns_apart = (columns[:, None] - columns + len(columns) // 2) % len(columns) - len(columns) // 2
    first, second = (
        np.exp(-0.5 * (apart / spread) ** 2) * (np.abs(apart) < 4 * spread) for apart in (rows_apart, columns_apart)
    )
    first, second = ((each / each.sum(1, keepdims=True)).astype(np.float32) for each in (first, second))
    return first, second


def _around(response: Array, by_columns: Array) -> Array:
    """`response @ by_columns`, as one product, which is quicker than one for each filter."""
    return np.asarray(response.reshape(FILTERS * CODE_ROWS, -1) @ by_columns).reshape(response.shape)


def signs(pixels: Array, mask: Array, clear: Array, model: Model) -> Array:
    """(8, 30, 256) int8 code of a strip. The filters see all of `mask`, and their answers count where it is `clear`."""
    (output,) = infer(model, "encoder", code_input(pixels, mask), code=OUTPUT_SHAPE)
    usable = clear[: STEP * CODE_ROWS : STEP, ::STEP]
    response = output[:, :CODE_ROWS, MARGIN // STEP : -MARGIN // STEP] * usable
    by_rows, by_columns = local_mean_matrices(SLOW_SPREAD)
    response -= _around(by_rows @ response, by_columns) * usable
    response -= _around(response, local_mean_matrices(RING_SPREAD)[1])
    level = np.float32(np.arctanh(SURE))
    return np.asarray(((response > level).view(np.int8) - (response < -level).view(np.int8)) * usable)
