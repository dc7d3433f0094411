"""The pixels that are shown for an image under the window's `Look`."""

from functools import lru_cache

import cv2
import numpy as np

from irisstudio.core.annotate.contrast import LEVELS, Tone, stretching_table, tone_table
from irisstudio.core.arrays import Array, to_grey
from irisstudio.gui.model.look import Channel, Look

COLOUR_CHANNELS: dict[Channel, int] = {"red": 0, "green": 1, "blue": 2}
STRETCHED_SPREAD = 42  # the standard deviation of grey levels that a strip's iris is shown with
STRONGEST_GAIN = 4
LURID_GAIN = 1.3  # colours are strengthened no more than this, or the noise of a dark image would drown its edges


def in_channel(pixels: Array, channel: Channel) -> Array:
    if pixels.ndim == 2 or channel == "all":
        return pixels
    return to_grey(pixels) if channel == "grey" else cv2.extractChannel(pixels, COLOUR_CHANNELS[channel])


@lru_cache(1)
def table_of(look: Look) -> Array:
    """The 256 levels that the sliders give."""
    return tone_table(look.brightness, look.contrast, look.gamma)


def through_table(pixels: Array, table: Array) -> Array:
    """A table that changes nothing costs no copy, which matters for large images."""
    return pixels if np.array_equal(table, LEVELS) else cv2.LUT(pixels, table)


def toned(pixels: Array, look: Look, iris: Array) -> Array:
    """An image as it is shown. `iris` is its `iris_sample`."""
    pixels = in_channel(pixels, look.channel)
    if not look.auto_contrast:
        return through_table(pixels, table_of(look))
    iris = in_channel(iris, look.channel)
    stretching = stretching_table(iris)
    if pixels.ndim == 3:
        gain = float(stretching[iris].std() / max(iris.std(), 1))
        if gain > LURID_GAIN:
            pixels = _paler(pixels, LURID_GAIN / gain)
    return through_table(pixels, table_of(look)[stretching])


def strip_shades(pixels: Array, iris_tone: Tone | None, look: Look) -> Array:
    """A strip, or a piece of one, as it is shown. `iris_tone` is the `tone_of` its usable iris."""
    if look.auto_contrast and iris_tone:
        level, spread = iris_tone
        pixels = 128 + (pixels.astype(np.float32) - level) * min(STRETCHED_SPREAD / (spread + 1), STRONGEST_GAIN)
    return through_table(np.rint(pixels.clip(0, 255)).astype(np.uint8), table_of(look))


def _paler(pixels: Array, saturation: float) -> Array:
    return cv2.transform(pixels, saturation * np.eye(3) + (1 - saturation) / 3)


def tones_of(look: Look) -> tuple[object, ...]:
    """What `toned` depends on, to tell whether a picture must be made again."""
    return look.auto_contrast, look.channel, look.brightness, look.contrast, look.gamma
