"""A read-only table of plain text that stays quick at any length."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView

from irisstudio.gui.widgets.basic import plain_tip

Index = QModelIndex | QPersistentModelIndex
DataRole = Qt.ItemDataRole
# Every paint of a table needs these hundreds of times, and Qt's enumerations are slow to look up.
_ALIGNMENT = DataRole.TextAlignmentRole
_TEXTS = DataRole.DisplayRole, DataRole.ToolTipRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def compact(view: QTableView) -> None:
    """Give a view the look of every list and table: whole rows, no grid, one line a row."""
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setFrameShape(QTableView.Shape.NoFrame)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 8)


class _Cells(QAbstractTableModel):
    def __init__(self, columns: dict[str, str], tips: Mapping[str, str]) -> None:
        super().__init__()
        self.tips = tips
        self.titles = list(columns)
        self.formats = list(columns.values())
        self.rows: Sequence[Sequence[object]] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.titles)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return _RIGHT if self.formats[column] else _LEFT

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == DataRole.TextAlignmentRole:
            return self._alignment(section)
        if role == DataRole.ToolTipRole and (tip := self.tips.get(self.titles[section])):
            return plain_tip(tip)
        return self.titles[section] if role == DataRole.DisplayRole else None

    def data(self, index: Index, role: int = DataRole.DisplayRole) -> Any:
        if role == _ALIGNMENT:
            return self._alignment(index.column())
        if role not in _TEXTS:
            return None
        value = self.rows[index.row()][index.column()]
        if isinstance(value, str):
            text = value
        elif value is None or value != value:  # only NaN differs from itself
            text = "–"
        else:
            text = format(value, self.formats[index.column()])
        return text if role == DataRole.DisplayRole else plain_tip(text)


class TableView(QTableView):
    """`columns` maps each title to a number format such as ".3f", or to "" for text. None and NaN show as a dash."""

    picked = Signal(int)
    """The current row changed, by mouse, key or `selectRow`."""

    def __init__(self, columns: dict[str, str], tips: Mapping[str, str] | None = None) -> None:
        """`tips` explains titles, mostly in the words of the glossary."""
        super().__init__()
        self.cells = _Cells(columns, tips or {})
        self.setModel(self.cells)
        compact(self)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setMinimumSectionSize(self.fontMetrics().horizontalAdvance("00.0000"))
        header.setResizeContentsPrecision(0)  # measure the rows in view only
        for index, number_format in enumerate(columns.values()):
            mode = QHeaderView.ResizeMode
            header.setSectionResizeMode(index, mode.ResizeToContents if number_format else mode.Stretch)
        self.selectionModel().currentRowChanged.connect(self._pick)

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid():
            self.picked.emit(index.row())

    def keyboardSearch(self, search: str) -> None:
        """Letters are the workspace's shortcuts; a stray one must not jump to another row."""

    def set_rows(self, rows: Sequence[Sequence[object]]) -> None:
        self.cells.beginResetModel()
        self.cells.rows = rows
        self.cells.endResetModel()

    def fit_height(self) -> None:
        """Be as tall as the rows, for a short table in a panel that scrolls."""
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + 2)
