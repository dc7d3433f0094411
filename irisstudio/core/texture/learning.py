"""Fitting the quality classifier: its hidden layer to masks, and its output layer to labelled patches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model
from irisstudio.core.normalize import Strip, strip_in_image
from irisstudio.core.segmentation import Occlusion, Segmentation
from irisstudio.core.support.repeatable import repeatable_fit
from irisstudio.core.texture.classifier import CLASSES, Classifier, softmax
from irisstudio.core.texture.features import CONTRAST, EYELID, FEATURES, GENERAL_FEATURES, STEP
from irisstudio.core.texture.gaussians import Gaussians
from irisstudio.core.texture.minimise import minimise

HIDDEN_UNITS = 32
EPOCHS = 30
DRAWING_ODDS = (1, 1, 0.7, 3, 5)  # for each class; lashes and glints are rare, and matter most
FRINGE = 5  # strip pixels across; a mask ends inside the blur around a lash or a glint
RICH_CONTRAST = 0.3  # the contrast feature from which clear iris is high texture: about the train sets' median
COARSENED, COARSE_RADII = 0.5, (24, 50)  # the share of images that are learned from at such an iris radius, in pixels
EYELIDS_HIDDEN = 0.3  # the share of cells shown without the eyelids, so that one which the segmenter missed is seen

# So that a class with no patches is not forgotten, training also rehearses cells with the classes that the starting
# model gives them. They are drawn from a mixture of Gaussians, since a model must hold no part of anyone's eye.
GAUSSIANS = 16
CELLS_A_GAUSSIAN = 2000
REHEARSED = 1500  # cells
# Less rehearsal lets a few labels spoil what the shipped model knows, and more slows the learning of a new artefact.
REHEARSAL_WEIGHT = 20.0  # all of them count as much as this many patches
STIFFNESS = 0.02  # the pull towards the weights that training starts from
# More cells than these cost time, and did not change the AUC on other eyes.
CELLS_A_PATCH, FEWEST_CELLS, MOST_CELLS = 25, 5000, 20_000
STEPS = 60


@dataclass(frozen=True, eq=False)
class Cells:
    """Labelled places of strips."""

    features: Array
    """(features, n)."""
    classes: Array
    """(n,): indices into `CLASSES`."""
    weights: Array
    """(n,): how many patches each counts for."""

    @classmethod
    def join(cls, parts: Sequence["Cells"]) -> Self:
        return cls(
            np.concatenate([part.features for part in parts], 1),
            np.concatenate([part.classes for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.classes)

    def at_most(self, count: int) -> "Cells":
        """At most so many of the cells, drawn with a fixed seed, and weighted to count as much as all of them."""
        if len(self) <= count:
            return self
        kept = np.random.default_rng(0).choice(len(self), count, replace=False)
        return Cells(self.features[:, kept], self.classes[kept], self.weights[kept] * len(self) / count)


def on_any_sensor(grey: Array, radius: float, rng: np.random.Generator) -> Array:
    """The image or, at random, the same with the detail of a coarser sensor. `radius` is its iris's."""
    scale = rng.uniform(*COARSE_RADII) / radius
    if rng.random() > COARSENED or scale >= 1:
        return grey
    size = [max(1, round(scale * side)) for side in grey.shape[::-1]]
    return cv2.resize(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), grey.shape[::-1])


def cells_from_mask(
    observed: Array, strip: Strip, segmentation: Segmentation, count: int, rng: np.random.Generator
) -> Cells:
    """Some cells of the `observed` features, labelled by eyelids, lashes and glints, and else by their contrast."""
    classes = np.where(observed[CONTRAST] > RICH_CONTRAST, CLASSES.index("high"), CLASSES.index("low"))
    if occlusion := segmentation.occlusion:
        painted = occlusion.at(*strip_in_image(segmentation))
        classes[with_fringe(_rooted(painted == Occlusion.LASH, ~strip.iris))] = CLASSES.index("eyelash")
        classes[with_fringe(painted == Occlusion.GLINT)] = CLASSES.index("reflection")
    classes[~strip.iris[::STEP, ::STEP]] = CLASSES.index("eyelid")

    odds = np.take(DRAWING_ODDS, classes.ravel()) * strip.in_frame[::STEP, ::STEP].ravel()
    count = min(count, int(np.count_nonzero(odds)))
    drawn = rng.choice(odds.size, count, replace=False, p=odds / odds.sum()) if count else np.zeros(0, int)
    return Cells(observed.reshape(len(FEATURES), -1)[:, drawn], classes.ravel()[drawn], np.ones(count))


def _rooted(lashes: Array, eyelids: Array) -> Array:
    """The lashes that reach an eyelid or the limbus, over small gaps. What is marked elsewhere is mostly crypts."""
    roots = eyelids.copy()
    roots[-1] = True
    bridged = cv2.dilate((lashes | roots).view(np.uint8), np.ones((FRINGE, FRINGE), np.uint8))
    groups = np.asarray(cv2.connectedComponents(bridged)[1])
    return np.asarray(lashes & np.isin(groups, np.unique(groups[roots])))


def with_fringe(marked: Array) -> Array:
    """The cells in or just beside a 64 x 512 boolean map."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (FRINGE, FRINGE))
    return np.asarray(cv2.dilate(marked.view(np.uint8), disc)[::STEP, ::STEP] > 0)


def fit_network(cells: Cells, seed: int) -> dict[str, Array]:
    """The arrays of a new classifier, with the mixture that sums up the cells that it learned from."""
    from sklearn.neural_network import MLPClassifier

    if missing := [name for k, name in enumerate(CLASSES) if k not in cells.classes]:
        raise IrisError(f"Training from scratch needs masks that show every class, and none shows '{missing[0]}'.")
    observed = cells.features.copy()
    observed[EYELID, np.random.default_rng(seed).random(len(cells)) < EYELIDS_HIDDEN] = 0
    network = MLPClassifier(
        (HIDDEN_UNITS,), alpha=0.01, batch_size=512, learning_rate_init=0.005, max_iter=EPOCHS, random_state=seed
    )
    with repeatable_fit():
        network.fit(observed[: len(GENERAL_FEATURES)].T, cells.classes)
    unused = np.zeros((len(CLASSES), len(FEATURES)))
    return {
        "hidden_weights": np.column_stack([network.coefs_[0].T, network.intercepts_[0]]).astype(np.float32),
        "class_weights": np.column_stack([network.coefs_[1].T, unused, network.intercepts_[1]]).astype(np.float32),
        **_summary(replace(cells, features=observed).at_most(GAUSSIANS * CELLS_A_GAUSSIAN).features, seed),
    }


def _summary(observed: Array, seed: int) -> dict[str, Array]:
    """A mixture of Gaussians over (features, n). Each has a mean, and a matrix that shapes white noise into it."""
    count = max(1, observed.shape[1] // CELLS_A_GAUSSIAN)
    mixture = Gaussians.fit(observed, count, seed, tolerance=0.05, added_variance=1e-3)
    return {
        "rehearsal_shares": mixture.weights.astype(np.float32),
        "rehearsal_means": mixture.means.astype(np.float32),
        "rehearsal_shapes": np.linalg.cholesky(mixture.covariances).astype(np.float32),
    }


def learned_from_masks(model: Model) -> bool:
    """Whether its classifier was trained from scratch, as the shipped one was."""
    return "rehearsal_means" in model.arrays


@lru_cache(maxsize=2)
def _rehearsed(start: Model) -> Array:
    """(features, n) of made-up cells like those that a model learned from; the same ones each time."""
    size = len(FEATURES)
    shares, means, shapes = start.checked(
        rehearsal_shares=("k",), rehearsal_means=("k", size), rehearsal_shapes=("k", size, size)
    )
    if shares.min() <= 0:
        raise start.damaged()
    rng = np.random.default_rng(0)
    counts = rng.multinomial(REHEARSED, shares / shares.sum())
    drawn = [
        mean[:, None] + shape @ rng.standard_normal((size, count))
        for mean, shape, count in zip(means, shapes, counts, strict=True)
    ]
    return np.concatenate(drawn, 1, dtype=np.float32)


def adapt(start: Model, labelled: Cells) -> Classifier:
    """The classifier of `start`, with its output layer fitted to labelled cells by logistic regression."""
    before = Classifier.of(start)
    cells = labelled.at_most(min(max(round(CELLS_A_PATCH * labelled.weights.sum()), FEWEST_CELLS), MOST_CELLS))
    rehearsed = _rehearsed(start)
    inputs = before.inputs(np.hstack([cells.features, rehearsed]))
    weights = np.append(cells.weights, np.full(REHEARSED, REHEARSAL_WEIGHT / REHEARSED)).astype(np.float32)
    one_hot = np.arange(len(CLASSES))[:, None] == cells.classes
    truth = np.hstack([one_hot, before.chances(rehearsed)])
    scores = before.class_weights @ inputs

    def loss_and_slope(flat: Array) -> tuple[float, Array]:
        change = flat.reshape(before.class_weights.shape).astype(np.float32)
        chances = softmax(scores + change @ inputs)
        cross_entropy = -(truth * np.log(chances)).sum(0)
        loss = float(weights @ cross_entropy) + STIFFNESS / 2 * float(flat @ flat)
        slope = ((chances - truth) * weights) @ inputs.T + STIFFNESS * change
        return loss, slope.ravel().astype(float)

    change = minimise(loss_and_slope, np.zeros(before.class_weights.size), STEPS).reshape(before.class_weights.shape)
    return replace(before, class_weights=(before.class_weights + change).astype(np.float32))
