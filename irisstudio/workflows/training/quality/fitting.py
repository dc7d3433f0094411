"""Fitting the two parts of a quality model, the classifier and the thesis's mixture, to patches that are cut out."""

from collections.abc import Sequence

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.models import Model, shipped
from irisstudio.core.texture import gmm
from irisstudio.core.texture.classifier import CLASSES, CLEAR, Classifier, classifier_of
from irisstudio.core.texture.learning import Cells, adapt
from irisstudio.workflows.training.patches import Cutout

KIND = "quality"
LEAST_MASKED = 0.1  # of a spoiled patch, for its mask to say where in it the lashes, the glint or the eyelid are


def fit_classifier(cutouts: Sequence[Cutout], start: Model | None = None) -> Classifier:
    """The shipped classifier, or that of `start`, fitted to these patches."""
    start = start or shipped(KIND)
    if not cutouts:
        return classifier_of(start)
    return adapt(start, Cells.join([_cells_of(each) for each in cutouts]))


def _cells_of(cutout: Cutout) -> Cells:
    """A patch's cells with their labels.

    A patch with one lash in it is mostly iris. Only where the mask knows nothing does the label hold all over.
    """
    label = cutout.patch.label
    masked = cutout.masked
    is_located = label not in CLEAR and masked.mean() >= LEAST_MASKED
    observed = cutout.cells[:, masked] if is_located else cutout.cells
    count = observed.shape[1]
    return Cells(observed, np.full(count, CLASSES.index(label)), np.full(count, 1 / count))


def fit_mixture(cutouts: Sequence[Cutout], components: int, seed: int, pixels: int) -> dict[str, Array]:
    """The arrays of the thesis's model, from at most so many pixels of the high-texture patches."""
    by_class = {label: [each.features for each in cutouts if each.patch.label == label] for label in CLASSES}
    return mixture_of(gmm.train(by_class, KIND, components, seed, pixels))


def mixture_of(model: Model) -> dict[str, Array]:
    if not model.arrays.keys() >= set(gmm.ARRAYS):
        raise model.damaged()
    return {key: model.arrays[key] for key in gmm.ARRAYS}
