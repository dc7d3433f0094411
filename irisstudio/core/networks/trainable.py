"""Small convolutional networks, described once and run as PyTorch layers or written as an ONNX graph.

A network is a function of `Operations` that returns its named outputs.
"""

import math
from collections.abc import Callable
from typing import Any, Protocol

import onnx
import torch
from onnx import numpy_helper
from torch import nn
from torch.nn import functional

from irisstudio.core.arrays import Array, Shape

Tensors = dict[str, torch.Tensor]
NORM_WEIGHTS = "weight", "bias", "running_mean", "running_var"  # in the order that ONNX takes them


class Operations(Protocol):
    def conv(self, name: str, x: Any, width: int, kernel: int = 3, stride: int = 1, relu: bool = True) -> Any: ...
    def depthwise(self, name: str, x: Any, kernel: int, stride: int = 1, relu: bool = True) -> Any:
        """A convolution of each channel by itself."""

    def project(self, name: str, x: Any, width: int) -> Any:
        """A linear mix of the channels. Unlike a linear `conv`, it is normalised in training."""

    def merge(self, coarse: Any, fine: Any) -> Any:
        """Double the coarse map's size and add the fine one."""

    def add(self, one: Any, other: Any) -> Any: ...
    def some(self, x: Any) -> Any:
        """In training, only the last quarter of the batch: for a costly branch that needs little teaching."""


Architecture = Callable[[Operations, Any], dict[str, Any]]


def _weights_in(file: Array) -> Tensors:
    initializers = onnx.load_from_string(file.tobytes()).graph.initializer
    return {each.name: torch.tensor(numpy_helper.to_array(each)) for each in initializers}


class Trainable(nn.Module):
    """A network in PyTorch: new, or resumed from the bytes of its ONNX file."""

    def __init__(self, layout: Architecture, shape: Shape, start: Array | None = None, channels: int = 2) -> None:
        super().__init__()
        self.layout = layout
        self.input_shape = (channels, *shape)
        self.convs = nn.ModuleDict()
        self.norms = nn.ModuleDict()
        self._stored = None if start is None else _weights_in(start)
        self.forward(torch.zeros(2, *self.input_shape))  # creates the layers
        if self._stored is not None:
            self._resume(self._stored)

    def _resume(self, stored: Tensors) -> None:
        for name in self.convs:
            for key, weights in self.weights_of(name).items():
                if f"{name}.weight" in stored:
                    weights.copy_(stored[key])
                elif name not in self.norms:  # the last layer of a branch that the file lacks: at first it adds nothing
                    weights.zero_()
        self.keep_depthwise_kernels()
        # Statistics that change with each batch would shake the edges that a further training is there to refine.
        self.eval()

    def keep_depthwise_kernels(self) -> None:
        """Leave them as they are: they are slow to train, and once trained they gain little by more."""
        for conv in self.convs.values():
            conv.requires_grad_(bool(conv.groups == 1))

    def conv(self, name: str, x: Any, width: int, kernel: int = 3, stride: int = 1, relu: bool = True) -> Any:
        if name not in self.convs:
            self._create(name, nn.Conv2d(x.shape[1], width, kernel, stride, (kernel - 1) // 2), normalised=relu)
        # The head places edges to a fraction of a pixel, which half precision cannot.
        return self._run(name, x, relu, full_precision=name == "head")

    def depthwise(self, name: str, x: Any, kernel: int, stride: int = 1, relu: bool = True) -> Any:
        if name not in self.convs:
            width = x.shape[1]
            self._create(name, nn.Conv2d(width, width, kernel, stride, kernel // 2, groups=width), normalised=True)
        # In half precision, PyTorch takes twenty times as long over this layer's gradients.
        return self._run(name, x, relu, full_precision=True).to(x.dtype)

    def project(self, name: str, x: Any, width: int) -> Any:
        if name not in self.convs:
            self._create(name, nn.Conv2d(x.shape[1], width, 1), normalised=True)
        return self._run(name, x, relu=False)

    def _create(self, name: str, conv: nn.Conv2d, normalised: bool) -> None:
        self.convs[name] = conv
        has_own_bias = self._stored is not None and f"{name}.bias" in self._stored  # its normalisation was folded in
        if normalised and not has_own_bias:
            conv.bias = None
            self.norms[name] = nn.BatchNorm2d(conv.out_channels)

    def _run(self, name: str, x: torch.Tensor, relu: bool, full_precision: bool = False) -> torch.Tensor:
        with torch.autocast("cpu", enabled=torch.is_autocast_enabled("cpu") and not full_precision):
            x = self.convs[name](x.float() if full_precision else x)
        if name in self.norms:
            x = self.norms[name](x)
        return functional.relu(x, inplace=True) if relu else x

    def merge(self, coarse: Any, fine: Any) -> Any:
        return functional.interpolate(coarse, scale_factor=2.0) + fine

    def add(self, one: Any, other: Any) -> Any:
        return one + other

    def some(self, x: Any) -> Any:
        return x[-math.ceil(len(x) / 4) :]

    def forward(self, x: torch.Tensor) -> dict[str, Any]:
        return self.layout(self, x)

    def weights_of(self, name: str) -> Tensors:
        """A layer's weights under their names in the ONNX file: the convolution's, then its normalisation's."""
        weights = self.convs[name].state_dict(prefix=f"{name}.")
        if name in self.norms:
            norm = self.norms[name].state_dict()
            weights |= {f"{name}.norm.{key}": norm[key] for key in NORM_WEIGHTS}
        return weights
