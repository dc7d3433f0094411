"""Comparing tiles of pairs on an executor. On a project, a tile's distances are kept for the next run."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass
from threading import Event
from typing import Any, Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import MethodError
from irisstudio.core.match.base import Matcher, Templates
from irisstudio.workflows.evaluation.encoding import Encoded
from irisstudio.workflows.evaluation.plan import Tile, block_size
from irisstudio.workflows.runtime.cache import Cache, cache_key
from irisstudio.workflows.runtime.pool import TaskPool
from irisstudio.workflows.runtime.process import Shared

PATIENCE = 0.2  # seconds between looks at whether the job was cancelled
TILES_AHEAD = 4  # for each worker, so that none waits while the results are reduced
COPIED_BYTES = 10**9  # each process gets a copy of the templates, so a large set is compared in threads


def distances_to(matcher: Matcher, probe: Templates, gallery: Templates) -> Array:
    """One eye's distances to many. A pair on which a user's matcher raises has no result; the others keep theirs."""
    try:
        distance = np.asarray(matcher.compare(probe, gallery)[0], np.float32)
    except MethodError:
        if len(gallery) == 1:
            return np.full(1, np.nan, np.float32)
        return np.concatenate([distances_to(matcher, probe, other) for other in gallery])
    return np.where(np.isfinite(distance), distance, np.float32(np.nan))


def compare_tile(
    matcher: Matcher, probes: Templates, gallery: Templates, rows: Array, wanted: Array, stop: Event | None = None
) -> Array:
    """The distances of `probes[rows]` to `gallery` where `wanted`, in row order. This is what a worker runs."""
    results: list[Array] = []
    last = None
    for row, mask in zip(rows, wanted, strict=True):
        if stop and stop.is_set():
            break
        if last is None or not np.array_equal(mask, last):
            last = mask
            columns = np.flatnonzero(mask)
            span = slice(columns[0], columns[-1] + 1)
            is_dense = 2 * len(columns) > span.stop - span.start  # then a few spare pairs cost less than a copy
            chosen = gallery.take(span if is_dense else columns)
            picked = mask[span] if is_dense else slice(None)
        results.append(distances_to(matcher, probes.take(slice(row, row + 1)), chosen)[picked])
    return np.concatenate(results) if results else np.zeros(0, np.float32)


@dataclass(frozen=True)
class Pool:
    """Where tiles are compared: here, an executor that the user gave or a cluster's."""

    executor: Executor
    workers: int
    share: Callable[[Any], Any] = lambda value: value
    """Sends a value that many tiles need, and gives what stands for it in a task."""

    def submit(self, matcher: Any, probes: Any, gallery: Any, rows: Array, wanted: Array) -> Future[Array]:
        """Start `compare_tile`. The first three arguments come from `share`."""
        return self.executor.submit(compare_tile, matcher, probes, gallery, rows, wanted)


class LocalPool:
    """Like `Pool`, on this machine's cores, for one matcher's pass over so many pairs. Use it in a `with`."""

    share = Shared

    def __init__(self, workers: int, pairs: int, templates: Templates) -> None:
        self.workers = workers
        self._tasks = TaskPool(workers)
        self._stop = _Stop()
        self._pairs_left = pairs
        self._most_processes = COPIED_BYTES // (1 + sum(array.nbytes for array in templates.arrays.values()))

    def __enter__(self) -> Self:
        self._tasks.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop.set()
        self._tasks.end_processes()
        self._tasks.__exit__()

    def submit(self, matcher: Any, probes: Any, gallery: Any, rows: Array, wanted: Array) -> Future[Array]:
        pairs = int(wanted.sum())
        self._tasks.expect(self._pairs_left, matcher, self._most_processes)
        self._pairs_left -= pairs
        return self._tasks.submit(compare_tile, matcher, probes, gallery, rows, wanted, self._stop, size=pairs)


class _Stop(Event):
    def __reduce__(self) -> tuple[Any, ...]:
        return Event, ()  # another process is not asked to stop, but ended


@dataclass(eq=False)
class _Work:
    tile: Tile
    distance: Array
    known: Array
    """The cells that the cache had."""
    missing: Array
    """The cells that `future` is computing."""
    future: Future[Array] | None = None


class TileRunner:
    """Gives tiles' distances in order, so the results do not depend on the executor."""

    def __init__(self, matcher: Matcher, encoded: Encoded, pool: Pool | LocalPool, slot: object) -> None:
        """`slot` tells this system's cached tiles from others'; whether a cell still holds, the stamps decide."""
        self._encoded = encoded
        self._pool = pool
        self._slot = slot
        self._matcher = pool.share(matcher)
        self._cache = None if encoded.stamps is None else Cache()
        self._block_size = block_size(matcher.cost)
        self._blocks: dict[int, Any] = {}
        self._good = encoded.template_numbers >= 0
        self.compared = 0
        """The pairs that were not in the cache."""

    def run(self, tiles: Iterable[Tile], check: Callable[[], object]) -> Iterator[tuple[Tile, Array]]:
        """Each tile with the distances of its wanted cells. `check` is called while waiting, and may raise."""
        pending: deque[_Work] = deque()
        try:
            for tile in tiles:
                pending.append(self._start(tile))
                if len(pending) > TILES_AHEAD * self._pool.workers:
                    yield self._finish(pending[0], check)
                    pending.popleft()
            while pending:
                yield self._finish(pending[0], check)
                pending.popleft()
        finally:
            for work in pending:
                if work.future:
                    work.future.cancel()

    def _block(self, start: int) -> Any:
        """The templates of the block of images that begins at a position."""
        if start not in self._blocks:
            span = slice(*self._encoded.positions.searchsorted([start, start + self._block_size]))
            self._blocks[start] = self._pool.share(self._encoded.templates.take(span))
        return self._blocks[start]

    def _start(self, tile: Tile) -> _Work:
        distance, known = self._recall(tile)
        missing = tile.wanted & ~known & self._good[tile.rows, None] & self._good[tile.columns]
        work = _Work(tile, distance, known, missing)
        if len(busy := np.flatnonzero(missing.any(1))):
            top = tile.rows.start - tile.rows.start % self._block_size
            positions = self._encoded.positions
            rows = positions.searchsorted(tile.rows.start + busy) - positions.searchsorted(top)
            wanted = missing[busy][:, self._good[tile.columns]]
            probes = self._block(top)
            gallery = self._block(tile.columns.start)
            work.future = self._pool.submit(self._matcher, probes, gallery, rows, wanted)
        return work

    def _finish(self, work: _Work, check: Callable[[], object]) -> tuple[Tile, Array]:
        if work.future:
            while not wait([work.future], PATIENCE).done:
                check()
            work.distance[work.missing] = work.future.result()
            self.compared += int(work.missing.sum())
            self._keep(work.tile, work.distance, work.known | work.missing)
        return work.tile, work.distance[work.tile.wanted]

    def _key(self, tile: Tile) -> str:
        return cache_key("tile", self._slot, tile.rows, tile.columns)

    def _recall(self, tile: Tile) -> tuple[Array, Array]:
        """A tile's distances, and which of them are known: those between images that have not changed."""
        distance = np.full(tile.wanted.shape, np.nan, np.float32)
        known = np.zeros(tile.wanted.shape, bool)
        stamps = self._encoded.stamps
        if stamps is not None and self._cache and (stored := self._cache.get(self._key(tile))):
            known = np.unpackbits(stored["known"], count=known.size).view(bool).reshape(known.shape)
            distance[known] = stored["distance"]
            known &= (stored["rows"] == stamps[tile.rows])[:, None] & (stored["columns"] == stamps[tile.columns])
            distance[~known] = np.nan
        return distance, known

    def _keep(self, tile: Tile, distance: Array, known: Array) -> None:
        if (stamps := self._encoded.stamps) is not None and self._cache:
            edges = {"rows": stamps[tile.rows], "columns": stamps[tile.columns]}
            self._cache.put(self._key(tile), {"known": np.packbits(known), "distance": distance[known], **edges})
