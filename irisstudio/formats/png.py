"""Images as bytes: what an export writes, and the PNGs that are kept inside projects and other files."""

import io

import cv2
import numpy as np
from PIL import Image

from irisstudio.core.arrays import Array
from irisstudio.formats.images import LARGEST_IMAGE


def encode_png(pixels: Array) -> bytes:
    """A boolean mask as 0 and 255, or an 8-bit grey or RGB image."""
    return encode_image(pixels, ".png")


def encode_image(pixels: Array, suffix: str) -> bytes:
    levels = pixels.view(np.uint8) * np.uint8(255) if pixels.dtype == bool else pixels
    is_mask = pixels.dtype == bool and suffix == ".png"
    options = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE] if is_mask else []  # faster, and half the size
    return cv2.imencode(suffix, levels[..., ::-1] if levels.ndim == 3 else levels, options)[1].tobytes()


def decode_png(data: bytes) -> Array:
    """The grey levels of a PNG kept inside another file; raises `ValueError` unless it is one of a sane size."""
    width, height = int.from_bytes(data[16:20]), int.from_bytes(data[20:24])
    is_sane = data.startswith(b"\x89PNG") and 0 < width * height <= LARGEST_IMAGE and _is_whole_png(data)
    levels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE) if is_sane else None
    if levels is None:
        raise ValueError("not a PNG within the size limit")
    return levels


def _is_whole_png(data: bytes) -> bool:
    """Whether its checksums hold. OpenCV would find that out too, but its decoder prints on standard error."""
    try:
        Image.open(io.BytesIO(data), formats=["PNG"]).verify()
    except (OSError, SyntaxError):
        return False
    return True
