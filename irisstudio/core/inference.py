"""Running a model's ONNX networks with OpenCV."""

import threading

import cv2

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model

_loaded = threading.local()  # threads that share a cv2.dnn.Net get wrong results


def infer(model: Model, part: str, channels: Array, outputs: list[str]) -> list[Array]:
    """The named outputs of the network in `model.arrays[part]` for one (channels, height, width) input."""
    nets = vars(_loaded)
    try:
        digest, net = nets.get(part, (None, None))
        if digest != model.digest:
            net = cv2.dnn.readNetFromONNX(model.arrays[part])
            nets[part] = model.digest, net
        net.setInput(channels[None])
        return [maps[0] for maps in net.forward(outputs)]
    except (cv2.error, KeyError) as error:
        raise IrisError(f"The {model.kind} model '{model.name}' is damaged.") from error
