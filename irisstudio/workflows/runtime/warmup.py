"""Compiling the kernels in another process, because compiling holds the GIL and would freeze the window."""

import hashlib
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from threading import Lock

from platformdirs import user_cache_path

import irisstudio.core

_lock = Lock()
_warm = False


def ensure_compiled() -> None:
    """Block until the kernels are in the disk cache. Call it on a worker before the first use of a matcher."""
    global _warm
    with _lock:
        if _warm:
            return
        sources = sorted(Path(irisstudio.core.__file__).parent.rglob("*.py"))
        state = repr((sys.version, version("numba"), [(path, path.stat().st_mtime) for path in sources]))
        marker = user_cache_path("irisstudio") / f"compiled-{hashlib.sha256(state.encode()).hexdigest()[:16]}"
        if not marker.exists():
            subprocess.run([sys.executable, "-m", __name__, str(marker)], capture_output=True, check=False)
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


if __name__ == "__main__":
    compile_all()
    Path(sys.argv[1]).parent.mkdir(parents=True, exist_ok=True)
    Path(sys.argv[1]).touch()
