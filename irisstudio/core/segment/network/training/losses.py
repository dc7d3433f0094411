"""The segmenter's losses, and training either of its networks."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch.nn import functional

from irisstudio.core.arrays import Array
from irisstudio.core.segment.network.training.architecture import locator, outliner
from irisstudio.core.segment.network.training.examples import Example, locator_sample, outliner_sample
from irisstudio.core.segment.network.views import LOCATOR_SIZE, OUTLINER_SIZE
from irisstudio.core.trainable import Tensors, Trainable, fit

BATCH = 16


def _locator_loss(output: Tensors, target: Tensors) -> torch.Tensor:
    maps, wanted = output["maps"], target["maps"]
    score = wanted[:, :1]
    # Small irises cover few cells; weigh each image alike.
    share = score**2 / (score**2).sum((2, 3), keepdim=True).clamp(min=0.2)
    missed = functional.binary_cross_entropy_with_logits(maps[:, :1], score, 1 + 30 * share)
    placed = (functional.smooth_l1_loss(maps[:, 1:], wanted[:, 1:], reduction="none", beta=0.05) * share).sum()
    return 15 * missed + placed / len(maps)


def _outliner_loss(output: Tensors, target: Tensors) -> torch.Tensor:
    shapes = functional.binary_cross_entropy_with_logits(output["maps"], target["maps"], target["weights"])
    wanted, weights = (functional.pixel_unshuffle(target[name], 2) for name in ("detail", "detail_weights"))
    detail = functional.binary_cross_entropy_with_logits(output["detail"].float(), wanted, weights * (1 + wanted))
    return 10 * shapes + 4 * detail


_PARTS = {
    "locator": (locator, LOCATOR_SIZE, locator_sample, _locator_loss),
    "outliner": (outliner, OUTLINER_SIZE, outliner_sample, _outliner_loss),
}


def train_part(
    part: str,
    groups: Sequence[Sequence[Example]],
    steps: int,
    *,
    start: Array | None = None,
    seed: int = 0,
    on_step: Callable[[float], None] = lambda loss: None,
) -> Array:
    """Train `locator` or `outliner`, drawing evenly from the groups, and return it as ONNX bytes.

    With `start`, an earlier result is fine-tuned.
    """
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    layout, size, sample, loss_of = _PARTS[part]
    peak_rate, harsh_share = (5e-3, 1.0) if start is None else (8e-4, 0.4)

    def draw() -> list[Mapping[str, Array]]:
        chosen = (groups[k] for k in rng.integers(len(groups), size=BATCH))
        return [sample(group[int(rng.integers(len(group)))], rng, rng.random() < harsh_share) for group in chosen]

    return fit(Trainable(layout, (size, size), start), draw, loss_of, steps, peak_rate, on_step)
