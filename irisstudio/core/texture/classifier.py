"""The default local quality: a small network gives each place of a strip a chance of being each class.

Its hidden layer is learned once, from the masks of many sensors. Labelled patches refit the output layer alone.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array, sigmoid
from irisstudio.core.models import Model
from irisstudio.core.texture.features import FEATURES, GENERAL_FEATURES, smoothed, to_pixels

CLASSES = ("high", "low", "eyelid", "eyelash", "reflection")
CLEAR = CLASSES[:2]
"""The classes that are iris. The others spoil it."""

# Q is a gentle function of the odds, so that it still ranks the places that are all very likely clear.
SOFTNESS = 2.0
LOW_TEXTURE, HIGH_TEXTURE = 0.55, 0.9  # Q of iris that is surely clear
SURENESS = 4
OCCLUSION_AREA, TEXTURE_AREA = (2, 3), (5, 13)  # rows and columns of cells
WORST_SHARE = 0.25  # of a patch, which gives its Q; one glint spoils a patch, though most of it is clear


@dataclass(frozen=True, eq=False)
class Classifier:
    hidden_weights: Array
    """(hidden units, general features + 1); the last column is the bias."""
    class_weights: Array
    """(classes, inputs), over what `inputs` gives."""

    @classmethod
    def of(cls, model: Model) -> Self:
        """The classifier in a quality model; raises `IrisError` if it is damaged."""
        hidden, output = model.checked(
            hidden_weights=("hidden", len(GENERAL_FEATURES) + 1), class_weights=(len(CLASSES), "inputs")
        )
        if output.shape[1] != len(hidden) + len(FEATURES) + 1:
            raise model.damaged()
        return cls(hidden.astype(np.float32), output.astype(np.float32))

    def inputs(self, observed: Array) -> Array:
        """(inputs, n) for the output layer, from (features, ...): the hidden units, the features and a constant."""
        flat = observed.reshape(len(FEATURES), -1)
        units = len(self.hidden_weights)
        inputs = np.empty((units + len(FEATURES) + 1, flat.shape[1]), np.float32)
        inputs[units:-1] = flat
        inputs[-1] = 1
        general = inputs[units : units + len(GENERAL_FEATURES)]
        np.maximum(self.hidden_weights[:, :-1] @ general + self.hidden_weights[:, -1:], 0, out=inputs[:units])
        return inputs

    def chances(self, observed: Array) -> Array:
        """(classes, ...) probabilities for (features, ...)."""
        return softmax(self.class_weights @ self.inputs(observed)).reshape(len(CLASSES), *observed.shape[1:])


def has_classifier(model: Model) -> bool:
    """Whether a quality model has a classifier. One trained with 0.1.0 holds only the thesis's mixture."""
    return "class_weights" in model.arrays


@lru_cache(maxsize=16)
def classifier_of(model: Model) -> Classifier:
    return Classifier.of(model)


def softmax(scores: Array) -> Array:
    """Over the first axis. No chance is exactly 0, so its logarithm exists."""
    raised = np.exp(np.maximum(scores - scores.max(0), -30))
    return np.asarray(raised / raised.sum(0))


def log_odds_of_clear(chances: Array) -> Array:
    clear, spoiled = np.split(chances, [len(CLEAR)])
    return np.asarray(np.log(clear.sum(0) / spoiled.sum(0)))


def _clearness(chances: Array) -> Array:
    return sigmoid(log_odds_of_clear(chances) / SOFTNESS)


def _high_share(chances: Array) -> Array:
    high, low = chances[: len(CLEAR)]
    return np.asarray(high / (high + low))


def _texture_factor(high_share: Array, clearness: Array) -> Array:
    """Faint lashes look like rich texture, so texture earns more only where all around it is surely clear."""
    return np.asarray(LOW_TEXTURE + (HIGH_TEXTURE - LOW_TEXTURE) * high_share * clearness**SURENESS)


def quality_values(chances: Array) -> Array:
    """64 x 512 of Q from a strip's (classes, 32, 256) chances. Texture is judged over a wider area than occlusion."""
    clearness = _clearness(chances)
    texture = _texture_factor(smoothed(_high_share(chances), TEXTURE_AREA), smoothed(clearness, TEXTURE_AREA))
    return to_pixels(smoothed(clearness, OCCLUSION_AREA) * texture)


def patch_values(chances: Array) -> Array:
    """Each patch's Q from (classes, patches, cells) chances."""
    clearness = _clearness(chances)
    worst = np.sort(clearness)[:, : round(WORST_SHARE * chances.shape[-1])]
    return np.asarray(worst.mean(1) * _texture_factor(_high_share(chances).mean(1), clearness.mean(1)))


def patch_classes(chances: Array) -> list[str]:
    """Each patch's likeliest class. One that is spoiled in part is spoiled."""
    clear, spoiled = np.split(chances.mean(2), [len(CLEAR)])
    is_spoiled = spoiled.sum(0) > WORST_SHARE
    likeliest = np.where(is_spoiled, len(CLEAR) + spoiled.argmax(0), clear.argmax(0))
    return [CLASSES[k] for k in likeliest]
