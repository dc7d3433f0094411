"""Small convolutional networks, described once and run as PyTorch layers or as an ONNX graph. Needs the `train` extra.

A network is a function of `Operations` that returns its named outputs.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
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
            for name in self.convs:
                for key, weights in self.weights_of(name).items():
                    weights.copy_(self._stored[key])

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

    def to_onnx(self) -> Array:
        """The bytes of an ONNX file."""
        writer = _OnnxWriter(self.eval())
        outputs = self.layout(writer, "image")
        writer.nodes += [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        example = self.forward(torch.zeros(1, *self.input_shape))
        graph = helper.make_graph(
            writer.nodes,
            self.layout.__name__,
            [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, *self.input_shape])],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, list(x.shape)) for name, x in example.items()],
            writer.weights,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
        return np.frombuffer(model.SerializeToString(), np.uint8)


class _OnnxWriter:
    def __init__(self, network: Trainable) -> None:
        self.network = network
        self.nodes: list[Any] = []
        self.weights = [numpy_helper.from_array(np.array([1, 1, 2, 2], np.float32), "double")]

    def _node(self, operation: str, inputs: list[str], **attributes: Any) -> str:
        output = f"{operation}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, inputs, [output], **attributes))
        return output

    def _layer(self, name: str, x: Any, relu: bool) -> Any:
        weights = self.network.weights_of(name)
        self.weights += [numpy_helper.from_array(each.contiguous().numpy(), key) for key, each in weights.items()]
        of_norm = [key for key in weights if ".norm." in key]
        of_conv = [key for key in weights if key not in of_norm]
        conv: Any = self.network.convs[name]
        shape = {"kernel_shape": conv.kernel_size, "strides": conv.stride, "pads": conv.padding * 2}
        x = self._node("Conv", [x, *of_conv], group=conv.groups, **shape)
        if of_norm:  # OpenCV folds it in as it loads; kept apart, it lets a later training go on as steadily
            x = self._node("BatchNormalization", [x, *of_norm])
        return self._node("Relu", [x]) if relu else x

    def conv(self, name: str, x: Any, width: int, kernel: int = 3, stride: int = 1, relu: bool = True) -> Any:
        return self._layer(name, x, relu)

    def depthwise(self, name: str, x: Any, kernel: int, stride: int = 1, relu: bool = True) -> Any:
        return self._layer(name, x, relu)

    def project(self, name: str, x: Any, width: int) -> Any:
        return self._layer(name, x, relu=False)

    def merge(self, coarse: Any, fine: Any) -> Any:
        nearest = {"mode": "nearest", "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        return self._node("Add", [self._node("Resize", [coarse, "", "double"], **nearest), fine])

    def add(self, one: Any, other: Any) -> Any:
        return self._node("Add", [one, other])

    def some(self, x: Any) -> Any:
        return x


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
    return network.to_onnx()
