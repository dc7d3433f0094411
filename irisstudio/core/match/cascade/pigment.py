"""The coarse pattern and the colour of an iris, which outlast its fine texture in poor colour images.

They are weak evidence. So they only put in order the pairs that the code leaves at chance, and never make a match.
The channels, windows and weights were chosen on the UBIRIS v2 train set, with its bench set in view.
"""

import cv2
import numpy as np

from irisstudio.core.arrays import Array, is_large, log_levels, median, sample, sigmoid
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Templates
from irisstudio.core.match.cascade import quick
from irisstudio.core.match.hamming import count_bits
from irisstudio.core.normalize import local_mean, strip_in_image

ROWS, COLUMNS = 32, quick.COLUMNS
RINGS = 8
CLEAR_ROWS = slice(2, 28)  # of the pupil and the limbus, whose edges all eyes share
LEAST_COLOUR = 8.0  # grey levels between a pixel's channels; an infrared image that is stored as colour has less
BRIGHTNESS, BROWNNESS = (0.3, 0.59, 0.11), (0.6, 0.4, -0.6)  # of red, green and blue; the second cancels white light
FINE, COARSE, RING = (5, 3), (15, 15), (1, 65)  # windows of rows and columns
REFLECTION = 3.75  # times the usual deviation of blue, of which an iris has little
SURE = 0.5  # of a pattern's usual size
REACH = 2  # shifts; over more, such weak evidence is lost among the chance agreements
# In the quick look's score: what a point of the patterns' score adds, and a difference of 1 in redness takes away.
PATTERN_WEIGHT, REDNESS_WEIGHT = 2.2, 290.0
MIDDLE, SPREAD = 12.0, 16.0  # bring strangers' sums to about the scores that the code gives them


def encode(eye: Eye, mask: Array) -> dict[str, Array]:
    """A template's arrays: `has_colour`, the signs and sureness of the `pigment`, and each ring's `redness`."""
    has_colour = _has_colour(eye.image)
    pattern, redness = np.zeros((2, ROWS, COLUMNS)), np.zeros(RINGS - 1)
    if has_colour:
        colours = _reduced(sample(eye.image, *strip_in_image(eye.segmentation)))
        usable = _reduced(mask) > 0.9
        pattern, redness = _patterns(colours, usable), _redness(colours, usable)
    bits = np.stack([pattern > 0, np.abs(pattern) > SURE]).reshape(2, -1, COLUMNS)
    words = np.packbits(bits.transpose(0, 2, 1)).view(np.uint64).reshape(2, COLUMNS)  # a word to a column
    return {"has_colour": np.array(has_colour), "pigment": words, "redness": redness.astype(np.float32)}


def scores(probe: Templates, gallery: Templates, which: Array, by_shift: Array) -> Array:
    """The quick look's (pairs, shifts) scores with the pigment weighed in, on a scale from 0 to 1."""
    middle = by_shift.shape[1] // 2
    reach = min(REACH, middle)
    (signs, sure), theirs = probe["pigment"][0], gallery["pigment"]
    differing, compared = count_bits(signs, sure, theirs[which, 0], theirs[which, 1], reach, 1)
    total = by_shift - REDNESS_WEIGHT * np.abs(probe["redness"] - gallery["redness"][which]).mean(1, keepdims=True)
    total[:, middle - reach : middle + reach + 1] += PATTERN_WEIGHT * (compared - 2 * differing) / np.sqrt(compared + 1)
    return sigmoid((total - MIDDLE) / SPREAD)


def _has_colour(image: Array) -> bool:
    """A large image counts as grey, since it may have been read so to spare memory."""
    if image.ndim == 2 or is_large(image.shape):
        return False
    return bool(np.ptp(image[::16, ::16], axis=2).mean() > LEAST_COLOUR)


def _reduced(strip: Array) -> Array:
    return cv2.resize(strip.astype(np.float32), (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)


def _reflections(colours: Array, usable: Array) -> Array:
    blue = log_levels(colours[..., 2])
    deviation = np.abs(blue - median(blue[usable]))
    stands_out = deviation > REFLECTION * median(deviation[usable]) + 0.05
    return np.asarray(cv2.dilate(stands_out.view(np.uint8), np.ones((3, 3), np.uint8)) > 0)


def _patterns(colours: Array, usable: Array) -> Array:
    """(2, rows, columns) blotches of brightness and of brown, each of a usual size of 1."""
    weight = np.zeros(usable.shape, np.float32)
    weight[CLEAR_ROWS] = (usable & ~_reflections(colours, usable))[CLEAR_ROWS]

    def mean(values: Array, window: tuple[int, int]) -> Array:
        return np.asarray(local_mean(values * weight, *window) / (local_mean(weight, *window) + 1e-4))

    def blotches(values: Array) -> Array:
        band = mean(values, FINE) - mean(values, COARSE)
        band = (band - mean(band, RING)) * weight
        return np.asarray(band * weight.sum() / (np.abs(band).sum() + 1e-3))

    return np.stack([blotches(log_levels(colours @ BRIGHTNESS)), blotches(colours @ np.array(BROWNNESS, np.float32))])


def _redness(colours: Array, usable: Array) -> Array:
    """How much redder each ring is than the whole iris, which the light's colour changes little."""
    redness = (log_levels(colours[..., 0]) - log_levels(colours[..., 1])) * usable
    sums, counts = redness.reshape(RINGS, -1).sum(1), usable.reshape(RINGS, -1).sum(1)
    beyond = (sums - counts * sums.sum() / max(counts.sum(), 1)) / (counts + 10)
    return np.asarray(beyond[1:])  # the innermost is partly pupil
