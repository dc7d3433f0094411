"""Opening the window from Python."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.methods.registry import Registry, is_reference
from irisstudio.core.segment import SEGMENTERS
from irisstudio.formats.depth import to_eight_bits
from irisstudio.formats.listings.listing import list_images
from irisstudio.formats.png import encode_png
from irisstudio.gui.shell.startup.launch import check_display, first_step, running, start_qt
from irisstudio.project.store import Project
from irisstudio.workflows.api.arguments import WrongArgument
from irisstudio.workflows.datasets.dataset import Dataset

if TYPE_CHECKING:
    from irisstudio.gui.shell.window import Window

Single = str | PathLike[str] | Project | Dataset | Eye | Array
Viewable = Single | Sequence[Single]


def view(*sources: Viewable, matcher: Any = None, segmenter: Any = None) -> None:
    """Open the window, and return when it is closed.

    Parameters
    ----------
    *sources
        One folder, list, project or dataset; or images, as paths, eyes, or grey (h, w) or RGB (h, w, 3) arrays. Arrays
        and several images open with no project, and two open as a pair in Match. With none, the start screen shows.
    matcher, segmenter
        A name, a `file.py:Class`, or a class or object of your own. Each is offered beside the built-in ones.
        A pair starts with this matcher. This segmenter makes the proposals, as if you had chosen it in Annotate.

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
        given = list(_paths_and_arrays(sources))
        paths = [_as_path(source, Path(folder, f"image {number}.png")) for number, source in enumerate(given, 1)]
        is_loose = len(paths) > 1 or any(isinstance(source, np.ndarray) for source in given)
        step = first_step(paths)
        start_qt()

        from irisstudio.gui.shell.window import Window

        window = Window()
        if is_loose:
            window.opener.open_images(paths, matcher=matcher_name, segmenter=segmenter_name)
        else:
            if segmenter_name:
                _choose_once_open(window, segmenter_name)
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


def _paths_and_arrays(sources: Iterable[object]) -> Iterator[Path | Array]:
    """What the caller gave, as paths and arrays of pixels."""
    for source in sources:
        if isinstance(source, str | PathLike):
            yield Path(source)
        elif isinstance(source, np.ndarray):
            yield source
        elif isinstance(source, Eye):
            yield source.image
        elif isinstance(source, Project):
            yield source.path
        elif isinstance(source, Dataset):
            yield from _paths_of(source)
        elif isinstance(source, list | tuple | Iterator):
            yield from _paths_and_arrays(source)
        else:
            raise WrongArgument(f"view shows images, folders, projects and datasets, not {type(source).__name__}.")


def _paths_of(dataset: Dataset) -> list[Path]:
    """What to open for a dataset: its project, its folder or its list; or its files, if it holds only some."""
    if dataset.project:
        return [dataset.project.path]
    listing = dataset.listing
    whole = listing.root / listing.source
    files = dict.fromkeys(image.path for image in listing.images)
    if files.keys() == {image.path for image in list_images(whole).images}:
        return [whole]
    return [listing.root / file for file in files]


def _choose_once_open(window: "Window", segmenter: str) -> None:
    from PySide6.QtCore import Qt

    def choose() -> None:
        if window.view:
            window.view.session.model.configure(segmenter_settings={}, segmenter=segmenter)

    window.opener.opened.connect(choose, Qt.ConnectionType.SingleShotConnection)


def _as_path(source: Path | Array, spare: Path) -> Path:
    """The path itself; or for an array, the `spare` path to which it is then written."""
    if isinstance(source, Path):
        return source
    if not source.size or not (source.ndim == 2 or (source.ndim == 3 and source.shape[2] == 3)):
        raise IrisError(f"An image must be grey (h, w) or RGB (h, w, 3), not {source.shape}.")
    spare.write_bytes(encode_png(to_eight_bits(source)))
    return spare


def _run_until_closed(window: "Window") -> None:
    """Show the window in a loop of its own, which also works where Qt is running already, as in a notebook."""
    from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop

    loop = QEventLoop()
    window.closed.connect(loop.quit)
    with running(window):
        window.show()
        loop.exec()
    window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
