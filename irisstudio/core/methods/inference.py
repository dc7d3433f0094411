"""Running a model's ONNX networks with OpenCV."""

import threading

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.models import Model

_loaded = threading.local()  # threads that share a cv2.dnn.Net get wrong results


def infer(model: Model, part: str, channels: Array, **outputs: tuple[int, int, int]) -> list[Array]:
    """The outputs, given by name and shape, of the network `model.arrays[part]` for (channels, height, width)."""
    nets = vars(_loaded)
    try:
        digest, net = nets.get(part, (None, None))
        if digest != model.digest:
            net = cv2.dnn.readNetFromONNX(model.arrays[part])
            nets[part] = model.digest, net
        net.setInput(channels[None])
        found = [maps[0] for maps in net.forward(list(outputs))]
    except (cv2.error, KeyError) as error:
        raise model.damaged() from error
    if [maps.shape for maps in found] != list(outputs.values()) or not all(np.isfinite(maps).all() for maps in found):
        raise model.damaged()
    return found
