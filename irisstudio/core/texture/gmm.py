"""Local quality from a Gaussian mixture of good texture (Cremer 2012, 4.1)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from irisstudio.core.arrays import Array, median
from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model
from irisstudio.core.normalize import COLUMNS, ROWS, Strip, padded
from irisstudio.core.support.display import brief
from irisstudio.core.support.repeatable import check_seed
from irisstudio.core.texture.gaussians import Gaussians, log_of_sum, terms

PATCH_ROWS = 11
PATCH_COLUMNS = 51
FEATURES = ("grey level", "local mean", "local variance", "local contrast")
GREY_LEVEL = 128.0
FEWEST_PATCHES = 5
MOST_COMPONENTS = 64
LEAST_SPREAD = 1e-6  # a Gaussian's variance in any direction; training keeps it far above this
LEAST_VARIANCE = 0.3  # of grey levels in 5 x 5; less is a blank or saturated area

USUAL_QUALITY = {"high": 0.75, "low": 0.55, "eyelash": 0.14, "eyelid": 0.07, "reflection": 0.05}
"""The mean Q that the thesis's Table 4.1 gives each class of patch. `high` trains the mixture."""

ARRAYS = ("weights", "means", "covariances", "mean_log_likelihood", "scale_distance", "scale_quality")

USUAL_EYELID = 3.5  # an eyelid's distance over a good patch's, for when no eyelid is labelled
STEEPNESSES = (3.0, 4.0, 5.0, 6.0, 7.0)
TAIL = 0.06

BLOCK = 4096  # pixels scored at a time, which stay in the processor's cache


@dataclass(frozen=True, eq=False)
class QualityMap:
    values: Array
    """64 x 512, from 0 for spoiled to 1 for the best iris."""

    __repr__ = brief


def features(strip: Strip) -> Array:
    """(4, 64, 512): each pixel's grey level, and the mean, variance and contrast of the 5 x 5 around it."""
    visible = strip.pixels[::2, ::4][strip.mask[::2, ::4]]
    centred = padded(strip.pixels - median(visible if visible.size else strip.pixels), 2, 2)
    mean = cv2.blur(centred, (5, 5))
    variance = np.maximum(cv2.blur(centred * centred, (5, 5)) - mean * mean, 0)
    contrast = cv2.morphologyEx(centred, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    return np.stack([each[2:-2, 2:-2] for each in (centred + GREY_LEVEL, mean + GREY_LEVEL, variance, contrast)])


def patch_window(row: float, column: float) -> tuple[Array, Array]:
    """Row and column indices of the 11 x 51 patch at a strip position: kept within the rows, wrapped at the seam."""
    top = min(max(round(row) - PATCH_ROWS // 2, 0), ROWS - PATCH_ROWS)
    left = round(column) - PATCH_COLUMNS // 2
    return top + np.arange(PATCH_ROWS)[:, None], (left + np.arange(PATCH_COLUMNS)) % COLUMNS


def window_mean(values: Array) -> Array:
    """The mean over the patch around each pixel of a strip, wrapped at the seam and cut at top and bottom."""
    half = PATCH_COLUMNS // 2
    sums = cv2.blur(padded(values, 0, half), (PATCH_COLUMNS, PATCH_ROWS), borderType=cv2.BORDER_CONSTANT)
    rows_inside = np.convolve(np.ones(ROWS), np.ones(PATCH_ROWS), "same").astype(np.float32)
    return np.asarray(sums[:, half:-half] * (PATCH_ROWS / rows_inside)[:, None])


@lru_cache(maxsize=8)
def _quadratic_form(model: Model) -> tuple[Array, Array]:
    """Each Gaussian's weighted log-density as a linear function of the `terms` of features less a common centre."""
    weights, means, covariances, _ = model.checked(
        weights=("k",), means=("k", 4), covariances=("k", 4, 4), mean_log_likelihood=()
    )
    is_symmetric = np.allclose(covariances, covariances.swapaxes(1, 2))
    if weights.min() <= 0 or not is_symmetric or np.linalg.eigvalsh(covariances).min() < LEAST_SPREAD:
        raise model.damaged()
    centre = (weights @ means).astype(np.float32)
    return centre, Gaussians(weights, means - centre, covariances).linear_form().astype(np.float32)


def log_likelihood(model: Model, observed: Array) -> Array:
    """log P(x | mixture) for features of shape (4, ...): one matrix product serves all the Gaussians."""
    centre, form = _quadratic_form(model)
    flat = observed.reshape(len(FEATURES), -1)
    result = np.empty(flat.shape[1], np.float32)
    for start in range(0, len(result), BLOCK):
        block = flat[:, start : start + BLOCK] - centre[:, None]
        result[start : start + BLOCK] = log_of_sum(form @ terms(block))
    return result.reshape(observed.shape[1:])


def to_scale(model: Model, distance: Array) -> Array:
    """Q from the exponent of eq. 4.5, by the model's monotonic mapping onto the thesis's scale."""
    knots, qualities = model.checked(scale_distance=("n",), scale_quality=("n",))
    if (np.diff(knots) < 0).any() or qualities.min() < 0 or qualities.max() > 1:
        raise model.damaged()
    return np.asarray(np.interp(distance, knots, qualities), np.float32)


def quality_map(strip: Strip, model: Model) -> QualityMap:
    """Q of the 11 x 51 window around each pixel, on the thesis's scale."""
    excess = log_likelihood(model, features(strip)) - np.float32(model.arrays["mean_log_likelihood"])
    return QualityMap(to_scale(model, window_mean(np.abs(excess))) * strip.in_frame)


def patch_distance(model: Model, patches: Array) -> Array:
    """The exponent of eq. 4.5 for (n, 4, 11, 51) patch features: 0 is most like the training texture."""
    excess = log_likelihood(model, patches.swapaxes(0, 1)) - model.arrays["mean_log_likelihood"]
    return np.asarray(np.abs(excess).mean((1, 2)))


def mixture_quality(model: Model, patches: Sequence[Array]) -> Array:
    return to_scale(model, patch_distance(model, np.array(patches, np.float32))) if patches else np.zeros(0)


def train(
    patches: Mapping[str, Sequence[Array]], name: str, components: int = 10, seed: int = 0, most: int = 100_000
) -> Model:
    """Fit the mixture to at most `most` pixels of the `high` patches, each (4, 11, 51) features.

    The other classes only anchor the scale.
    """
    good = np.array(patches["high"], np.float32)
    observed = good.swapaxes(0, 1).reshape(len(FEATURES), -1)
    observed = observed[:, :: math.ceil(observed.shape[1] / most)]
    arrays = vars(Gaussians.fit(observed, components, seed, tolerance=1e-2, added_variance=1e-2))
    uncentred = Model("quality", name, arrays | {"mean_log_likelihood": np.zeros(())})
    arrays = arrays | {"mean_log_likelihood": np.array(log_likelihood(uncentred, observed).mean(dtype=float))}
    unscaled = Model("quality", name, arrays)
    distances = {
        label: patch_distance(unscaled, np.array(found, np.float32)) for label, found in patches.items() if len(found)
    }
    counts = {label: len(patches.get(label, ())) for label in USUAL_QUALITY}
    info = {"components": components, "seed": seed, "patches": counts}
    return Model("quality", name, arrays | _scale(distances), info)


def check_settings(components: int, seed: int) -> None:
    if not 1 <= components <= MOST_COMPONENTS:
        raise IrisError(f"A quality model takes 1 to {MOST_COMPONENTS} components, not {components}.")
    check_seed(seed)


def check_patches(good: Sequence[Array]) -> None:
    """Raise `IrisError` unless these high-texture patches can give a sound mixture."""
    flat = sum(median(patch[2]) < LEAST_VARIANCE for patch in good)
    if flat > len(good) / 5:
        raise IrisError(f"{flat} of the {len(good)} high-texture patches are flat; label ones that show a pattern.")


def _curve(relative: Array, steepness: float) -> Array:
    """Falls from 1 through about a half at `relative` 1. The slow tail keeps bad places in order, even in 8 bits."""
    return np.asarray((1 - TAIL) / (1 + relative**steepness) + TAIL / (1 + relative / 3))


def _scale(distances: Mapping[str, Array]) -> dict[str, Array]:
    """The falling curve that brings the classes' mean Q nearest to Table 4.1; eq. 4.5 alone gives far lower values."""
    good = distances["high"]
    measured = {
        label: found for label, found in distances.items() if label in USUAL_QUALITY and len(found) >= FEWEST_PATCHES
    }
    classes = {"high": good, "eyelid": good * USUAL_EYELID} | measured
    middles = np.median(good) * np.geomspace(0.8, 4, 120)

    def misfit(steepness: float) -> Array:
        means = {label: _curve(found / middles[:, None], steepness).mean(1) for label, found in classes.items()}
        errors = [(mean - USUAL_QUALITY[label]) ** 2 / USUAL_QUALITY[label] for label, mean in means.items()]
        return np.asarray(sum(errors))

    misfits = np.array([misfit(steepness) for steepness in STEEPNESSES])
    which, where = np.unravel_index(misfits.argmin(), misfits.shape)
    relative = np.concatenate([np.linspace(0, 2.5, 51), np.geomspace(2.7, 200, 16)])
    return {"scale_distance": relative * middles[where], "scale_quality": _curve(relative, STEEPNESSES[which])}
