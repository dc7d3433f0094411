"""The training loop, for a new network and for fine-tuning one."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch.nn import functional

from irisstudio.core.arrays import Array
from irisstudio.core.segment.learning.architecture import Trainable
from irisstudio.core.segment.learning.examples import Example, locator_sample, outliner_sample

BATCH = 16
Tensors = dict[str, torch.Tensor]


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
    draw, loss_of = (locator_sample, _locator_loss) if part == "locator" else (outliner_sample, _outliner_loss)
    network = Trainable(part, start).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    peak = 5e-3 if start is None else 3e-4
    optimiser = torch.optim.AdamW(network.parameters(), peak, betas=(0.9, 0.99), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.03 * steps + 1), 0.5 + 0.5 * math.cos(math.pi * step / steps))
    )
    half_precision = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    for _ in range(steps):
        chosen = (groups[k] for k in rng.integers(len(groups), size=BATCH))
        samples = [draw(group[int(rng.integers(len(group)))], rng) for group in chosen]
        batch = {
            name: torch.from_numpy(np.stack([each[name] for each in samples], dtype=np.float32)) for name in samples[0]
        }
        with torch.autocast("cpu", torch.bfloat16, enabled=half_precision):
            output = network(batch["image"].contiguous(memory_format=torch.channels_last))
        loss = loss_of(output, batch)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        on_step(loss.item())
    exported: Array = network.to_onnx()
    return exported
