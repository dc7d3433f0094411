"""The tabs under the plots: rates, worst pairs, failures and the audit's findings."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTabWidget, QWidget

from irisstudio.figures import report
from irisstudio.gui.widgets.basic import column, label
from irisstudio.gui.widgets.table import Table

Opener = Callable[[int], object]


class Page(QWidget):
    """A table with its notes. With an opener, a click or Enter on a row calls it."""

    def __init__(self, content: report.Table, opener: Opener | None = None) -> None:
        super().__init__()
        self.content, self._opener = content, opener
        self.table = Table({title: "s" * (k >= content.text_columns) for k, title in enumerate(content.header)})
        self.table.set_rows(content.rows)
        self.table.horizontalHeader().setMinimumSectionSize(116 if len(content.header) < 7 else 90)
        if opener:
            self.table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            self.table.clicked.connect(self._open)
            self.table.activated.connect(self._open)
        if content.text_columns == len(content.header):  # the last column is a sentence, and needs the room
            self.table.setTextElideMode(Qt.TextElideMode.ElideRight)
            for k in range(len(content.header) - 1):
                self.table.horizontalHeader().setSectionResizeMode(k, QHeaderView.ResizeMode.ResizeToContents)
        notes = label("  ".join(content.notes), "faint")
        notes.setMargin(6)
        self.setLayout(column(self.table, notes, spacing=0))
        notes.setVisible(bool(content.notes))
        if not content.rows:
            self.table.hide()
            notes.setAlignment(Qt.AlignmentFlag.AlignCenter)

    def _open(self, index: QModelIndex) -> None:
        if self._opener:
            self._opener(index.row())


class Pages(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pages: dict[str, Page] = {}
        self.hide()

    def set_pages(self, contents: Sequence[tuple[report.Table, Opener | None]]) -> None:
        """The tab in front stays so, and each list stays scrolled to where the user had got."""
        before = self.pages
        shown = next((title for title, page in before.items() if page is self.currentWidget()), "")
        self.clear()
        self.pages = {content.title: Page(content, opener) for content, opener in contents}
        for title, page in self.pages.items():
            self.addTab(page, title)
            if title in before and (top := before[title].table.rowAt(0)) > 0:
                page.table.scrollTo(page.table.model().index(top, 0), Table.ScrollHint.PositionAtTop)
        for page in before.values():
            page.deleteLater()
        self.bring_up(shown)
        self.setVisible(bool(contents))

    def bring_up(self, title: str) -> None:
        if title in self.pages:
            self.setCurrentWidget(self.pages[title])
