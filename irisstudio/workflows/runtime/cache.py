"""Derived arrays on disk: outside the project, capped in size, and keyed by everything that they depend on."""

import functools
import hashlib
import logging
import math
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from threading import Lock
from typing import Any

import cv2
import msgspec
import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from platformdirs import user_cache_path

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.support.checksum import is_intact, with_checksum, without_checksum
from irisstudio.formats.outputs import replacing

LIMIT_VARIABLE = "IRISSTUDIO_CACHE_GB"
DEFAULT_LIMIT_GB = 12  # the templates and all the distances of 65,000 images
TRIMMED_TO = 0.8  # of the limit, so that a full cache is not listed again at every write

log = logging.getLogger(__name__)


@functools.cache
def code_version() -> str:
    """Changes with any source file or shipped model that a result could depend on."""
    package = Path(__file__).parents[2]
    digest = hashlib.sha256()
    for part in ("core", "formats", "project", "workflows"):
        for path in sorted((package / part).rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    for model in sorted(files("irisstudio.resources").iterdir(), key=lambda each: each.name):
        if model.name.endswith(".npz"):
            digest.update(model.read_bytes())
    return digest.hexdigest()[:12]


@functools.cache
def _library_versions() -> tuple[str, ...]:
    return cv2.__version__, *map(version, ("numpy", "numba", "pillow", "scipy"))


def cache_key(*parts: object) -> str:
    """A key for the values, whose `repr` must hold all that matters, under this version of the code."""
    text = repr((code_version(), _library_versions(), parts))
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _limit() -> int:
    text = os.environ.get(LIMIT_VARIABLE) or str(DEFAULT_LIMIT_GB)
    with suppress(ValueError):
        if 0 <= (gigabytes := float(text)) < math.inf:
            return int(gigabytes * 1e9)
    raise IrisError(f"{LIMIT_VARIABLE} must be a number of gigabytes, not '{text}'.")


def _packed(arrays: Mapping[str, Any]) -> bytes:
    """Each array's type, shape and bytes, as MessagePack, which is many times quicker to read than `.npz`."""
    given = {name: np.asarray(value) for name, value in arrays.items()}
    parts = {name: (dtype_to_descr(each.dtype), each.shape, each.tobytes()) for name, each in given.items()}
    return msgspec.msgpack.encode(parts)


def _unpacked(data: memoryview) -> dict[str, Array]:
    stored = msgspec.msgpack.decode(data, type=dict[str, tuple[Any, tuple[int, ...], bytearray]])
    return {name: np.ndarray(shape, descr_to_dtype(kind), values) for name, (kind, shape, values) in stored.items()}


class Cache:
    """One file an entry; the least recently used go first. A cache that cannot be read or written only costs time."""

    def __init__(self) -> None:
        self.folder = user_cache_path("irisstudio") / "derived"
        self.limit = _limit()
        self._lock = Lock()
        self._size: int | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, ()  # another process has its own lock and count

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / key

    def get(self, key: str) -> dict[str, Array] | None:
        """The arrays under a key; None if the entry is absent or damaged, and the next `put` then replaces it."""
        path = self._path(key)
        try:
            data = path.read_bytes()
        except OSError:
            return None
        if not is_intact(data, key):
            log.info("The cache entry %s is damaged, and is computed again.", path.name)
            return None
        with suppress(OSError):
            os.utime(path)
        return _unpacked(without_checksum(data))

    def put(self, key: str, arrays: Mapping[str, Any]) -> None:
        """Store arrays under a key, and trim the cache if it is over its limit. A failure is only logged."""
        if not self.limit:
            return
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # templates are personal data
            with replacing(self._path(key)) as partial:
                written = partial.write_bytes(with_checksum(_packed(arrays), key))
            with self._lock:
                self._size = self.size() if self._size is None else self._size + written
                if self._size > self.limit:
                    self._size = self._trim()
        except (IrisError, OSError) as error:
            log.info("The cache could not be written: %s", error)

    def _entries(self) -> list[tuple[int, int, Path]]:
        """Time of last use, size and path."""
        entries = []
        for path in self.folder.glob("*/*"):
            with suppress(OSError):  # another process may be trimming too
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        return entries

    def _trim(self) -> int:
        entries = sorted(self._entries(), reverse=True)
        total = sum(size for _, size, _ in entries)
        while total > TRIMMED_TO * self.limit:
            _, size, path = entries.pop()
            path.unlink(missing_ok=True)
            total -= size
        return total

    def size(self) -> int:
        """The bytes that the cache takes on disk."""
        return sum(size for _, size, _ in self._entries())

    def clear(self) -> int:
        """Remove every entry; returns the bytes freed."""
        before = self.size()
        shutil.rmtree(self.folder, ignore_errors=True)
        self._size = None
        return before - self.size()
