"""Opening the window from Python."""

from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.core.methods.registry import Registry, is_reference
from irisstudio.core.segment import SEGMENTERS
from irisstudio.formats.depth import to_eight_bits
from irisstudio.formats.images import encode_png
from irisstudio.gui.shell.startup.launch import check_display, first_step, running, start_qt
from irisstudio.project.store import Project

if TYPE_CHECKING:
    from irisstudio.gui.shell.window import Window

Viewable = str | PathLike[str] | Project | Array


def view(*sources: Viewable, matcher: Any = None, segmenter: Any = None) -> None:
    """Open the window, and return when it is closed.

    Parameters
    ----------
    *sources
        One folder, list or project; or images, as paths or as grey (h, w) or RGB (h, w, 3) arrays. Arrays and
        several images open with no project, and two open as a pair in Match. With none, the start screen shows.
    matcher, segmenter
        A name, a `file.py:Class`, or a class or object of your own. Each is offered beside the built-in ones.
        A pair starts with this matcher, and images with no project start with this segmenter.

    Raises
    ------
    IrisError
        If there is no display, or a source or a method cannot be read.

    Examples
    --------
    >>> import irisstudio
    >>> irisstudio.view("eyes/images/001-L/001-L-01.png", "eyes/images/001-L/001-L-02.png")  # doctest: +SKIP
    """
    check_display()
    matcher_name = _offer(MATCHERS, matcher)
    segmenter_name = _offer(SEGMENTERS, segmenter)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        paths = [_as_path(source, Path(folder, f"image {number}.png")) for number, source in enumerate(sources, 1)]
        is_loose = len(paths) > 1 or any(isinstance(source, np.ndarray) for source in sources)
        step = first_step(paths)
        start_qt()

        from irisstudio.gui.shell.window import Window

        window = Window()
        if is_loose:
            window.opener.open_images(paths, matcher=matcher_name, segmenter=segmenter_name)
        else:
            step(window)
        _run_until_closed(window)


def _offer(methods: Registry[Any], choice: Any) -> str | None:
    """The name by which the window knows the method."""
    if choice is None:
        return None
    if isinstance(choice, str | PathLike):
        text = str(choice)
        return methods.add(text)[0] if is_reference(text) and text not in methods else methods[text].name
    return methods.add_object(choice)


def _as_path(source: Viewable, spare: Path) -> Path:
    """An array is written to the `spare` path."""
    if isinstance(source, Project):
        return source.path
    if not isinstance(source, np.ndarray):
        return Path(source)
    if not source.size or not (source.ndim == 2 or (source.ndim == 3 and source.shape[2] == 3)):
        raise IrisError(f"An image must be grey (h, w) or RGB (h, w, 3), not {source.shape}.")
    spare.write_bytes(encode_png(to_eight_bits(source)))
    return spare


def _run_until_closed(window: "Window") -> None:
    """In a loop of its own, which also works inside a notebook or a program that has Qt running already."""
    from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop

    loop = QEventLoop()
    window.closed.connect(loop.quit)
    with running(window):
        window.show()
        loop.exec()
    window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
