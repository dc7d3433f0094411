"""A quality model as it would be if it had not been trained on a given eye."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.models import Model, shipped
from irisstudio.core.texture import gmm
from irisstudio.core.texture.classifier import has_classifier
from irisstudio.core.texture.learning import learned_from_masks
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.workflows.datasets.dataset import Dataset, eye_key
from irisstudio.workflows.datasets.trained_on import places_trained_on, training_eyes
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.patches import Cutout, patch_quality
from irisstudio.workflows.training.quality.fitting import KIND, fit_classifier, fit_mixture, mixture_of

FOLDS = 5
FOLD_PIXELS = 20_000


class CrossValidated:
    """The model's training eyes are parted into folds, and it is trained again without each of them."""

    def __init__(self, model: Model, dataset: Dataset, cutouts: Sequence[Cutout], job: Job) -> None:
        self.model = model
        seen = set() if model is shipped(KIND) else training_eyes(dataset, model)
        places = set() if learned_from_masks(model) else set(places_trained_on(model))
        trained_on = [each for each in cutouts if (each.patch.x, each.patch.y) in places]
        self.untestable = set() if trained_on else seen
        """The eyes that it learned from other patches or from masks, which cannot be taken out of it again."""
        with_patches = [eye_key(each.image) for each in trained_on]
        eyes = list(dict.fromkeys(with_patches + sorted(seen - self.untestable)))
        folds = [set(eyes[start::FOLDS]) for start in range(min(FOLDS, len(eyes)))]

        def without(fold: set[str]) -> Model:
            return _trained_again(model, [each for each in trained_on if eye_key(each.image) not in fold])

        again = job.map("Training without some eyes", without, folds)
        self._by_eye = {eye: each for fold, each in zip(folds, again, strict=True) for eye in fold}

    def model_of(self, image: ImageRef) -> Model:
        """A model that never saw this image's eye."""
        return self._by_eye.get(eye_key(image), self.model)

    def patch_quality(self, cutouts: Sequence[Cutout]) -> Array:
        models = [self.model_of(each.image) for each in cutouts]
        qualities = np.zeros(len(cutouts))
        for model in set(models):
            own = [k for k, each in enumerate(models) if each is model]
            qualities[own] = patch_quality(model, [cutouts[k] for k in own])
        return qualities


def _trained_again(model: Model, cutouts: Sequence[Cutout]) -> Model:
    """The model fitted to these patches only. If too few are of high texture, it gets the shipped mixture."""
    if model.info.get("keep_mixture"):
        mixture = mixture_of(model)
    elif sum(each.patch.label == "high" for each in cutouts) < gmm.FEWEST_PATCHES:
        mixture = mixture_of(shipped(KIND))
    else:
        mixture = fit_mixture(cutouts, len(mixture_of(model)["weights"]), 0, FOLD_PIXELS)
    classifier = vars(fit_classifier(cutouts)) if has_classifier(model) else {}
    return replace(model, arrays={**model.arrays, **mixture, **classifier})
