"""Local quality from a Gaussian mixture of good texture (Cremer 2012, 4.1)."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model
from irisstudio.core.normalize import COLUMNS, ROWS, Strip, padded

PATCH_ROWS, PATCH_COLUMNS = 11, 51
FEATURES = ("grey level", "local mean", "local variance", "local contrast")
GREY_LEVEL = 128.0
FEWEST_PATCHES = 5
LEAST_VARIANCE = 0.3  # of grey levels in 5 x 5; less is a blank or saturated area

CLASSES = {"high": 0.75, "low": 0.55, "eyelash": 0.14, "eyelid": 0.07, "reflection": 0.05}
"""The thesis's classes of patch, with the mean Q that its Table 4.1 gives each. `high` trains the mixture."""

# Where a class has no patches to measure, its distance is taken as this much above the training patches' own.
USUAL_EXCESS = {"low": 0.7, "eyelash": 4.0, "eyelid": 8.0, "reflection": 20.0}

_PAIRS = np.triu_indices(len(FEATURES))


@dataclass(frozen=True, eq=False)
class QualityMap:
    values: Array
    """64 x 512, 0 to 1: Q of the 11 x 51 window around each pixel, on the thesis's scale."""
    log_likelihood: Array
    """64 x 512: each pixel's log-likelihood, less the mean over the training patches."""


def features(strip: Strip) -> Array:
    """(4, 64, 512): each pixel's grey level, and the mean, variance and contrast of the 5 x 5 around it."""
    visible = strip.pixels[::2, ::4][strip.mask[::2, ::4]]
    centred = padded(strip.pixels - np.median(visible if visible.size else strip.pixels), 2, 2)
    mean = cv2.blur(centred, (5, 5))
    variance = np.maximum(cv2.blur(centred * centred, (5, 5)) - mean * mean, 0)
    contrast = cv2.morphologyEx(centred, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    return np.stack([each[2:-2, 2:-2] for each in (centred + GREY_LEVEL, mean + GREY_LEVEL, variance, contrast)])


def patch_window(row: float, column: float) -> tuple[Array, Array]:
    """Row and column indices of the 11 x 51 patch at a strip position: kept within the rows, wrapped at the seam."""
    top = min(max(round(row) - PATCH_ROWS // 2, 0), ROWS - PATCH_ROWS)
    return top + np.arange(PATCH_ROWS)[:, None], (
        round(column) - PATCH_COLUMNS // 2 + np.arange(PATCH_COLUMNS)
    ) % COLUMNS


def window_mean(values: Array) -> Array:
    """The mean over the patch around each pixel of a strip, wrapped at the seam and cut at top and bottom."""
    half = PATCH_COLUMNS // 2
    sums = cv2.blur(padded(values, 0, half), (PATCH_COLUMNS, PATCH_ROWS), borderType=cv2.BORDER_CONSTANT)
    rows_inside = np.convolve(np.ones(ROWS), np.ones(PATCH_ROWS), "same").astype(np.float32)
    return np.asarray(sums[:, half:-half] * (PATCH_ROWS / rows_inside)[:, None])


@lru_cache(maxsize=8)
def _quadratic_form(model: Model) -> tuple[Array, Array]:
    """Each Gaussian's weighted log-density as a linear function of [products, features, 1], about a common centre."""
    weights, means, covariances = (model.arrays[key].astype(float) for key in ("weights", "means", "covariances"))
    centre = (weights @ means).astype(np.float32)
    offsets, precisions = means - centre, np.linalg.inv(covariances)
    products = -precisions[:, *_PAIRS] * np.where(_PAIRS[0] == _PAIRS[1], 0.5, 1)
    linear = np.einsum("kij,kj->ki", precisions, offsets)
    constant = np.log(weights) - ((linear * offsets).sum(1) + np.linalg.slogdet(2 * np.pi * covariances)[1]) / 2
    return centre, np.column_stack([products, linear, constant]).astype(np.float32)


def log_likelihood(model: Model, observed: Array) -> Array:
    """log P(x | mixture) for features of shape (4, ...): one matrix product serves all the Gaussians."""
    centre, form = _quadratic_form(model)
    flat = observed.reshape(len(FEATURES), -1)
    result = np.empty(flat.shape[1], np.float32)
    for start in range(0, len(result), 4096):  # blocks that stay in the processor's cache
        x = flat[:, start : start + 4096] - centre[:, None]
        logs = form @ np.concatenate([x[_PAIRS[0]] * x[_PAIRS[1]], x, np.ones_like(x[:1])])
        peak = logs.max(0)
        result[start : start + 4096] = peak + np.log(np.exp(np.maximum(logs - peak, -40)).sum(0))
    return result.reshape(observed.shape[1:])


def to_scale(model: Model, distance: Array) -> Array:
    """Q from the exponent of eq. 4.5, by the model's monotonic mapping onto the thesis's scale."""
    return np.asarray(np.interp(distance, model.arrays["scale_distance"], model.arrays["scale_quality"]), np.float32)


def quality_map(strip: Strip, model: Model) -> QualityMap:
    excess = log_likelihood(model, features(strip)) - np.float32(model.arrays["mean_log_likelihood"])
    return QualityMap(to_scale(model, window_mean(np.abs(excess))) * strip.in_frame, excess)


def patch_distance(model: Model, patches: Array) -> Array:
    """The exponent of eq. 4.5 for (n, 4, 11, 51) patch features: 0 is most like the training texture."""
    excess = log_likelihood(model, patches.swapaxes(0, 1)) - model.arrays["mean_log_likelihood"]
    return np.asarray(np.abs(excess).mean((1, 2)))


def train(patches: Mapping[str, Sequence[Array]], name: str, components: int = 10, seed: int = 0) -> Model:
    """Fit the mixture to the `high` patches, each (4, 11, 51) features. Other classes only anchor the scale."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    good = np.array(patches.get("high", ()), np.float32)
    if not 1 <= components <= 64:
        raise IrisError(f"A quality model takes 1 to 64 components, not {components}.")
    if len(good) < FEWEST_PATCHES:
        raise IrisError(f"Training needs at least {FEWEST_PATCHES} high-texture patches, and there are {len(good)}.")
    if np.median(good[:, 2]) < LEAST_VARIANCE:
        raise IrisError("The high-texture patches are flat; label patches where the iris shows a pattern.")
    mixture = GaussianMixture(components, covariance_type="full", tol=1e-2, reg_covar=1e-2, random_state=seed)
    observations = good.transpose(0, 2, 3, 1).reshape(-1, len(FEATURES)).astype(float)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.fit(observations)
    arrays = {
        "weights": mixture.weights_,
        "means": mixture.means_,
        "covariances": mixture.covariances_,
        "mean_log_likelihood": np.array(mixture.score(observations)),
    }
    info: dict[str, Any] = {"components": components, "seed": seed, "patches": {k: len(v) for k, v in patches.items()}}
    return Model("quality", name, arrays | _scale(Model("quality", name, arrays), patches), info)


def _scale(model: Model, patches: Mapping[str, Sequence[Array]]) -> dict[str, Array]:
    """Knots that send each class's median distance to its Q in Table 4.1; eq. 4.5 alone gives far lower values."""
    distances = [0.0]
    for label in CLASSES:
        if len(patches.get(label, ())) >= FEWEST_PATCHES:
            distance = float(np.median(patch_distance(model, np.array(patches[label], np.float32))))
        else:
            distance = distances[1] + USUAL_EXCESS[label]
        distances.append(max(distance, distances[-1] + 0.3))
    return {
        "scale_distance": np.array([*distances, 10 * distances[-1]]),
        "scale_quality": np.array([1, *CLASSES.values(), 0]),
    }
