"""The one image reader, so that the view and every method see the same pixels."""

import hashlib
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError

SUFFIXES = frozenset({".bmp", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".pgm", ".ppm", ".jp2", ".j2k"})
DECODERS = ("JPEG", "BMP", "PNG", "TIFF", "PPM", "JPEG2000")
LARGEST_IMAGE = 64_000_000


def read_image(path: str | Path) -> Array:
    """8-bit grey (h, w) or RGB (h, w, 3), upright as its EXIF says."""
    return _eight_bit(read_levels(path))


def read_levels(path: str | Path) -> Array:
    """The stored levels, unscaled: grey (h, w) or RGB (h, w, 3)."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=DECODERS) as image:
            if image.width * image.height > LARGEST_IMAGE:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(image, in_place=True)
            is_plain = image.mode in ("L", "RGB", "I", "F") or image.mode.startswith("I;16")
            levels = np.asarray(image if is_plain else image.convert("RGB"))
    except FileNotFoundError:
        raise IrisError(f"{path} does not exist.") from None
    except Image.DecompressionBombError:
        raise IrisError(f"{path} is larger than the limit of 64 megapixels.") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise IrisError(f"{path} is damaged or is not an image.") from error
    if levels.ndim == 3 and all(np.array_equal(levels[..., 0], levels[..., k]) for k in (1, 2)):
        return np.ascontiguousarray(levels[..., 0])
    return levels


def _eight_bit(levels: Array) -> Array:
    """Sensors put 10, 12 or 14 bits in a 16-bit file, so scale by the depth in use."""
    if levels.dtype == np.uint8:
        return levels
    brightest = float(levels.max())
    white = next((2**bits - 1 for bits in (1, 8, 10, 12, 14, 16) if brightest < 2**bits), brightest)
    return np.asarray(np.clip(levels * np.float32(255 / white) + 0.5, 0, 255), np.uint8)


def encode_png(pixels: Array) -> bytes:
    """A boolean mask as 0 and 255, or an 8-bit grey or RGB image."""
    levels = pixels.view(np.uint8) * np.uint8(255) if pixels.dtype == bool else pixels
    return cv2.imencode(".png", levels[..., ::-1] if levels.ndim == 3 else levels)[1].tobytes()


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
