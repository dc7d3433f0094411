"""Judging a quality model on patches that it did not train on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.models import Model
from irisstudio.core.texture import gmm
from irisstudio.core.texture.classifier import CLASSES, CLEAR
from irisstudio.workflows.datasets.dataset import eye_key
from irisstudio.workflows.datasets.trained_on import places_trained_on
from irisstudio.workflows.training.patches import Cutout, patch_quality
from irisstudio.workflows.training.quality.fitting import fit_classifier

FOLDS = 3
DISPUTED_GAP = 0.2  # in Q, from the thesis's mean for the patch's class
CURVE_SHARES = (0, 1 / 8, 1 / 4, 1 / 2, 1)
MOST_IN_CURVE = 600  # patches
LEVEL_GAIN = 0.005  # in AUC; a curve that gains less from doubling the patches has levelled off


@dataclass(frozen=True)
class ClassQuality:
    """One row of the thesis's Table 4.1."""

    count: int
    mean: float
    spread: float
    """The standard deviation."""


@dataclass(frozen=True)
class LearningCurve:
    """How well classifiers that were trained on more and more patches tell held-out clear ones from spoiled ones."""

    patches: list[int]
    auc: list[float]

    @property
    def is_level(self) -> bool:
        return self.auc[-1] - self.auc[-2] < LEVEL_GAIN


def spans_folds(cutouts: Sequence[Cutout]) -> bool:
    """Whether the patches lie on enough eyes for each fold to have its own."""
    return len({eye_key(each.image) for each in cutouts}) >= FOLDS


def folds_of(cutouts: Sequence[Cutout]) -> Array:
    """Each patch's fold. An eye stays within one, unless there are fewer eyes than folds."""
    by_eye = spans_folds(cutouts)
    groups = [eye_key(each.image) if by_eye else each.patch.key for each in cutouts]
    turns = {group: turn for turn, group in enumerate(dict.fromkeys(groups))}
    return np.array([turns[group] % FOLDS for group in groups], int)


def cross_validated(cutouts: Sequence[Cutout], start: Model | None = None, share: float = 1.0) -> Array:
    """Each patch's Q by a classifier that was fitted to a `share` of the patches in the other folds."""
    folds = folds_of(cutouts)
    shuffled = np.random.default_rng(0).permutation(len(cutouts))
    qualities = np.zeros(len(cutouts))
    for fold in range(FOLDS):
        others = shuffled[folds[shuffled] != fold].tolist()
        learned = [cutouts[index] for index in others[: round(share * len(others))]]
        tested = list(compress(cutouts, folds == fold))
        qualities[folds == fold] = patch_quality(fit_classifier(learned, start), tested)
    return qualities


def learning_curve(cutouts: Sequence[Cutout]) -> LearningCurve | None:
    """None until there are enough clear and spoiled patches to say anything."""
    cutouts = cutouts[:: len(cutouts) // MOST_IN_CURVE + 1]
    clear = int(is_clear(cutouts).sum())
    if min(clear, len(cutouts) - clear) < gmm.FEWEST_PATCHES or not spans_folds(cutouts):
        return None
    trained_on = len(cutouts) * (FOLDS - 1) / FOLDS
    aucs = [separation(cutouts, cross_validated(cutouts, share=share)) or 0.0 for share in CURVE_SHARES]
    return LearningCurve([round(share * trained_on) for share in CURVE_SHARES], aucs)


@lru_cache(maxsize=4)
def _held_out(model: Model) -> dict[tuple[float, ...], float]:
    places = places_trained_on(model)
    if not places:
        return {}
    (qualities,) = model.checked(held_out=(len(places),))
    return dict(zip(places, qualities.tolist(), strict=True))


def unseen_quality(model: Model, cutouts: Sequence[Cutout]) -> Array:
    """Each patch's Q. For one that the model trained on, it is that of the model trained again without its fold."""
    held_out = _held_out(model)
    direct = patch_quality(model, cutouts)
    return np.array([held_out.get((each.patch.x, each.patch.y), q) for each, q in zip(cutouts, direct, strict=True)])


def is_clear(cutouts: Sequence[Cutout]) -> Array:
    return np.array([each.patch.label in CLEAR for each in cutouts], bool)


def quality_by_class(cutouts: Sequence[Cutout], qualities: Array) -> dict[str, ClassQuality]:
    labels = np.array([each.patch.label for each in cutouts], str)
    by_class = {}
    for label in CLASSES:
        values = qualities[labels == label]
        if len(values):
            by_class[label] = ClassQuality(len(values), float(values.mean()), float(values.std()))
    return by_class


def separation(cutouts: Sequence[Cutout], qualities: Array) -> float | None:
    """The chance that a clear patch has a higher Q than a spoiled one (AUC), which no choice of scale changes."""
    clear = is_clear(cutouts)
    return area_under_roc(qualities[clear], qualities[~clear])


def area_under_roc(clear: Array, spoiled: Array) -> float | None:
    if not len(clear) or not len(spoiled):
        return None
    spoiled = np.sort(spoiled)
    beaten = np.searchsorted(spoiled, clear, "left") + np.searchsorted(spoiled, clear, "right")
    return float(beaten.mean() / 2 / len(spoiled))


def disagreements(cutouts: Sequence[Cutout], qualities: Array) -> list[int]:
    """Indices of the patches on the wrong side of their class's Q, worst first: clear ones low, spoiled ones high."""
    usual = np.array([gmm.USUAL_QUALITY[each.patch.label] for each in cutouts])
    gaps = np.where(is_clear(cutouts), usual - qualities, qualities - usual)
    return [k for k in np.argsort(-gaps, kind="stable").tolist() if gaps[k] > DISPUTED_GAP]
