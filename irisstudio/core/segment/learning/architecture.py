"""The two networks, described once and run either as PyTorch layers or as an ONNX graph."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn
from torch.nn import functional

from irisstudio.core.arrays import Array
from irisstudio.core.segment.network_views import LOCATOR_SIZE, OUTLINER_SIZE


class Operations(Protocol):
    def conv(self, name: str, x: Any, width: int, kernel: int = 3, stride: int = 1, relu: bool = True) -> Any: ...
    def merge(self, coarse: Any, fine: Any) -> Any:
        """Double the coarse map's size and add the fine one."""


def _hourglass(ops: Operations, x: Any, widths: tuple[int, ...]) -> Any:
    """Halve the size once for each width, then climb back to the first."""
    skips = []
    for level, width in enumerate(widths):
        x = ops.conv(f"body{level}", ops.conv(f"down{level}", x, width, 4 if level < 2 else 2, 2), width)
        skips.append(x)
    x = ops.conv("bottom", x, widths[-1])
    for level in reversed(range(len(widths) - 1)):
        narrowed = ops.conv(f"narrow{level}", x, widths[level], 1)
        x = ops.conv(f"up{level}", ops.merge(narrowed, skips[level]), widths[level])
    return x


def locator(ops: Operations, x: Any) -> dict[str, Any]:
    """For each cell: a score, the offset to the iris's centre in radii, and the logarithm of its radius."""
    x = _hourglass(ops, ops.conv("stem", x, 8, 4, 2), (16, 32, 48, 64))
    return {"maps": ops.conv("head", x, 4, 1, relu=False)}


def outliner(ops: Operations, x: Any) -> dict[str, Any]:
    """Logits of the pupil, the whole iris disc and the open side of each eyelid; finer ones of lashes and glints."""
    stem = ops.conv("stem", x, 16, 4, 2)
    x = _hourglass(ops, stem, (24, 48, 64, 96))
    fine = ops.merge(ops.conv("context", x, 16, 1, relu=False), stem)
    return {
        "maps": ops.conv("head", x, 4, relu=False),
        "detail": ops.conv("detail_head", ops.conv("fine", fine, 16, 1), 8, relu=False),
    }


Layout = Callable[[Operations, Any], dict[str, Any]]
PARTS: dict[str, tuple[Layout, int]] = {"locator": (locator, LOCATOR_SIZE), "outliner": (outliner, OUTLINER_SIZE)}


class Trainable(nn.Module):
    """A network in PyTorch: new, with batch normalisation, or resumed from ONNX, where that is folded in."""

    def __init__(self, part: str, start: Array | None = None) -> None:
        super().__init__()
        self.layout, self.size = PARTS[part]
        self.convs, self.norms, self._fresh = nn.ModuleDict(), nn.ModuleDict(), start is None
        self.forward(torch.zeros(2, 2, self.size, self.size))  # creates the layers
        if start is not None:
            stored = onnx.load_from_string(start.tobytes()).graph.initializer
            weights = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in stored}
            self.convs.load_state_dict({name: weights[name] for name in self.convs.state_dict()})

    def conv(self, name: str, x: Any, width: int, kernel: int = 3, stride: int = 1, relu: bool = True) -> Any:
        if name not in self.convs:
            self.convs[name] = nn.Conv2d(x.shape[1], width, kernel, stride, (kernel - 1) // 2)
            if relu and self._fresh:
                self.norms[name] = nn.BatchNorm2d(width)
        # The heads place edges to a fraction of a pixel, which half precision cannot.
        with torch.autocast("cpu", enabled=torch.is_autocast_enabled("cpu") and name != "head"):
            x = self.convs[name](x.float() if name == "head" else x)
        x = self.norms[name](x) if name in self.norms else x
        return functional.relu(x, inplace=True) if relu else x

    def merge(self, coarse: Any, fine: Any) -> Any:
        return functional.interpolate(coarse, scale_factor=2.0) + fine

    def forward(self, x: torch.Tensor) -> dict[str, Any]:
        return self.layout(self, x)

    def folded(self, name: str) -> tuple[Array, Array]:
        """A layer's weights and biases, with its normalisation folded in."""
        conv: Any = self.convs[name]
        if name in self.norms:
            norm: Any = self.norms[name]
            conv = nn.utils.fuse_conv_bn_eval(conv, norm)
        return conv.weight.detach().contiguous().numpy(), conv.bias.detach().numpy()

    def to_onnx(self) -> Array:
        """The bytes of an ONNX file."""
        writer = _OnnxWriter(self.eval())
        outputs = self.layout(writer, "image")
        writer.nodes += [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        example = self.forward(torch.zeros(1, 2, self.size, self.size))
        graph = helper.make_graph(
            writer.nodes,
            self.layout.__name__,
            [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 2, self.size, self.size])],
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

    def conv(self, name: str, x: Any, width: int, kernel: int = 3, stride: int = 1, relu: bool = True) -> Any:
        names = [f"{name}.weight", f"{name}.bias"]
        self.weights += map(numpy_helper.from_array, self.network.folded(name), names)
        shape = {"kernel_shape": [kernel] * 2, "strides": [stride] * 2, "pads": [(kernel - 1) // 2] * 4}
        x = self._node("Conv", [x, *names], **shape)
        return self._node("Relu", [x]) if relu else x

    def merge(self, coarse: Any, fine: Any) -> Any:
        nearest = {"mode": "nearest", "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        return self._node("Add", [self._node("Resize", [coarse, "", "double"], **nearest), fine])
