"""Running a model's ONNX networks with OpenCV."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.models import Model

_idle: dict[str, list[tuple[str, cv2.dnn.Net]]] = {}
"""By part, the loaded networks that no thread is running, each with its model's digest."""


@contextmanager
def borrowed(part: str, digest: str, onnx: Array) -> Iterator[cv2.dnn.Net]:
    """A network for this thread alone, loaded from `onnx` unless an idle one of this part has the digest.

    Threads that share a network get wrong results, and one for every thread would take 18 MB each.
    """
    idle = _idle.setdefault(part, [])
    loaded_digest, net = "", None
    with suppress(IndexError):  # asking first whether there is one would race with other threads
        loaded_digest, net = idle.pop()
    if net is None or loaded_digest != digest:
        net = cv2.dnn.readNetFromONNX(onnx)
    yield net
    idle.append((digest, net))


def infer(model: Model, part: str, channels: Array, **outputs: tuple[int, int, int]) -> list[Array]:
    """The outputs, given by name and shape, of the network `model.arrays[part]` for (channels, height, width)."""
    try:
        with borrowed(part, model.digest, model.arrays[part]) as net:
            net.setInput(channels[None])
            found = [maps[0] for maps in net.forward(list(outputs))]
    except (cv2.error, KeyError) as error:
        raise model.damaged() from error
    if [maps.shape for maps in found] != list(outputs.values()) or not all(np.isfinite(maps).all() for maps in found):
        raise model.damaged()
    return found
