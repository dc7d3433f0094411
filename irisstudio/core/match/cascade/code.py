"""The cascade's iris code: eight learned filters, each giving +1, -1 or, where it is unsure, nothing."""

import cv2
import numpy as np

from irisstudio.core.arrays import Array, log_levels
from irisstudio.core.inference import infer
from irisstudio.core.models import Model
from irisstudio.core.normalize import COLUMNS, ROWS, local_mean, padded

FILTERS = 8
STEP = 2  # strip pixels to a point of the code
CODE_ROWS = 30  # the outermost rows are mostly limbus, not iris
MARGIN = 24  # columns repeated across the seam
INPUT_SHAPE = (ROWS, COLUMNS + 2 * MARGIN)
OUTPUT_SHAPE = (FILTERS, INPUT_SHAPE[0] // STEP, INPUT_SHAPE[1] // STEP)
LIGHTING_WINDOW = 15, 41  # rows and columns
SURE = 0.4  # of a filter's full response


def network_input(pixels: Array, mask: Array) -> Array:
    """The usable texture, free of lighting and overall contrast; and the mask."""
    weight, level = mask.astype(np.float32), log_levels(pixels)
    lighting = local_mean(level * weight, *LIGHTING_WINDOW) / (local_mean(weight, *LIGHTING_WINDOW) + 1e-4)
    texture = (level - lighting) * weight
    spread = np.abs(texture).sum() / (weight.sum() + 1) + 1e-3
    return np.stack([padded(each, 0, MARGIN) for each in (np.arcsinh(texture / spread), weight)], dtype=np.float32)


def signs(pixels: Array, mask: Array, model: Model) -> Array:
    """(8, 30, 256) int8 code of a strip."""
    (output,) = infer(model, "encoder", network_input(pixels, mask), code=OUTPUT_SHAPE)
    response, level = output[:, :CODE_ROWS, MARGIN // STEP : -MARGIN // STEP], np.float32(np.arctanh(SURE))
    code = (response > level).view(np.int8) - (response < -level).view(np.int8)
    return np.asarray(code * mask[: STEP * CODE_ROWS : STEP, ::STEP])


def redundancy(code: Array) -> float:
    """How much neighbouring bits repeat each other, from the code's spectrum: more in a blurred image.

    Two strangers' codes agree by chance in proportion to its root, so dividing by it puts all sensors on one scale.
    """
    spectra = (cv2.dft(plane, flags=cv2.DFT_COMPLEX_OUTPUT) for plane in code.astype(np.float32))
    squares = sum(np.square(spectrum) for spectrum in spectra)
    power = np.asarray(squares) @ np.ones(2, np.float32)
    return float(np.mean(power * power) / np.mean(power) ** 2) if power.any() else 1.0
