"""Writing a network as an ONNX file."""

from typing import Any

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn
from torch.nn import functional

from irisstudio.core.arrays import Array
from irisstudio.core.networks.trainable import Trainable

INPUT = "image"


def to_onnx(network: Trainable) -> Array:
    """The bytes of the file."""
    writer = _Writer(network.eval())
    outputs = network.layout(writer, INPUT)
    writer.nodes += [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
    example = network(torch.zeros(1, *network.input_shape))
    graph = helper.make_graph(
        writer.nodes,
        network.layout.__name__,
        [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, [1, *network.input_shape])],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, list(x.shape)) for name, x in example.items()],
        writer.weights,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    return np.frombuffer(model.SerializeToString(), np.uint8)


class _Writer:
    """The `Operations`, as nodes of a graph. In place of tensors they take and give the names of values."""

    def __init__(self, network: Trainable) -> None:
        self._network = network
        self._stacked_input = ""
        self.nodes: list[Any] = []
        self.weights: list[Any] = []
        self._doubling = self._constant("doubling", torch.tensor([1.0, 1.0, 2.0, 2.0]))

    def conv(self, name: str, x: Any, width: int, kernel: int = 3, stride: int = 1, relu: bool = True) -> Any:
        return self._layer(name, x, relu)

    def depthwise(self, name: str, x: Any, kernel: int, stride: int = 1, relu: bool = True) -> Any:
        return self._layer(name, x, relu)

    def project(self, name: str, x: Any, width: int) -> Any:
        return self._layer(name, x, relu=False)

    def merge(self, coarse: Any, fine: Any) -> Any:
        nearest = {"mode": "nearest", "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        return self.add(self._node("Resize", [coarse, "", self._doubling], **nearest), fine)

    def add(self, one: Any, other: Any) -> Any:
        return self._node("Add", [one, other])

    def some(self, x: Any) -> Any:
        return x

    def _layer(self, name: str, x: str, relu: bool) -> str:
        keys = [self._constant(key, weights) for key, weights in self._network.weights_of(name).items()]
        of_norm = [key for key in keys if ".norm." in key]
        kernel, *bias = [key for key in keys if key not in of_norm]
        conv: Any = self._network.convs[name]
        if x == INPUT and conv.stride == (2, 2) and conv.padding == (1, 1):
            x = self._node("Conv", [self._stacked(), self._stacked_kernel(name, conv), *bias], kernel_shape=[2, 2])
        else:
            shape = {"kernel_shape": conv.kernel_size, "strides": conv.stride, "pads": conv.padding * 2}
            x = self._node("Conv", [x, kernel, *bias], group=conv.groups, **shape)
        if of_norm:  # OpenCV folds it in as it loads; kept apart, it lets a later training go on as steadily
            x = self._node("BatchNormalization", [x, *of_norm])
        return self._node("Relu", [x]) if relu else x

    def _stacked(self) -> str:
        """The padded input with each 2 x 2 pixels as channels, because OpenCV is slow over fewer than eight."""
        if not self._stacked_input:
            padding = self._constant("padding", torch.tensor([0, 0, 1, 1, 0, 0, 1, 1]))
            self._stacked_input = self._node("SpaceToDepth", [self._node("Pad", [INPUT, padding])], blocksize=2)
        return self._stacked_input

    def _stacked_kernel(self, name: str, conv: nn.Conv2d) -> str:
        """The 2 x 2 kernel that does to the stacked input what a 3 x 3 or 4 x 4 one of stride 2 does to the input."""
        missing = 4 - conv.kernel_size[0]
        kernel = functional.pad(conv.weight.detach(), (0, missing, 0, missing))
        by_pixel = kernel.reshape(conv.out_channels, conv.in_channels, 2, 2, 2, 2).permute(0, 3, 5, 1, 2, 4)
        return self._constant(f"{name}.stacked", by_pixel.reshape(conv.out_channels, -1, 2, 2))

    def _constant(self, name: str, values: torch.Tensor) -> str:
        self.weights.append(numpy_helper.from_array(values.contiguous().numpy(), name))
        return name

    def _node(self, operation: str, inputs: list[str], **attributes: Any) -> str:
        output = f"{operation}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, inputs, [output], **attributes))
        return output
