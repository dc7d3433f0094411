"""The strips across the top of the window: problems, and news that the user may want to act on."""

import logging
import sys
import textwrap
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import TracebackType

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QWidget

from irisstudio.core.errors import IrisError, MethodError
from irisstudio.gui.dialogs.text import show_text
from irisstudio.gui.widgets.basic import button, column, label, row

ButtonAction = Callable[[], object]
MOST_NOTICES = 2

log = logging.getLogger(__name__)


class Banner(QWidget):
    """A problem or a piece of news, in view until it is dismissed, and never in the way of the work."""

    raised = Signal(object)
    """An exception that nothing caught, from any thread."""
    dismissed = Signal()

    def __init__(self, *, is_problem: bool = True) -> None:
        super().__init__()
        self.setProperty("role", "banner" if is_problem else "notice")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.text = label(role="bad" if is_problem else "")
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._remedy: ButtonAction = self.hide
        self.remedy = button("", lambda: self._remedy())
        self.dismiss = button("Dismiss", self._dismiss)
        for each in (self.remedy, self.dismiss):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = row(self.text, self.remedy, self.dismiss)
        layout.setContentsMargins(14, 6, 8, 6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()
        self.raised.connect(self.tell_exception, Qt.ConnectionType.QueuedConnection)

    def _dismiss(self) -> None:
        self.hide()
        self.dismissed.emit()

    def clear(self) -> None:
        """Hide it, and let go of its button's action, which may hold a whole project."""
        self._remedy = self.hide
        self.hide()

    def tell(self, problem: str) -> None:
        self.offer(problem, "", self.hide)

    def offer(self, problem: str, remedy: str, run: ButtonAction) -> None:
        """Show a problem, with a button that does something about it."""
        self.text.setText(problem)
        self._remedy = run
        self.remedy.setText(remedy)
        self.remedy.setVisible(bool(remedy))
        self.show()

    def tell_exception(self, error: BaseException) -> None:
        """Show an exception. An `IrisError` speaks for itself; anything else is a fault of ours."""
        if isinstance(error, MethodError) and error.traceback:
            about = f"{error} After mending it, choose Edit › Reload your own methods."
            show = partial(show_text, self.window(), "Your method failed", about, error.traceback)
            self.offer(str(error), "Show the traceback", show)
        elif isinstance(error, IrisError):
            self.tell(str(error))
        else:
            details = "".join(traceback.format_exception(error))
            summary = textwrap.shorten(f"{type(error).__name__}: {error}", 200)
            copy = partial(QApplication.clipboard().setText, details)
            self.offer(f"Something unexpected went wrong ({summary}).", "Copy the details", copy)


class Notices(QWidget):
    """News, a strip for each piece. Acting on one dismisses it, which makes room for one that waits."""

    def __init__(self) -> None:
        super().__init__()
        self.banners: list[Banner] = []
        self._passing: Banner | None = None
        self._layout = column(spacing=0)
        self.setLayout(self._layout)

    def add(self, text: str, remedy: str = "", run: ButtonAction = lambda: None, *, first: bool = False) -> None:
        banner = Banner(is_problem=False)
        place = 0 if first else len(self.banners)
        self.banners.insert(place, banner)
        self._layout.insertWidget(place, banner)
        banner.offer(text, remedy, partial(self._act, banner, run))
        banner.dismissed.connect(partial(self._remove, banner))
        self._show_first()

    def add_passing(self, text: str, remedy: str, run: ButtonAction) -> None:
        """Add a notice that asks for nothing, and so goes by itself at `move_on`."""
        self.add(text, remedy, run)
        self._passing = self.banners[-1]

    def move_on(self) -> None:
        """Remove the passing notice, since the user has gone to another image."""
        if self._passing in self.banners:
            self._remove(self._passing)
        self._passing = None

    def clear(self) -> None:
        while self.banners:
            self._remove(self.banners[-1])

    def _act(self, banner: Banner, run: ButtonAction) -> None:
        self._remove(banner)
        run()

    def _remove(self, banner: Banner) -> None:
        self.banners.remove(banner)
        banner.hide()
        banner.deleteLater()
        self._show_first()

    def _show_first(self) -> None:
        for place, banner in enumerate(self.banners):
            banner.setVisible(place < MOST_NOTICES)


@contextmanager
def exceptions_shown(banner: Banner) -> Iterator[None]:
    """A window that was started from the desktop has no terminal for a traceback to go to."""

    def show(kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            QApplication.closeAllWindows()
        elif error:
            if not isinstance(error, IrisError):
                log.error("An exception was not caught.", exc_info=error)
                sys.__excepthook__(kind, error, trace)
            banner.raised.emit(error)

    before = sys.excepthook, threading.excepthook
    sys.excepthook = show
    threading.excepthook = lambda caught: show(caught.exc_type, caught.exc_value, caught.exc_traceback)
    try:
        yield
    finally:
        sys.excepthook, threading.excepthook = before
