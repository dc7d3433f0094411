"""The strip as the output of an ARX model, scored by its residual (Garza Castañón et al., eq. 4 to 12)."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Templates
from irisstudio.core.match.decision.thresholds import Calibrated
from irisstudio.core.match.evidence import Curves, Evidence, StripMap
from irisstudio.core.match.kim_cho.signals import equalised
from irisstudio.core.match.overlap import share_too_little, usable, visible_bits
from irisstudio.core.match.rotation import best_shift, lowest, rotation_curve, rotation_setting
from irisstudio.core.methods.base import setting
from irisstudio.core.normalize import COLUMNS, ROWS
from irisstudio.core.support.jit import kernel

TILES = (16, 4)  # along and down the strip


@dataclass(frozen=True)
class Garza(Calibrated):
    name: ClassVar[str] = "garza"
    model_kinds: ClassVar[tuple[str, ...]] = ()
    cost: ClassVar[int] = 10
    cell: int = setting(4, "Side of a cell, in strip pixels", within=(2, 16))
    na: int = setting(5, "Past outputs in the model", within=(1, 20))
    nb: int = setting(5, "Past inputs in the model", within=(1, 20))
    scan: str = setting("rows", "The order in which cells are read", choices=("rows", "columns"))
    equalise: str = setting(
        "strip", "The whole strip at once, as in the paper, or by tiles", choices=("strip", "tiles")
    )
    rotation: float = rotation_setting()

    @property
    def _shape(self) -> tuple[int, int]:
        """Columns and rows of cells; arrays over the cells have this shape, so that a rotation is one offset."""
        return round(COLUMNS / self.cell), round(ROWS / self.cell)

    def _past(self, cells: Array, count: int) -> Array:
        """(count, cells): the value 1 to `count` steps before each cell. The scan closes on itself."""
        order = np.arange(cells.size).reshape(self._shape).ravel("F" if self.scan == "rows" else "C")
        step_of_cell = np.argsort(order)
        lags = np.arange(1, count + 1)[:, None]
        return np.asarray(cells.ravel()[order[step_of_cell - lags]])

    def _equalised(self, pixels: Array) -> Array:
        if self.equalise == "strip":
            return equalised(pixels)
        return np.asarray(cv2.createCLAHE(0, TILES).apply(pixels.astype(np.uint8)), np.float32) / 255

    def encode(self, eye: Eye) -> Templates:
        output = cv2.resize(self._equalised(eye.strip.pixels), self._shape, interpolation=cv2.INTER_AREA).T.ravel()
        inputs = self._past(np.indices(self._shape)[1] + 1.0, self.nb)
        # The input's lags are nearly collinear, so take the solution of least norm.
        regressors = np.concatenate([self._past(output, self.na), inputs]).T
        theta = np.linalg.lstsq(regressors, output, rcond=1e-6)[0]
        return Templates.single(
            output=output,
            free=(output - theta[self.na :] @ inputs).astype(np.float32),  # the input is the same in every eye
            a=theta[: self.na].astype(np.float32),
            visible=visible_bits(usable(eye.strip)),
        )

    def compare(self, probe: Templates, gallery: Templates) -> tuple[Array, Array]:
        return lowest(self._by_shift(probe, gallery), 360 / self._shape[0])

    def _by_shift(self, probe: Templates, gallery: Templates) -> Array:
        columns, rows = self._shape
        past = self._past(np.arange(columns * rows, dtype=np.uint32), self.na)
        own, others = ((each["output"], each["free"], each["a"]) for each in (probe, gallery))
        by_shift = mean_residuals(*own, *others, past, rows, round(self.rotation * columns / 360))
        by_shift[share_too_little(probe, gallery)] = np.inf
        return by_shift

    def _residual_map(self, modelled: Templates, other: Templates, shift: int) -> Array:
        """Each cell's error when one eye's model reads the past outputs of another, which is turned back by `shift`."""
        predicted = modelled["a"][0] @ self._past(other["output"][0], self.na)
        lined_up = np.roll(predicted.reshape(self._shape), -shift, 0)
        return np.asarray(modelled["free"][0].reshape(self._shape) - lined_up)

    def explain(self, a: Eye, b: Eye) -> list[Evidence]:
        """The residuals of the ARX model at the best rotation, as a map and as curves."""
        first, second = self.encode(a), self.encode(b)
        by_shift = self._by_shift(first, second)[0]
        columns = self._shape[0]
        own = self._residual_map(first, first, 0)
        other = self._residual_map(first, second, best_shift(by_shift))
        degrees = (np.arange(columns) + 0.5) * 360 / columns
        lines = {
            "A's model on B": (degrees, np.sqrt(np.mean(other**2, 1))),
            "A's model on A": (degrees, np.sqrt(np.mean(own**2, 1))),
        }
        return [
            StripMap("ARX residual of A's model on B", np.abs(other).T, 0.0, 0.5),
            Curves("ARX residuals", "Angle (°)", "RMS residual", lines),
            rotation_curve(by_shift, 360 / columns),
        ]


@kernel
def _residuals(free: Array, a: Array, output: Array, past: Array, rows: int, reach: int) -> Array:
    """Eq. 12's RMS at each shift: one eye's outputs and coefficients, with the other's past `output`."""
    size = len(free)
    predicted = np.zeros(2 * size, np.float32)
    for lag in range(len(a)):
        for k in range(size):
            predicted[k] += a[lag] * output[past[lag, k]]
    for k in range(size):
        predicted[size + k] = predicted[k]
    result = np.empty(2 * reach + 1, np.float32)
    for shift in range(-reach, reach + 1):
        turned = predicted[shift * rows % size :]
        total = np.int64(0)
        for k in range(size):
            # Whole numbers may be summed in any order, which lets the compiler use vectors.
            total += np.int32((free[k] - turned[k]) ** 2 * np.float32(2**20))
        result[shift + reach] = np.sqrt(total / (2**20 * size))
    return result


@kernel
def mean_residuals(
    output: Array,
    free: Array,
    a: Array,
    outputs: Array,
    frees: Array,
    others_a: Array,
    past: Array,
    rows: int,
    reach: int,
) -> Array:
    """(n, shifts): the mean of the probe's model on each gallery eye and that eye's model on the probe."""
    result = np.empty((len(outputs), 2 * reach + 1), np.float32)
    for n in range(len(outputs)):
        forth = _residuals(free[0], a[0], outputs[n], past, rows, reach)
        back = _residuals(frees[n], others_a[n], output[0], past, rows, reach)
        for k in range(2 * reach + 1):
            result[n, k] = (forth[k] + back[2 * reach - k]) / 2
    return result
