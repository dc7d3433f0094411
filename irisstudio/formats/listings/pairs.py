"""Lists of pairs of images."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.listings.lookup import Pairing
from irisstudio.formats.tables import encoding_hint, iter_table

COLUMNS = ("image1", "image2")


def read_pairs(path: Path) -> list[tuple[str, str]]:
    """The names in the columns `image1` and `image2`, or in a list of two columns with no header."""
    pairs = [(row.name("image1"), row.name("image2")) for row in iter_table(path, COLUMNS, header_optional=True)]
    if not pairs:
        raise IrisError(f"{path} holds no pairs.")
    return pairs


def positions_of(names: Iterable[str], images: Sequence[ImageRef], source: object) -> Array:
    """Where each name is among the images. Its extension and leading folders may be left out."""
    pairing = Pairing(images)
    places = {image.name: place for place, image in enumerate(images)}

    @cache
    def position(name: str) -> int:
        if (image := pairing.find(name)) is None:
            hint = encoding_hint([name])
            raise IrisError(f"{source} names '{name}', which is none of the images, or more than one.{hint}")
        return places[image.name]

    return np.fromiter(map(position, names), np.int32)


class PairTable:
    """A distance for each listed pair, whichever way round it is asked for."""

    def __init__(self, first: Array, second: Array) -> None:
        self.first = first
        self.second = second
        self._keys, self._slots = np.unique(_keys(first, second), return_inverse=True)
        self._values = np.full(len(self._keys), np.nan, np.float32)

    @classmethod
    def filled(cls, first: Array, second: Array, distance: Array) -> "PairTable":
        """A pair that is listed more than once gets the mean of its results."""
        table = cls(first, second)
        known = np.isfinite(distance)
        totals = np.bincount(table._slots, np.where(known, distance, 0))
        counts = np.bincount(table._slots, known)
        np.divide(totals, counts, out=table._values, where=counts > 0)
        return table

    @property
    def distance(self) -> Array:
        """Each pair's distance, in the order of the list."""
        return self._values[self._slots]

    def put(self, pairs: Pairs) -> None:
        self._values[self._keys.searchsorted(_keys(pairs.first, pairs.second))] = pairs.distance

    def get(self, first: Array, second: Array) -> Array:
        """NaN for a pair that is not listed."""
        keys = _keys(first, second)
        slots = self._keys.searchsorted(keys).clip(0, len(self._keys) - 1)
        return np.where(self._keys[slots] == keys, self._values[slots], np.float32(np.nan))


def _keys(first: Array, second: Array) -> Array:
    return np.asarray(np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second))
