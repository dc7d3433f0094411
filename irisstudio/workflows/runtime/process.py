"""Another Python process that runs tasks, one at a time.

`multiprocessing` would run the user's main script again in it, and on Windows allows only 61 of them.
"""

import gc
import io
import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import cloudpickle

from irisstudio.core.errors import IrisError
from irisstudio.core.methods.base import Method
from irisstudio.workflows.runtime.threads import single_threaded_libraries

PIPE_BYTES = 2**20  # with the usual 64 KB, a process would wait for its reply to be read piece by piece
COLLECT_EVERY = 50_000  # objects; most of what a worker makes is what it imports


@dataclass(eq=False)
class Shared:
    """An argument that many tasks have. Each process is sent it once."""

    value: Any


class CannotTravel(Exception):
    """A task, or its result, cannot be passed between processes."""


def python_command(module: str, function: str, *arguments: str) -> list[str]:
    """Calls a function in a new Python that imports what this one would, and nothing from the current folder."""
    ours = str(Path(__file__).parents[3])
    path = [entry or ours for entry in sys.path]  # an empty entry is the current folder
    code = f"import sys; sys.path[:] = {path!a}; from {module} import {function}; {function}(*sys.argv[1:])"
    return [sys.executable, "-P", "-c", code, *arguments]


class Process:
    """It belongs to one thread at a time, though any may `close` it. It also ends when this process does."""

    def __init__(self) -> None:
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        command = python_command(__name__, "serve")
        self._child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
        )
        self._sent: dict[int, Shared] = {}

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """The function's result, or its exception."""
        shared = {id(each): each for each in arguments if isinstance(each, Shared)}
        new = {key: each.value for key, each in shared.items() if key not in self._sent}
        stand_ins = [Shared(id(each)) if isinstance(each, Shared) else each for each in arguments]
        request = _packed((new, function, stand_ins))
        self._sent |= shared
        requests = self._child.stdin
        replies = self._child.stdout
        assert requests and replies
        try:
            pickle.dump(request, requests)
            requests.flush()
            reply = pickle.load(replies)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise IrisError(
                "A worker process stopped; the computer may be short of memory, so try fewer jobs."
            ) from None
        result, error = _unpacked(reply)
        if error:
            raise error
        return result

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        for pipe in filter(None, (self._child.stdin, self._child.stdout)):
            with suppress(OSError):
                pipe.close()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Method) and not value.can_be_made_again:
            raise CannotTravel(f"{value.name} was given as an object, whose state would not be shared.")
        return super().reducer_override(value)


def _packed(value: object) -> bytes:
    packed = io.BytesIO()
    try:
        _Packer(packed).dump(value)
    except Exception as error:
        raise CannotTravel(repr(error)) from error
    return packed.getvalue()


def _unpacked(packed: bytes) -> Any:
    try:
        return pickle.loads(packed)
    except Exception as error:
        raise CannotTravel(repr(error)) from error


def serve() -> None:
    """The other process's side: answer requests until there are no more."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C
    gc.set_threshold(COLLECT_EVERY)
    requests, replies = _take_pipes()
    single_threaded_libraries()
    shared: dict[int, Any] = {}
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            pickle.dump(_answer(pickle.load(requests), shared), replies)
            replies.flush()
    os._exit(0)


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """What a user's method prints must not get into the replies, so it goes to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # the system may allow less
            fcntl.fcntl(replies, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2 if sys.stderr else nowhere, 1)
    return requests, replies


def _answer(request: bytes, shared: dict[int, Any]) -> bytes:
    try:
        new, function, arguments = _unpacked(request)
        shared.update(new)
        values = [shared[each.value] if isinstance(each, Shared) else each for each in arguments]
        return _packed((function(*values), None))
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        try:
            return _packed((None, error))
        except CannotTravel as problem:
            return _packed((None, problem))
