"""The `strips` format: each iris unwrapped to 64 x 512, and a mask that is 255 where it is usable."""

import numpy as np

from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.annotations.shared.outgoing import Outgoing, files_of_each
from irisstudio.formats.png import encode_png

ENDINGS = (".png", "_mask.png")


def encode(item: Outgoing) -> list[bytes]:
    strip = item.eye().strip
    return [encode_png(np.rint(strip.pixels).clip(0, 255).astype(np.uint8)), encode_png(strip.mask)]


FORMAT = Format(
    "Unwrapped irises and their masks", ENDINGS, encode=encode, files=files_of_each(*ENDINGS), reads_pixels=True
)
