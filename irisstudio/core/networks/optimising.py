"""The loop that trains a network."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch

from irisstudio.core.arrays import Array
from irisstudio.core.networks.onnx_file import to_onnx
from irisstudio.core.networks.trainable import Tensors, Trainable


class _Optimiser:
    """AdamW, with Muon for the inner layers if asked: that gets further in the same number of steps."""

    def __init__(self, network: Trainable, muon: bool) -> None:
        layers: dict[str, Any] = {name: conv for name, conv in network.convs.items() if conv.groups == 1}
        inner = [conv.weight for name, conv in layers.items() if name != "stem" and "head" not in name]
        self._kernels = inner if muon else []
        self._matrices = [_as_matrix(each.data) for each in self._kernels]  # they share the kernels' memory
        others = [each for each in network.parameters() if not any(each is kernel for kernel in self._kernels)]
        self._parts: list[Any] = [torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.02, fused=True)]
        # Beside Muon, AdamW has the heads, gains and biases, which are much larger than a kernel's weights.
        self._factors = [4, 1] if muon else [1]
        if muon:
            self._parts.append(
                torch.optim.Muon(self._matrices, weight_decay=0.02, ns_steps=4, adjust_lr_fn="match_rms_adamw")
            )

    def step(self, rate: float) -> None:
        for kernel, matrix in zip(self._kernels, self._matrices, strict=True):
            matrix.grad = _as_matrix(kernel.grad)
        for part, factor in zip(self._parts, self._factors, strict=True):
            part.param_groups[0]["lr"] = rate * factor
            part.step()


def _as_matrix(kernel: torch.Tensor) -> torch.Tensor:
    """A row for each output channel, as a view of a kernel that is stored with its channels last."""
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def fit(
    network: Trainable,
    draw: Callable[[], list[Mapping[str, Array]]],
    loss_of: Callable[[Tensors, Tensors], torch.Tensor],
    steps: int,
    peak_rate: float,
    on_step: Callable[[float], None],
    muon: bool = False,
) -> Array:
    """Train on batches from `draw`, whose samples hold the input as `image`, and return the network as ONNX bytes."""
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = _Optimiser(network, muon)
    half_precision = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    for step in range(steps):
        samples = draw()
        batch = {
            name: torch.from_numpy(np.stack([each[name] for each in samples], dtype=np.float32)) for name in samples[0]
        }
        with torch.autocast("cpu", torch.bfloat16, enabled=half_precision):
            output = network(batch["image"].contiguous(memory_format=torch.channels_last))
        loss = loss_of(output, batch)
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        warming_up = (step + 1) / (0.03 * steps + 1)
        cooling_down = 0.5 + 0.5 * math.cos(math.pi * step / steps)
        optimiser.step(peak_rate * min(warming_up, cooling_down))
        on_step(loss.item())
    return to_onnx(network)
