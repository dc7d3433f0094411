"""The one image reader, so that the view and every method see the same pixels."""

import hashlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps
from PIL.ImageFile import ImageFile
from PIL.TiffImagePlugin import BITSPERSAMPLE, TiffImageFile

from irisstudio.core.arrays import LONGEST_SIDE, Array
from irisstudio.core.errors import IrisError
from irisstudio.formats.names import printable

SUFFIXES = frozenset({".bmp", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".pgm", ".ppm", ".jp2", ".j2k"})
DECODERS = ("JPEG", "BMP", "PNG", "TIFF", "PPM", "JPEG2000")
LARGEST_IMAGE = 64_300_000  # a camera's "64 megapixels" is 9,248 x 6,944

# Once, because catching warnings around each read is not safe across threads. We report damage and size ourselves.
warnings.filterwarnings("ignore", module="PIL")


def read_image(path: str | Path) -> Array:
    """8-bit grey (h, w) or RGB (h, w, 3), upright as its EXIF says."""
    return _eight_bit(read_levels(path))


@contextmanager
def opened(path: str | Path) -> Iterator[ImageFile]:
    """The file, decoded as far as its header. Whatever goes wrong while it is open becomes an `IrisError`."""
    shown = printable(str(path))
    try:
        # Given a path, Pillow would map the file into memory, which scrambles a rotated TIFF.
        with Path(path).open("rb") as file, Image.open(file, formats=DECODERS) as image:
            if image.width * image.height > LARGEST_IMAGE:
                raise Image.DecompressionBombError
            if max(image.size) > LONGEST_SIDE:
                raise IrisError(f"{shown} is longer than the limit of {LONGEST_SIDE:,} pixels a side.")
            yield image
    except FileNotFoundError:
        raise IrisError(f"{shown} does not exist.") from None
    except Image.DecompressionBombError:
        raise IrisError(f"{shown} is larger than the limit of 64 megapixels.") from None
    except (PermissionError, IsADirectoryError) as error:
        raise IrisError(f"{shown} could not be read: {error.strerror}.") from error
    except IrisError:
        raise
    except Exception as error:  # a decoder may raise anything on a damaged file
        raise IrisError(f"{shown} is damaged or is not an image.") from error


def read_levels(path: str | Path) -> Array:
    """The stored levels, unscaled: grey (h, w) or RGB (h, w, 3)."""
    with opened(path) as image:
        is_deep = _is_deep_colour(image)
        ImageOps.exif_transpose(image, in_place=True)  # decodes it all, so refuses a truncated file
        if is_deep:
            # OpenCV 4 garbles a 16-bit TIFF if it is asked for RGB order.
            bgr = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
            levels = np.ascontiguousarray(np.flip(np.asarray(bgr), 2))  # fails, as damage, if there is no image
        else:
            is_plain = image.mode in ("L", "RGB", "I", "F") or image.mode.startswith("I;16")
            levels = np.asarray(image if is_plain else image.convert("RGB"))
    if levels.ndim == 3 and all(np.array_equal(levels[..., 0], levels[..., k]) for k in (1, 2)):
        return np.ascontiguousarray(levels[..., 0])
    return levels


def _is_deep_colour(image: ImageFile) -> bool:
    """Pillow keeps only the high byte of such a file, which leaves 12-bit data nearly black."""
    if image.mode not in ("RGB", "RGBA", "LA"):
        return False
    if image.format == "JPEG2000":
        return image.mode == "RGB"  # Pillow does not tell its depth
    if isinstance(image, TiffImageFile):
        return 16 in image.tag_v2.get(BITSPERSAMPLE, ())
    settings = image.tile[0].args
    if image.format == "PPM":
        return isinstance(settings, tuple) and settings[-1] > 255
    return image.format == "PNG" and ";16" in str(settings)


def _eight_bit(levels: Array) -> Array:
    """Sensors put 10, 12 or 14 bits in a 16-bit file, so scale by the depth in use."""
    if levels.dtype == np.uint8:
        return levels
    levels = np.nan_to_num(levels.astype(np.float32), copy=False, posinf=0, neginf=0)
    brightest = float(levels.max())
    white = next((2**bits - 1 for bits in (1, 8, 10, 12, 14, 16) if brightest < 2**bits), brightest)
    levels *= np.float32(255 / white)
    return np.asarray(np.clip(levels + 0.5, 0, 255), np.uint8)


def encode_png(pixels: Array) -> bytes:
    """A boolean mask as 0 and 255, or an 8-bit grey or RGB image."""
    return encode_image(pixels, ".png")


def encode_image(pixels: Array, suffix: str) -> bytes:
    levels = pixels.astype(np.uint8) * np.uint8(255) if pixels.dtype == bool else pixels
    return cv2.imencode(suffix, levels[..., ::-1] if levels.ndim == 3 else levels)[1].tobytes()


def decode_png(data: bytes) -> Array:
    """The grey levels of a PNG kept inside another file; raises `ValueError` unless it is one of a sane size."""
    width, height = int.from_bytes(data[16:20]), int.from_bytes(data[20:24])
    is_sane = data.startswith(b"\x89PNG") and 0 < width * height <= LARGEST_IMAGE
    if not is_sane or (levels := cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)) is None:
        raise ValueError("not a PNG within the size limit")
    return levels


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
