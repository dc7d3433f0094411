"""Labelled patches of texture, and what the quality models read of them."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.normalize import ROWS, Strip, to_image, to_strip
from irisstudio.core.segmentation import Segmentation
from irisstudio.core.texture import gmm
from irisstudio.core.texture.features import CELL_COLUMNS, FEATURES, STEP
from irisstudio.core.texture.gmm import GREY_LEVEL, PATCH_COLUMNS, PATCH_ROWS, patch_window, window_mean

TITLES = {
    "high": "High texture",
    "low": "Low texture",
    "eyelid": "Eyelid",
    "eyelash": "Eyelash",
    "reflection": "Reflection",
}
HALF_HEIGHT = PATCH_ROWS // 2

# The classifier reads every row of a patch's cells, and every second column.
_CELL_ROWS, _CELL_COLUMNS = (each.ravel() for each in np.mgrid[: PATCH_ROWS // STEP, : PATCH_COLUMNS // STEP : 2])
PATCH_CELLS = len(_CELL_ROWS)


@dataclass(frozen=True)
class Patch:
    """An 11 x 51 window of the strip. Its centre is kept in image coordinates, so it stays on its piece of iris."""

    x: float
    y: float
    label: str = "high"
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def on_strip(cls, segmentation: Segmentation, row: float, column: float, label: str = "high") -> Self:
        x, y = to_image(segmentation, np.clip(row, HALF_HEIGHT, ROWS - 1 - HALF_HEIGHT), np.array(column))
        return cls(float(x), float(y), label)

    def position(self, segmentation: Segmentation) -> tuple[float, float] | None:
        """Strip row and column, or None if the boundaries now leave the patch off the ring."""
        return positions([self], segmentation)[0]


def positions(patches: Sequence[Patch], segmentation: Segmentation) -> list[tuple[float, float] | None]:
    """`Patch.position` for many patches of one image, in about the time of one."""
    if not patches:
        return []
    rows, columns = to_strip(segmentation, *np.array([(patch.x, patch.y) for patch in patches]).T)
    places = zip(rows.tolist(), columns.tolist(), strict=True)
    return [(row, column) if -0.5 <= row <= ROWS - 0.5 else None for row, column in places]


def patch_cells(row: float, column: float) -> tuple[Array, Array]:
    """Row and column indices of the cells that stand for the patch at a strip position."""
    rows, columns = patch_window(row, column)
    return (rows[0, 0] + 1) // STEP + _CELL_ROWS, ((columns[0] + 1) // STEP + _CELL_COLUMNS) % CELL_COLUMNS


def stack_cells(cells: Sequence[Array]) -> Array:
    """(features, patches, cells) from each patch's (features, cells)."""
    return np.stack(cells, 1) if len(cells) else np.zeros((len(FEATURES), 0, PATCH_CELLS), np.float16)


def typical_places(strip: Strip, rng: np.random.Generator) -> dict[str, tuple[int, int]]:
    """For each class that the mask and the texture show somewhere on the strip, the row and column of one patch."""
    grey, mean, variance, _ = gmm.features(strip)

    def share(region: Array) -> Array:
        return window_mean(region.astype(np.float32))[HALF_HEIGHT:-HALF_HEIGHT]

    # A segmenter takes a few deep crypts for lashes, so a clear patch may hold some specks.
    clear = (share(strip.iris) > 0.999) & (share(strip.mask) > 0.95)
    texture = share(np.sqrt(variance))
    shade = np.abs(share(mean) - GREY_LEVEL)
    spoiled = strip.iris & ~strip.mask
    bright = grey > GREY_LEVEL
    candidates = {
        # Strong "texture" much darker or brighter than the iris is the pupil's edge, a shadow or a missed lash.
        "high": _lowest(shade, _lowest(-texture, clear, 0.7), 0.3),
        "low": _lowest(texture, clear, 0.1),
        "eyelid": share(strip.in_frame & ~strip.iris) > 0.9,
        "eyelash": (share(spoiled & ~bright) > 0.15) & (share(strip.iris) > 0.9),
        "reflection": share(strip.iris & (grey > GREY_LEVEL + 70)) > 0.05,
    }
    places = {}
    for label, where in candidates.items():
        found = np.argwhere(where)
        if len(found):
            row, column = found[rng.integers(len(found))].tolist()
            places[label] = row + HALF_HEIGHT, column
    return places


def _lowest(values: Array, among: Array, share: float) -> Array:
    return among & (values <= np.quantile(values[among], share)) if among.any() else among
