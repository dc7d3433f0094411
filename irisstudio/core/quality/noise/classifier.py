"""Proença and Alexandre's classifier of noisy strip pixels: eight features into a network with one hidden layer."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from irisstudio.core.arrays import Array, Shape, sigmoid
from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model
from irisstudio.core.normalize import COLUMNS, ROWS, Strip, to_strip
from irisstudio.core.quality.noise.features import FEATURES, features
from irisstudio.core.segmentation import Occlusion, Raster, Segmentation
from irisstudio.core.support.repeatable import repeatable_fit

HIDDEN_UNITS = 5
STOPPING_ERROR = 0.03
MOST_HIDDEN_UNITS = 128
ROUNDS = 8
STEPS_A_ROUND = 100
SHAPES: dict[str, tuple[int | str, ...]] = {
    "hidden_weights": ("hidden", len(FEATURES)),
    "hidden_bias": ("hidden",),
    "output_weights": (2, "hidden"),
    "output_bias": (2,),
    "prior": (),
}


def log_odds(network: Mapping[str, Array], observed: Array) -> Array:
    """The log odds that each of (features, n) observations is noise, from the gap between the two outputs."""
    hidden = np.tanh(network["hidden_weights"] @ observed + network["hidden_bias"][:, None])
    clean, noisy = network["output_weights"] @ hidden + network["output_bias"][:, None]
    return np.asarray((noisy - clean) / 2 + network["prior"])


def check(model: Model) -> None:
    model.checked(**SHAPES)


def noise_map(strip: Strip, model: Model) -> Array:
    """64 x 512: the probability that each pixel is noise, from the grey levels alone; 1 outside the image."""
    check(model)
    odds = log_odds(model.arrays, features(strip.pixels).reshape(len(FEATURES), -1)).reshape(ROWS, COLUMNS)
    return np.where(strip.in_frame, sigmoid(odds), 1).astype(np.float32)


def with_noise(segmentation: Segmentation, noisy: Array, shape: Shape) -> Segmentation:
    """The segmentation with a strip's noisy pixels added to its occlusion. What is already painted stays.

    The classifier does not name the kind of noise, so it is marked as lashes: out of the usable mask, but still iris.
    """
    box = segmentation.box(shape)
    left, top, width, height = box
    if not width or not height:
        return segmentation
    rows, columns = to_strip(segmentation, left + np.arange(width), top + np.arange(height)[:, None])
    rows = np.rint(rows).astype(int).clip(0, ROWS - 1)
    columns = np.rint(columns).astype(int) % COLUMNS
    found = noisy[rows, columns] & segmentation.mask_in(box, "usable")
    occlusion = segmentation.occlusion.full(shape) if segmentation.occlusion else np.zeros(shape, np.uint8)
    occlusion[top : top + height, left : left + width][found] = Occlusion.LASH
    return replace(segmentation, occlusion=Raster.of(occlusion))


def check_training(hidden: int, stopping_error: float) -> None:
    if not 1 <= hidden <= MOST_HIDDEN_UNITS:
        raise IrisError(f"A noise model takes 1 to {MOST_HIDDEN_UNITS} hidden units, not {hidden}.")
    if not 0 <= stopping_error < 0.5:
        raise IrisError(f"The stopping error is a fraction from 0 to under 0.5, not {stopping_error:g}.")


def fit_noise_network(
    noisy: Array,
    clean: Array,
    noise_share: float,
    hidden: int = HIDDEN_UNITS,
    stopping_error: float = STOPPING_ERROR,
    seed: int = 0,
    on_round: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Array]:
    """Train on two (features, n) samples until at most `stopping_error` of them are misclassified.

    The samples are balanced and strips are not, so the output is shifted to the `noise_share` of real pixels.
    """
    from sklearn.neural_network import MLPClassifier

    observed = np.concatenate([noisy, clean], 1).T
    is_noise = np.arange(len(observed)) < noisy.shape[1]
    centre = observed.mean(0)
    spread = observed.std(0) + 1e-6
    inputs = (observed - centre) / spread
    net = MLPClassifier((hidden,), "tanh", solver="lbfgs", max_iter=STEPS_A_ROUND, warm_start=True, random_state=seed)
    for done in range(ROUNDS):
        on_round(done, ROUNDS)
        with repeatable_fit():
            net.fit(inputs, np.column_stack([~is_noise, is_noise]))
        error = np.mean(net.predict_proba(inputs).argmax(1) != is_noise)
        if error <= stopping_error:
            break
    weights = net.coefs_[0].T / spread
    arrays = {
        "hidden_weights": weights,
        "hidden_bias": net.intercepts_[0] - weights @ centre,
        "output_weights": net.coefs_[1].T,
        "output_bias": net.intercepts_[1],
        "prior": np.log(noise_share / (1 - noise_share) * clean.shape[1] / noisy.shape[1]),
        "training_error": error,
    }
    return {key: np.asarray(value, np.float32) for key, value in arrays.items()}
