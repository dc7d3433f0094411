"""Compiling the kernels in another process, because compiling holds the GIL and would freeze the window."""

import hashlib
import logging
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path
from threading import Lock

from platformdirs import user_cache_path

import irisstudio.core
from irisstudio.workflows.runtime.process import python_command

log = logging.getLogger(__name__)
_lock = Lock()
_warm = False


@cache
def _marker() -> Path:
    """The file that says that this version's kernels are in the disk cache."""
    sources = sorted(Path(irisstudio.core.__file__).parent.rglob("*.py"))
    state = repr((sys.version, version("numba"), [(path, path.stat().st_mtime) for path in sources]))
    return user_cache_path("irisstudio") / f"compiled-{hashlib.sha256(state.encode()).hexdigest()[:16]}"


def is_compiled() -> bool:
    """Whether `ensure_compiled` would return at once."""
    return _warm or _marker().exists()


def ensure_compiled() -> None:
    """Block until the kernels are in the disk cache. Call it on a worker before the first use of a matcher."""
    global _warm
    with _lock:
        if not is_compiled():
            command = python_command(__name__, "compile_and_mark", str(_marker()))
            done = subprocess.run(command, capture_output=True, check=False)
            if done.returncode:
                log.warning("The kernels could not be compiled ahead:\n%s", done.stderr.decode(errors="replace"))
        _warm = True


def compile_all() -> None:
    from irisstudio.core.eye import Eye
    from irisstudio.core.match import MATCHERS
    from irisstudio.core.match.base import compare
    from irisstudio.core.segment import SEGMENTERS
    from irisstudio.core.synthetic.eye import Capture, render

    made = render(0, Capture.typical(0, 320, 240))
    eye = Eye(made.image, made.truth)
    for name in MATCHERS.built_in:
        compare(MATCHERS.create(name), eye, eye, explain=True)
    for name in SEGMENTERS.built_in:
        SEGMENTERS.create(name).segment(made.image)


def compile_and_mark(marker: str) -> None:
    compile_all()
    Path(marker).parent.mkdir(parents=True, exist_ok=True)
    Path(marker).touch()
