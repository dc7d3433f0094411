"""Codes as machine words, laid out so that the processor's vectors read them at full speed."""

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.support.jit import kernel

VECTOR = 8  # words
_BIT_VALUES = (1 << np.arange(8, dtype=np.uint8))[:, None, None]


def pack(code: Array, words: int, sectors: int) -> Array:
    """An (8, rows, columns) code of positive, negative and 0 as (2, words, columns) uint64.

    The first plane holds the signs, and the second whether each is sure. A word holds eight rows of one column, a byte
    a point, innermost row first. The first column of every sector comes first, then the second of each, and so on, so
    that a turn by one column is a step of whole vectors.
    """
    _, rows, columns = code.shape
    points = np.zeros((2, 8 * words, columns), np.uint8)
    points[:, :rows] = (np.stack([code > 0, code != 0]).view(np.uint8) * _BIT_VALUES).sum(1, np.uint8)
    ordered = points.reshape(2, words, 8, sectors, -1).transpose(0, 1, 4, 3, 2)
    return np.ascontiguousarray(ordered).view("<u8").reshape(2, words, columns)


@kernel
def aligned(planes: int, rows: int, length: int) -> Array:
    """Zeroed words that start on a vector's boundary. Others take twice as long to read."""
    size = planes * rows * length
    room = np.zeros(size + VECTOR, np.uint64)
    start = (VECTOR - np.int64(room.ctypes.data) // 8 % VECTOR) % VECTOR
    return room[start : start + size].reshape(planes, rows, length)


@kernel
def copy_turned(code: Array, sectors: int, turn: int, out: Array, first_word: int) -> None:
    """Fill `out`, from its row `first_word`, with a packed code in which every sector starts `turn` columns on.

    Where `out` is longer than the code, each sector runs on into the next. `sectors` is a power of two.
    """
    planes, words, columns = code.shape
    for place in range(out.shape[2] // sectors):
        sectors_on, column = divmod(place + turn, columns // sectors)
        for plane in range(planes):
            for word in range(words):
                for sector in range(sectors):
                    at = np.uint64(column * sectors + ((sector + sectors_on) & (sectors - 1)))
                    out[plane, first_word + word, np.uint64(place * sectors + sector)] = code[plane, word, at]


@kernel
def copy_words(code: Array, out: Array) -> None:
    source, target = code.ravel(), out.ravel()
    for k in range(len(source)):
        target[k] = source[k]
