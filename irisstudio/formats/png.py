"""Images as bytes: what an export writes, and the PNGs that are kept inside projects and other files."""

import io
import struct

import cv2
import numpy as np
from isal import isal_zlib
from PIL import Image

from irisstudio.core.arrays import Array
from irisstudio.formats.images import LARGEST_IMAGE

SIGNATURE = b"\x89PNG\r\n\x1a\n"


def encode_png(pixels: Array) -> bytes:
    """A boolean mask as 0 and 255, or an 8-bit grey or RGB image."""
    return _mask_png(pixels) if pixels.dtype == bool else encode_image(pixels, ".png")


def encode_image(pixels: Array, suffix: str) -> bytes:
    levels = pixels.view(np.uint8) * np.uint8(255) if pixels.dtype == bool else pixels
    return cv2.imencode(suffix, levels[..., ::-1] if levels.ndim == 3 else levels)[1].tobytes()


def _mask_png(mask: Array) -> bytes:
    """An 8-bit grey PNG. ISA-L compresses it six times as fast as OpenCV, which took a third of an export's time."""
    height, width = mask.shape
    rows = np.zeros((height, 1 + width), np.uint8)  # each starts with its filter, which is none
    np.multiply(mask.view(np.uint8), 255, out=rows[:, 1:])
    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    chunks = _chunk(b"IHDR", header), _chunk(b"IDAT", isal_zlib.compress(rows.data, 1)), _chunk(b"IEND", b"")
    return SIGNATURE + b"".join(chunks)


def _chunk(kind: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + kind + data + isal_zlib.crc32(kind + data).to_bytes(4)


def decode_png(data: bytes) -> Array:
    """The grey levels of a PNG kept inside another file; raises `ValueError` unless it is one of a sane size."""
    width, height = int.from_bytes(data[16:20]), int.from_bytes(data[20:24])
    is_sane = data.startswith(SIGNATURE) and 0 < width * height <= LARGEST_IMAGE and _is_whole_png(data)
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
