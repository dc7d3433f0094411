"""Training the quality model on a dataset's patches, and judging it on patches that it did not train on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.models import Model
from irisstudio.core.quality import gmm
from irisstudio.core.quality.patches import TITLES
from irisstudio.workflows.dataset import Dataset, eye_key
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.patches import Cutout, read_patches, suggest_patches

CLEAR = ("high", "low")
FOLDS = 3
FOLD_PIXELS = 10_000


@dataclass(frozen=True)
class ClassQuality:
    """One row of the thesis's Table 4.1."""

    count: int
    mean: float
    spread: float
    """The standard deviation."""


def train_quality(
    dataset: Dataset,
    name: str = "quality",
    *,
    components: int = 10,
    seed: int = 0,
    count: int = 50,
    job: Job | None = None,
) -> Model:
    """Train on a project's labelled patches; a folder or a list has none, so `count` of each class are suggested."""
    job, project = job or Job(), dataset.project
    cutouts = read_patches(dataset, project.patches(), job) if project else suggest_patches(dataset, count, seed, job)
    patches = _by_class(cutouts)
    gmm.check_training(patches["high"], components, seed)
    job.report("Fitting the mixture", 0, FOLDS + 1)
    model = gmm.train(patches, name, components, seed)
    held_out = np.zeros(len(cutouts))
    folds = _folds(cutouts)
    for fold in range(FOLDS):
        job.report("Fitting the mixture", fold + 1, FOLDS + 1)
        others = _by_class(cutouts[k] for k in np.flatnonzero(folds != fold))
        without = gmm.train(others, name, components, seed, FOLD_PIXELS)
        held_out[folds == fold] = gmm.patch_quality(
            without, [cutouts[k].features for k in np.flatnonzero(folds == fold)]
        )
    arrays = {"trained_at": np.array([(each.patch.x, each.patch.y) for each in cutouts]), "held_out": held_out}
    table = {label: vars(row) for label, row in quality_by_class(cutouts, held_out).items()}
    info = {
        "labels": "project" if project else "model-labelled",
        "held_out": table,
        "auc": separation(cutouts, held_out),
    }
    return replace(model, arrays={**model.arrays, **arrays}, info={**model.info, **info})


def _by_class(cutouts: Iterable[Cutout]) -> dict[str, list[Array]]:
    patches: dict[str, list[Array]] = {label: [] for label in TITLES}
    for each in cutouts:
        patches.setdefault(each.patch.label, []).append(each.features)
    return patches


def _folds(cutouts: Sequence[Cutout]) -> Array:
    """Each patch's fold. An eye stays within one, unless too few eyes have high-texture patches."""
    groups = [eye_key(each.image) for each in cutouts]
    good = [k for k, each in enumerate(cutouts) if each.patch.label == "high"]
    if len({groups[k] for k in good}) < FOLDS:
        groups = [each.patch.key for each in cutouts]
    turns = {group: turn for turn, group in enumerate(dict.fromkeys([*(groups[k] for k in good), *groups]))}
    return np.array([turns[group] % FOLDS for group in groups])


def unseen_quality(model: Model, cutouts: Sequence[Cutout]) -> Array:
    """Each patch's Q. For one that the model trained on, it is that of the model trained again without its fold."""
    places, held_out = (model.arrays.get(key, np.zeros(0)).tolist() for key in ("trained_at", "held_out"))
    trained_on = {tuple(place): quality for place, quality in zip(places, held_out, strict=False)}
    direct = gmm.patch_quality(model, [each.features for each in cutouts])
    return np.array([trained_on.get((each.patch.x, each.patch.y), q) for each, q in zip(cutouts, direct, strict=True)])


def quality_by_class(cutouts: Sequence[Cutout], qualities: Array) -> dict[str, ClassQuality]:
    found = {label: qualities[[k for k, each in enumerate(cutouts) if each.patch.label == label]] for label in TITLES}
    return {label: ClassQuality(len(q), float(q.mean()), float(q.std())) for label, q in found.items() if len(q)}


def separation(cutouts: Sequence[Cutout], qualities: Array) -> float | None:
    """The chance that a clear patch has a higher Q than a spoiled one (AUC), which no choice of scale changes."""
    is_clear = np.array([each.patch.label in CLEAR for each in cutouts], bool)
    clear, spoiled = qualities[is_clear], np.sort(qualities[~is_clear])
    if not len(clear) or not len(spoiled):
        return None
    beaten = np.searchsorted(spoiled, clear, "left") + np.searchsorted(spoiled, clear, "right")
    return float(beaten.mean() / 2 / len(spoiled))


def disagreements(cutouts: Sequence[Cutout], qualities: Array) -> list[int]:
    """Indices of the patches on the wrong side of their class's Q, worst first: clear ones low, spoiled ones high."""
    usual = np.array([gmm.CLASSES[each.patch.label] for each in cutouts])
    gaps = np.where([each.patch.label in CLEAR for each in cutouts], usual - qualities, qualities - usual)
    return [k for k in np.argsort(-gaps, kind="stable").tolist() if gaps[k] > 0.1]
