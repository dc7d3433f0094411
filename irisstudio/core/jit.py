"""Compiled kernels: one decorator, and the processor's bit count."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and run without the GIL.

    The cache notices edits to the kernel's own file only, so keep a kernel's helpers beside it.
    """
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder can be written, so each run compiles anew
        compiled.enable_caching()
    return cast(Function, compiled)


def _popcount(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


popcount: Callable[[Any], Any] = intrinsic(_popcount)
