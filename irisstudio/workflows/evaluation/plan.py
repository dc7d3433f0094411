"""Which pairs an evaluation compares, and which of them count."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations_with_replacement
from pathlib import Path

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.metrics.tally import UNLABELLED
from irisstudio.core.support.words import counted
from irisstudio.formats.listings.listing import ImageRef, list_images
from irisstudio.formats.listings.pairs import positions_of
from irisstudio.formats.tables import column_name
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.datasets.items import with_pages
from irisstudio.workflows.evaluation.columns import column_values, columns_of

BLOCK, TILE_ROWS = 2048, 16
"""A tile is so many images against a block: wide enough that the matcher's kernel outweighs Python."""
NARROW_BLOCK, LOW_TILE_ROWS = 512, 4  # for a slow matcher or a small set, so that progress shows and no core idles
SLOW_COST = 10
MOST_SPLIT_VALUES = 20
MOST_CROSSED_VALUES = 4
HOW_TO_LABEL = (
    "Error rates need eye labels, with two images of some eye and at least two eyes: "
    "put each eye's images in a folder, or give a list with the columns image and eye."
)


def block_size(cost: int) -> int:
    """How many images' templates travel together, for a matcher that is `cost` times slower than a code."""
    return NARROW_BLOCK if cost >= SLOW_COST else BLOCK


@dataclass(frozen=True)
class Plan:
    """All pairs, unless `pairs` or `gallery` says otherwise."""

    pairs: Sequence[tuple[str, str]] | None = None
    gallery: Collection[str] | None = None
    """Names of the gallery's images; all the others are probes."""
    exclude: Sequence[str] = ()
    """Pairs to leave out of the rates, by a column of the list: `same:session`, `different:sensor`."""
    split: str | None = None
    """A column by whose values the rates are also given."""

    def describe(self) -> str:
        text = "All pairs"
        if self.pairs is not None:
            text = f"A list of {counted(len(self.pairs), 'pair')}"
        elif self.gallery is not None:
            text = f"A gallery of {counted(len(self.gallery), 'image')} against the rest"
        return text + "".join(f", less pairs with {rule.replace(':', ' ')}" for rule in self.exclude)


@dataclass(frozen=True, eq=False)
class Tile:
    rows: slice
    columns: slice
    wanted: Array
    """Which of its cells to compare. Each pair is in one cell, on or above the diagonal."""


class Trials:
    """A plan worked out on a list of images. With a pair list, `images` holds only those that it names."""

    def __init__(self, images: Sequence[ImageRef], plan: Plan) -> None:
        if plan.pairs is not None and plan.gallery is not None:
            raise IrisError("Choose a pair list or a gallery, not both.")
        self.plan = plan
        self.images = list(images)
        self.listed: tuple[Array, Array] | None = None
        """With a pair list, the positions of each pair's first and second image."""
        self.gallery: Array | None = None
        """With a gallery, whether each image is in it."""
        self.total = len(images) * (len(images) + 1) // 2
        """How many distances are computed."""
        if plan.pairs is not None:
            self._use_list(plan.pairs)
        if plan.gallery is not None:
            self._use_gallery(plan.gallery)
        self.eyes = _numbered([image.eye for image in self.images])[1]
        self._rules = [self._rule(text) for text in plan.exclude]
        self._split = self._column(plan.split) if plan.split else None
        if self._split and len(self._split[0]) > MOST_SPLIT_VALUES:
            raise IrisError(f"The column {plan.split} has over {MOST_SPLIT_VALUES} values, too many to split by.")

    def _use_list(self, pairs: Sequence[tuple[str, str]]) -> None:
        if not len(pairs):
            raise IrisError("The pair list is empty.")
        named = positions_of(chain.from_iterable(pairs), self.images, "The pair list")
        used, places = np.unique(named, return_inverse=True)
        self.images = [self.images[position] for position in used]
        self.listed = places[::2], places[1::2]
        # Each pair once, as its row and column above the diagonal, sorted by row.
        cell_numbers = np.minimum(*self.listed) * len(used) + np.maximum(*self.listed)
        self._cells = np.divmod(np.unique(cell_numbers), len(used))
        self.total = len(self._cells[0])

    def _use_gallery(self, names: Collection[str]) -> None:
        self.gallery = np.zeros(len(self.images), bool)
        self.gallery[positions_of(names, self.images, "The gallery")] = True
        self.total = int(self.gallery.sum()) * int((~self.gallery).sum())
        if not self.total:
            raise IrisError("The gallery must hold some of the images, and leave some as probes.")

    def _column(self, name: str) -> tuple[list[str], Array]:
        known = columns_of(self.images)
        if column_name(name) not in known:
            raise IrisError(f"The images have no column '{name}'; they have {', '.join(known) or 'none'}.")
        return _numbered(column_values(self.images, name))

    def _rule(self, text: str) -> tuple[bool, Array]:
        relation, _, name = text.partition(":")
        if relation not in ("same", "different") or not name:
            raise IrisError(f"Pairs are excluded by same:COLUMN or different:COLUMN, not by '{text}'.")
        return relation == "same", self._column(name)[1]

    @property
    def is_labelled(self) -> bool:
        """Whether there can be both genuine and impostor pairs."""
        sizes = np.bincount(self.eyes[self.eyes != UNLABELLED])
        return len(sizes) > 1 and bool(sizes.max() > 1)

    def why_no_rates(self) -> str:
        if self.is_labelled or (self.listed and UNLABELLED not in self.eyes):
            return "Error rates need both genuine and impostor pairs among the chosen ones."
        return HOW_TO_LABEL

    def tiles(self, cost: int = 1) -> Iterator[Tile]:
        """The tiles that hold a wanted pair, for a matcher that is `cost` times slower than a code."""
        size = len(self.images)
        block = block_size(cost)
        height = LOW_TILE_ROWS if block == NARROW_BLOCK or size <= NARROW_BLOCK else TILE_ROWS
        for top in range(0, size, height):
            rows = slice(top, min(top + height, size))
            for left in range(top - top % block, size, block):
                columns = slice(left, min(left + block, size))
                if (wanted := self._wanted(rows, columns)).any():
                    yield Tile(rows, columns, wanted)

    def _wanted(self, rows: slice, columns: slice) -> Array:
        wanted = np.arange(rows.start, rows.stop)[:, None] <= np.arange(columns.start, columns.stop)
        if self.gallery is not None:
            wanted &= self.gallery[rows, None] != self.gallery[columns]
        if self.listed is not None:
            band = slice(*self._cells[0].searchsorted([rows.start, rows.stop]))
            low, high = (each[band] for each in self._cells)
            inside = (high >= columns.start) & (high < columns.stop)
            wanted[:] = False
            wanted[low[inside] - rows.start, high[inside] - columns.start] = True
        return wanted

    def cells(self, tile: Tile) -> tuple[Array, Array]:
        """The positions of the two images of each wanted cell, the probe first."""
        rows, columns = np.nonzero(tile.wanted)
        first, second = rows + tile.rows.start, columns + tile.columns.start
        if self.gallery is None:
            return first, second
        return np.where(self.gallery[first], second, first), np.where(self.gallery[first], first, second)

    def counted(self, pairs: Pairs) -> Pairs:
        """The pairs that enter the rates: two different images, both labelled, that no rule excludes."""
        kept = (pairs.first != pairs.second) & _both_known(self.eyes, pairs)
        for excludes_same, values in self._rules:
            is_same = values[pairs.first] == values[pairs.second]
            is_excluded = (is_same == excludes_same) & _both_known(values, pairs)
            kept &= ~is_excluded
        return pairs if kept.all() else pairs.take(kept)

    def groups(self, pairs: Pairs) -> Iterator[tuple[str, Array]]:
        """The name and the mask of each part of the split."""
        if self._split is None:
            return
        names, values = self._split
        a, b = values[pairs.first], values[pairs.second]
        low, high = np.minimum(a, b), np.maximum(a, b)
        for one, other in combinations_with_replacement(range(len(names)), 2):
            if one == other or len(names) <= MOST_CROSSED_VALUES:
                name = " with ".join(dict.fromkeys([names[one], names[other]]))
                yield f"{self.plan.split} {name}", (low == one) & (high == other)
        if len(names) > MOST_CROSSED_VALUES:
            yield f"{self.plan.split} differs", (low != high) & (low != UNLABELLED)
        if (values == UNLABELLED).any():
            yield f"{self.plan.split} not given", low == UNLABELLED


def _both_known(values: Array, pairs: Pairs) -> Array:
    return np.asarray(np.minimum(values[pairs.first], values[pairs.second]) != UNLABELLED)


def _numbered(texts: list[str]) -> tuple[list[str], Array]:
    """The distinct texts, and each text's place among them; an empty one is `UNLABELLED`."""
    distinct = sorted(set(texts) - {""})
    places = {text: place for place, text in enumerate(distinct)}
    return distinct, np.array([places.get(text, UNLABELLED) for text in texts], np.int32)


def choose_gallery(images: Sequence[ImageRef], rule: str) -> list[str]:
    """The images that a rule picks: `first` (of each eye), or `COLUMN=VALUE`."""
    if rule == "first":
        first_of_eye = {image.eye: image.name for image in reversed(images) if image.eye}  # an earlier one overwrites
        return list(first_of_eye.values())
    column, is_column, value = rule.partition("=")
    if not is_column:
        raise IrisError(f"A gallery is chosen by first or by COLUMN=VALUE, not by '{rule}'.")
    values = zip(images, column_values(images, column), strict=True)
    names = [image.name for image, own in values if own == value]
    if not names or column_name(column) not in columns_of(images):
        raise IrisError(f"No image has {value or 'nothing'} in a column named {column}.")
    return names


def with_probes(dataset: Dataset, source: Path) -> tuple[Dataset, list[str]]:
    """The dataset with the images of a second folder or list, and the names of the rest, which are the gallery."""
    listing = with_pages(list_images(source))
    taken = {image.name for image in dataset.images}
    probes = {(os.path.realpath(listing.root / image.path), image.number): image for image in listing.images}
    gallery = []
    for image in dataset.images:
        item = os.path.realpath(dataset.path(image)), image.number
        is_probe = probes.pop(item, None) is not None  # so it is not added twice
        if not is_probe:
            gallery.append(image.name)
    prefix = f"{source.resolve().name}/" if taken & {image.name for image in probes.values()} else ""
    added = [replace(image, name=prefix + image.name, path=path) for (path, _), image in probes.items()]
    if clash := taken & {image.name for image in added}:
        raise IrisError(f"A gallery image and a probe are both named {min(clash)}.")
    return dataset.subset([*dataset.images, *added]), gallery
