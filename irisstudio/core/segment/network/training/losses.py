"""The segmenter's losses, and training either of its networks."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch.nn import functional

from irisstudio.core.arrays import Array
from irisstudio.core.networks.optimising import fit
from irisstudio.core.networks.trainable import Tensors, Trainable
from irisstudio.core.segment.network.training.architecture import locator
from irisstudio.core.segment.network.training.clicks import ATTENTION, with_click
from irisstudio.core.segment.network.training.examples import Example
from irisstudio.core.segment.network.training.samples import Sample, locator_sample, outliner_sample
from irisstudio.core.segment.network.views import (
    IS_EYE,
    LOG_ERROR,
    PUPIL,
    STRIDE,
    VISIBLE,
)

BATCH = 16
HARSH_SHARE = 0.55  # of the views, in a training that is to take any sensor
CLICKED = 4  # views of each batch that come from the batch before, with one more click
MAP_WEIGHTS = torch.tensor([1.2, 0.8, 1.6])[:, None, None]
LEAST_ERROR = 0.01


def _locator_loss(output: Tensors, target: Tensors) -> torch.Tensor:
    maps, wanted = output["maps"], target["maps"]
    score = wanted[:, :1]
    # Small irises cover few cells; weigh each image alike.
    share = score**2 / (score**2).sum((2, 3), keepdim=True).clamp(min=0.2)
    missed = functional.binary_cross_entropy_with_logits(maps[:, :1], score, 1 + 30 * share)
    misplaced = functional.smooth_l1_loss(maps[:, 1:], wanted[:, 1:], reduction="none", beta=0.05) * share
    roll_share = functional.avg_pool2d(share, 4, divisor_override=1)
    misturned = -output["rolls"].float().log_softmax(1) * target["rolls"][..., None, None] * roll_share
    # One false peak is enough to find an eye where there is none, and the mean over the cells hardly feels it.
    false_peaks = functional.softplus(maps[:, :1].masked_fill(score > 0.01, -20).amax((2, 3)))
    return 15 * missed + 0.6 * false_peaks.mean() + (misplaced.sum() + 0.25 * misturned.sum()) / len(maps)


def _errors(logits: torch.Tensor, target: Tensors) -> torch.Tensor:
    """For each view, about one less the IoU of its ring, as far as its label knows."""
    known = (target["weights"] > 0.9).float()
    found = torch.sigmoid(logits.detach())
    wrong = (found - target["maps"]).abs() * known
    visible = target["maps"][:, VISIBLE]
    missed = wrong[:, VISIBLE] + wrong[:, PUPIL] * visible
    union = torch.maximum(found[:, VISIBLE], visible) * (1 - target["maps"][:, PUPIL]) * known[:, VISIBLE]
    return (missed.sum((1, 2)) / (union.sum((1, 2)) + 1)).clamp(LEAST_ERROR, 1)


def _outliner_loss(output: Tensors, target: Tensors) -> torch.Tensor:
    halo = target["image"][:, 3:, STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    weights = target["weights"] * MAP_WEIGHTS * (1 + ATTENTION * halo)
    shapes = functional.binary_cross_entropy_with_logits(output["maps"], target["maps"], weights)

    some = slice(-len(output["detail"]), None)
    wanted, weights = (functional.pixel_unshuffle(target[name][some], 2) for name in ("detail", "detail_weights"))
    detail = functional.binary_cross_entropy_with_logits(output["detail"].float(), wanted, weights * (1 + wanted))

    verdicts = output["verdicts"].float().mean((2, 3))
    judged = functional.binary_cross_entropy_with_logits(
        verdicts[:, :LOG_ERROR], target["verdicts"], target["verdict_weights"]
    )
    errors = _errors(output["maps"], target).log()
    foreseen = functional.smooth_l1_loss(verdicts[:, LOG_ERROR], errors, reduction="none", beta=0.3)
    return 10 * shapes + 4 * detail + 0.25 * judged + 0.04 * (foreseen * target["verdicts"][:, IS_EYE]).mean()


class _Annotator:
    """Shows the outliner its worse views again, each with a click where it went most wrong."""

    def __init__(self, draw: Callable[[int], list[Sample]], rng: np.random.Generator) -> None:
        self._draw = draw
        self._rng = rng
        self._batch: list[Sample] = []
        self._clicked: list[Sample] = []

    def draw(self) -> list[Mapping[str, Array]]:
        self._batch = self._clicked + self._draw(BATCH - len(self._clicked))
        return list(self._batch)

    def loss(self, output: Tensors, target: Tensors) -> torch.Tensor:
        errors = (_errors(output["maps"], target) * target["verdicts"][:, IS_EYE]).numpy().astype(float)
        chances = errors.clip(1e-6, 0.2)
        chosen = self._rng.choice(BATCH, CLICKED, replace=False, p=chances / chances.sum())
        logits = output["maps"].detach().numpy()
        self._clicked = [with_click(self._batch[k], logits[k], self._rng) for k in chosen]
        return _outliner_loss(output, target)


def train_part(
    network: Trainable,
    groups: Sequence[Sequence[Example]],
    steps: int,
    *,
    peak_rate: float,
    harsh_share: float,
    seed: int = 0,
    on_step: Callable[[float], None] = lambda loss: None,
) -> Array:
    """Train the locator or the outliner, drawing evenly from the groups, and return it as ONNX bytes."""
    is_locator = network.layout is locator
    rng = np.random.default_rng(seed)
    sample = locator_sample if is_locator else outliner_sample

    def draw(count: int) -> list[Sample]:
        chosen = (groups[k] for k in rng.integers(len(groups), size=count))
        return [sample(group[int(rng.integers(len(group)))], rng, rng.random() < harsh_share) for group in chosen]

    if is_locator:
        return fit(network, lambda: list(draw(BATCH)), _locator_loss, steps, peak_rate, on_step, muon=True)
    annotator = _Annotator(draw, rng)
    return fit(network, annotator.draw, annotator.loss, steps, peak_rate, on_step, muon=True)
