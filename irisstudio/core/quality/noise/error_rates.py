"""The noise classifier's errors beside those of simpler rules (Proença and Alexandre, Table 1)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.normalize import COLUMNS, ROWS
from irisstudio.core.quality.noise.classifier import log_odds
from irisstudio.core.quality.noise.features import FEATURES

NETWORK = "network"
POSITION = "position alone"
CELL_ROWS = 4
CELL_COLUMNS = 8


@dataclass(frozen=True, eq=False)
class Pixels:
    """Strip pixels drawn at random, so that noise is as common among them as it is on strips."""

    features: Array
    """(8, n)."""
    is_noise: Array


def error_rates(marked: Array, is_noise: Array) -> dict[str, float]:
    """The percentages of wrong pixels among all, of clean pixels marked as noise, and of noisy pixels missed."""
    wrong = marked != is_noise
    parts = {"error": wrong, "false_positives": wrong[~is_noise], "false_negatives": wrong[is_noise]}
    return {f"{name}_percent": 100 * float(part.sum() / max(part.size, 1)) for name, part in parts.items()}


def error_table(network: Mapping[str, Array], train: Pixels, test: Pixels) -> dict[str, dict[str, float]]:
    """The error rates of the network and of simpler rules. Each rule is fitted on `train`, and judged on `test`."""
    marked = {NETWORK: log_odds(network, test.features) > 0, POSITION: _by_position(train, test)}
    for k, name in list(enumerate(FEATURES))[2:]:
        marked[name] = _by_threshold(train.features[k], train.is_noise, test.features[k])
    return {name: error_rates(each, test.is_noise) for name, each in marked.items()}


def _by_position(train: Pixels, test: Pixels) -> Array:
    """Noise wherever most of the training pixels in that cell of the strip were."""
    known, asked = (
        (each.features[0] // CELL_ROWS * COLUMNS + each.features[1] // CELL_COLUMNS).astype(int)
        for each in (train, test)
    )
    return np.asarray(np.bincount(known, 2.0 * train.is_noise - 1, ROWS * COLUMNS)[asked] > 0)


def _by_threshold(known: Array, is_noise: Array, asked: Array) -> Array:
    """Noise above the best threshold, or below it if that does better."""
    cuts = np.quantile(known, np.linspace(0, 1, 201))
    gain_below = np.bincount(np.searchsorted(cuts, known), 2.0 * is_noise - 1, len(cuts)).cumsum()
    gain_above = gain_below[-1] - gain_below
    if gain_above.max() >= gain_below.max():
        return np.asarray(asked > cuts[gain_above.argmax()])
    return np.asarray(asked <= cuts[gain_below.argmax()])
