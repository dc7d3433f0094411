"""Every version that the current image has had in the person's layer, to look at and to restore."""

import time

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from irisstudio.core.segmentation import Segmentation
from irisstudio.gui.model.session import Session
from irisstudio.gui.theme import PURPLE
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.overlays import paint_outlines
from irisstudio.gui.views.tools.editing import CURVE_NAMES
from irisstudio.gui.widgets.basic import button, column
from irisstudio.project.records import Edit, Entry, EntryChange

ROWS_IN_VIEW = 5
MOST_VERSIONS = 100
PIECES = CURVE_NAMES | {"occlusion": "paint", "base": "mask", "regions": "regions", "landmarks": "points"}


def summary(entry: Entry, earlier: Entry | None) -> str:
    """What a version changed, or else its status."""
    now = entry.segmentation
    before = earlier.segmentation if earlier else Segmentation()
    changed = ", ".join(name for piece, name in PIECES.items() if getattr(now, piece) != getattr(before, piece))
    return {"draft": changed or "draft", "proposed": "unfinished"}.get(entry.status, entry.status)


class HistoryPanel(QWidget):
    """Newest first, and last the proposal. The chosen version is drawn over the eye."""

    def __init__(self, session: Session, view: EyeView) -> None:
        super().__init__()
        self._session = session
        self._view = view
        self._versions: list[Entry] = []
        self._listed: object = None
        self.list = QListWidget()
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFixedHeight(ROWS_IN_VIEW * (self.fontMetrics().height() + 2) + 6)
        self.list.currentRowChanged.connect(self._choose)
        self.list.itemActivated.connect(self.restore)
        self.restore_button = button("Restore this version", self.restore)
        self.setLayout(column(self.list, self.restore_button))
        view.overlays["history"] = self._paint

    def showEvent(self, event: QShowEvent) -> None:
        self.follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self.list.setCurrentRow(-1)

    def follow(self) -> None:
        """List the current image's versions again, if they have changed and the panel is in view."""
        session = self._session
        document = session.current
        state = (
            document.name,
            session.model.layer,
            *(entry and entry.revision for entry in (document.own, document.proposal)),
        )
        if not self.isVisible() or state == self._listed:
            return
        self._listed = state
        self._show([])

        def read() -> list[Entry]:
            return session.model.layers.versions(document.name, MOST_VERSIONS)[::-1]

        session.workers.loader.run(read, self._show, key=self)

    def _show(self, stored: list[Entry]) -> None:
        document = self._session.current
        self.list.clear()
        self._versions = list(stored)
        for entry, earlier in zip(stored, [*stored[1:], document.proposal], strict=False):
            is_current = document.own and entry.revision == document.own.revision
            when = time.strftime("%d %b %H:%M:%S", time.localtime(entry.time))
            self._add(f"{when}  {summary(entry, earlier)}", is_current=bool(is_current))
        if document.proposal:
            self._versions.append(document.proposal)
            self._add("The proposal", is_current=document.own is None)
        self._choose()

    def _add(self, text: str, *, is_current: bool) -> None:
        item = QListWidgetItem(text, self.list)
        font = item.font()
        font.setBold(is_current)
        item.setFont(font)
        item.setToolTip(f"{text}\nThis is the current version." if is_current else text)

    @property
    def _chosen(self) -> Entry | None:
        """The chosen version, unless it is the current one."""
        row = self.list.currentRow()
        current = self._session.current.entry
        entry = self._versions[row] if 0 <= row < len(self._versions) else None
        return None if entry and current and entry.revision == current.revision else entry

    def _choose(self) -> None:
        self.restore_button.setEnabled(self._chosen is not None)
        self._view.redraw()

    def _paint(self, painter: QPainter) -> None:
        if chosen := self._chosen:
            paint_outlines(painter, chosen.segmentation, dashed=True, colour=PURPLE)

    def restore(self) -> None:
        """Bring the chosen version back as a new one. Going back to the proposal leaves the image to be done."""
        document = self._session.current
        if old := self._chosen:
            new = None if old is document.proposal else Entry(old.status, old.segmentation, old.origin, old.assisted)
            change = EntryChange(document.name, self._session.model.layer, document.own, new)
            self._session.model.commit(Edit("Restore a version", (change,)))
            self._view.setFocus()
