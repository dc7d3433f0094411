"""An image in little memory. One of 64 megapixels takes 193 MB in colour, and 76 MB here."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from irisstudio.core.arrays import Array, Box, is_large, to_grey

COLOUR_PIXELS = 4_100_000  # at most, of a large image
BAND_ROWS = 64  # of the reduced colours


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: Array
    """The image; or its grey levels, which are all that the built-in methods read, if `colours` are apart."""
    colours: Array | None = None
    """The image in RGB, reduced `step` times, for display only."""
    step: int = 1

    @classmethod
    def sparing(cls, image: Array) -> Self:
        """A large colour image with its colours apart, or any other as it is. It may be a turned view."""
        if image.ndim == 2 or not is_large(image.shape):
            return cls(np.ascontiguousarray(image))
        height, width = image.shape[:2]
        step = math.ceil(math.sqrt(height * width / COLOUR_PIXELS))
        grey = np.empty((height, width), np.uint8)
        colours = []
        for top in range(0, height, step * BAND_ROWS):
            band = np.ascontiguousarray(image[top : top + step * BAND_ROWS])
            grey[top : top + len(band)] = to_grey(band)
            whole_steps = cv2.copyMakeBorder(band, 0, -len(band) % step, 0, -width % step, cv2.BORDER_REPLICATE)
            colours.append(cv2.resize(whole_steps, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA))
        return cls(grey, np.concatenate(colours), step)

    @property
    def bytes_read(self) -> int:
        """The memory that the image takes while it is being read."""
        return self.pixels.nbytes * (1 if self.colours is None else 3)

    def part(self, box: Box, size: tuple[int, int], interpolation: int) -> Array:
        """A box of the image, in its colours, at a width and a height."""
        left, top, width, height = box
        part = cv2.resize(self.pixels[top : top + height, left : left + width], size, interpolation=interpolation)
        if self.colours is None:
            return part
        scales = np.divide((width, height), size) / self.step
        corner = np.divide((left, top), self.step) + (scales - 1) / 2
        matrix = np.column_stack([np.diag(scales), corner])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        colours = cv2.warpAffine(self.colours, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        # As in a JPEG file, the fine detail is that of the grey levels.
        detail = cv2.subtract(part, to_grey(colours), dtype=cv2.CV_16S)
        return cv2.add(colours, cv2.merge([detail] * 3), dtype=cv2.CV_8U)
