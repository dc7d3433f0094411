"""Compiled kernels: one decorator, their cache on disk, and the processor's bit count."""

import io
import logging
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import environment
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.extending import intrinsic

from irisstudio.core.support.checksum import is_intact, with_checksum

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger(__name__)


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and run without the GIL.

    The cache notices edits to the kernel's own file only, so keep a kernel's helpers beside it.
    """
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    compiled._compilation_chain_init_hook = lambda: None  # it searches every installed package for numba's extensions
    try:
        compiled._cache = _KernelCache(function)
    except RuntimeError:
        log.info("No folder can be written for the kernel %s, so each run compiles it anew.", function.__name__)
    return cast(Function, compiled)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, but quicker to load, and never the reason that a run fails."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load a compiled kernel; None if it must be compiled.

        numba would first import its whole compiler, a third of a short command. Compiled code needs only this.
        """
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:
            log.info("The cached kernel %s could not be loaded, and is compiled again.", self._name, exc_info=True)
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:
            log.info("The kernel %s could not be cached.", self._name, exc_info=True)


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Damaged machine code could crash or give wrong distances, so a file that fails its checksum counts as absent."""

    def _load_index(self) -> Any:
        return super()._load_index() if _is_sound(Path(self._index_path)) else {}

    def _load_data(self, name: str) -> Any:
        path = Path(self._data_path(name))
        return _KernelReader(io.BytesIO(path.read_bytes())).load() if _is_sound(path) else None

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
        contents = io.BytesIO()
        yield contents
        with super()._open_for_write(path) as file:
            file.write(with_checksum(contents.getvalue(), Path(path).name))  # pickle stops reading before it


class _KernelReader(pickle.Unpickler):
    """Reads a cached kernel, with our `_environment` in place of numba's slower one."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return _environment if found is environment._rebuild_env else found


def _environment(module: str, constants: list[Any], name: str) -> Any:
    """A cached kernel's environment, made without importing its module.

    numba would import each module that the code came from, and with those SciPy, for globals that go unread.
    """
    if module in sys.modules or environment.lookup_environment(name):
        return environment._rebuild_env(module, constants, name)
    made = environment.Environment._memo[name] = environment.Environment({"__name__": module})
    made.consts[:] = constants
    made.env_name = name
    return made


def _is_sound(path: Path) -> bool:
    return path.is_file() and is_intact(path.read_bytes(), path.name)


def _popcount(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


popcount: Callable[[Any], Any] = intrinsic(_popcount)
