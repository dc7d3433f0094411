"""The tabs under the plots: rates, failures, worst pairs and the audit's findings."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTabWidget, QWidget

from irisstudio.figures import table as figures
from irisstudio.gui.glossary import terms_in
from irisstudio.gui.views.chart_view import export_button
from irisstudio.gui.widgets.basic import column, label
from irisstudio.gui.widgets.table import TableView

OpenRow = Callable[[int], object]
TAB_TITLES = {
    "discard": "Quality",
    "worst-genuine": "Worst genuine",
    "worst-impostor": "Worst impostors",
    "failed-images": "Failed images",
}
"""By the table's id, where its own title is too long for a tab."""
MOST_WRAPPED_ROWS = 200  # each must be measured whenever the table's width changes
NARROWEST, WIDEST = 72, 210  # of a column, in pixels, where a table has many


class Page(QWidget):
    content: figures.Table


class TablePage(Page):
    """A table with its notes. With an opener, a click or Enter on a row calls it."""

    def __init__(self, content: figures.Table, opener: OpenRow | None = None) -> None:
        super().__init__()
        self.content = content
        self._opener = opener
        columns = {title: "" if k < content.text_columns else "s" for k, title in enumerate(content.header)}
        self.table = TableView(columns, {title: terms_in(title) for title in columns})
        self.table.set_rows(content.rows)
        header = self.table.horizontalHeader()
        header.setMinimumSectionSize(NARROWEST)
        if opener:
            self.table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            self.table.clicked.connect(self._open)
            self.table.activated.connect(self._open)
        else:  # its texts are labels, which must be read whole
            header.setResizeContentsPrecision(len(content.rows))
            header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
            if content.text_columns > 1:
                header.setMaximumSectionSize(WIDEST)
        if content.text_columns == len(content.header):  # the last column is a sentence, and needs the room
            self.table.setTextElideMode(Qt.TextElideMode.ElideRight)
            if len(content.rows) <= MOST_WRAPPED_ROWS:
                self.table.setWordWrap(True)
                self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
            for k in range(len(content.header) - 1):
                header.setSectionResizeMode(k, QHeaderView.ResizeMode.ResizeToContents)
        notes = label(" ".join(content.all_notes), "faint")
        notes.setMargin(6)
        self.setLayout(column(self.table, notes, spacing=0))
        notes.setVisible(bool(content.all_notes))
        if not content.rows:
            self.table.hide()
            notes.setAlignment(Qt.AlignmentFlag.AlignCenter)

    def _open(self, index: QModelIndex) -> None:
        if self._opener:
            self._opener(index.row())

    def scroll_as(self, other: "TablePage") -> None:
        if (top := other.table.rowAt(0)) > 0:
            self.table.scrollTo(self.table.model().index(top, 0), TableView.ScrollHint.PositionAtTop)


class Pages(QTabWidget):
    def __init__(self, export: Callable[[str], object]) -> None:
        """`export` is given the id of the page in front."""
        super().__init__()
        self.pages: dict[str, Page] = {}
        self._wanted = ""
        self.export = export_button("Export this table as LaTeX or CSV")
        self.export.clicked.connect(lambda: export(self.current_id))
        self.setCornerWidget(self.export)
        self.setStyleSheet("QTabBar::tab { padding: 7px 9px; }")
        self.hide()

    @property
    def current_id(self) -> str:
        return next((key for key, page in self.pages.items() if page is self.currentWidget()), "")

    def set_pages(self, pages: Mapping[str, Page]) -> None:
        """Replace the tabs. The one in front stays so, and each list stays scrolled to where the user had got."""
        before = self.pages
        self._wanted = self.current_id or self._wanted
        self.clear()
        self.pages = dict(pages)
        for key, page in pages.items():
            title = TAB_TITLES.get(key, page.content.title)
            self.setTabToolTip(self.addTab(page, title.replace("&", "&&")), terms_in(title))
            if isinstance(page, TablePage) and isinstance(earlier := before.get(key), TablePage):
                page.scroll_as(earlier)
        for page in before.values():
            if isinstance(page, TablePage):  # the page of failures is kept, since it is slow to fill
                page.deleteLater()
        self.bring_up(self._wanted)
        self.setVisible(bool(pages))

    def bring_up(self, key: str) -> None:
        if key in self.pages:
            self.setCurrentWidget(self.pages[key])
