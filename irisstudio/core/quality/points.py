"""The application points that a data set occludes least (Rodrigues et al.)."""

from collections.abc import Iterable

import numpy as np

from irisstudio.core.arrays import Array, blur
from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model
from irisstudio.core.normalize import COLUMNS, ROWS, padded

COUNT = 198
SPACING = 5.0
MARGIN = 4  # rows; a filter nearer than this to a boundary would see mostly the boundary


def least_occluded(frequency: Array, count: int = COUNT, spacing: float = SPACING) -> tuple[Array, Array]:
    """Rows and columns of the `count` least occluded pixels that lie `spacing` apart, also across the seam."""
    surroundings = blur(padded(frequency.astype(np.float32), 32, 32), 10)[32:-32, 32:-32]
    free = np.zeros((ROWS, COLUMNS), bool)
    free[MARGIN:-MARGIN] = True
    chosen = []
    # Many pixels are never occluded in a small set; of those, take the furthest from any occlusion.
    for index in np.lexsort((surroundings.ravel(), frequency.ravel())).tolist():
        row, column = divmod(index, COLUMNS)
        if free[row, column]:
            chosen.append((row, column))
            if len(chosen) == count:
                rows, columns = np.array(sorted(chosen)).T
                return rows, columns
            around = (np.arange(COLUMNS) - column + COLUMNS // 2) % COLUMNS - COLUMNS // 2
            free &= (np.arange(ROWS)[:, None] - row) ** 2 + around**2 >= spacing**2
    raise IrisError(f"Only {len(chosen)} points fit on the strip {spacing:g} pixels apart, not {count}.")


def stored_points(model: Model) -> tuple[Array, Array, Array]:
    """A model's rows, columns and occlusion frequency."""
    rows, columns, frequency = model.checked(rows=("n",), columns=("n",), frequency=(ROWS, COLUMNS))
    if min(rows.min(), columns.min()) < 0 or rows.max() >= ROWS or columns.max() >= COLUMNS:
        raise model.damaged()
    return rows.astype(int), columns.astype(int), frequency


def train(masks: Iterable[Array], name: str, count: int = COUNT, spacing: float = SPACING) -> Model:
    """Choose the points that these strips' masks occlude least.

    The model also holds how often each pixel is occluded.
    """
    if count < 1 or not 1 <= spacing <= COLUMNS:
        raise IrisError(f"Choose at least one point, and a spacing of 1 to {COLUMNS} pixels.")
    occluded = np.zeros((ROWS, COLUMNS), np.int32)
    images = 0
    for mask in masks:
        occluded += ~mask
        images += 1
    if not images:
        raise IrisError("No image has a segmentation to count occlusions in.")
    frequency = (occluded / images).astype(np.float32)
    rows, columns = least_occluded(frequency, count, spacing)
    arrays = {"rows": rows, "columns": columns, "frequency": frequency}
    return Model("points", name, arrays, {"images": images, "spacing": spacing})


def describe(model: Model) -> str:
    rows, columns, frequency = stored_points(model)
    return (
        f"Over {model.info.get('images')} images its {len(rows)} points are occluded "
        f"{frequency[rows, columns].mean():.1%} of the time, and the whole strip {frequency.mean():.1%}."
    )
