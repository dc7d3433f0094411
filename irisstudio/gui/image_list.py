"""The images, grouped by eye."""

from itertools import groupby
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QTableView, QWidget

from irisstudio.gui.session import Session
from irisstudio.gui.theme import GREEN, SKY, VERMILION, icon, theme
from irisstudio.gui.widgets import column, label

Index = QModelIndex | QPersistentModelIndex
STATUS_ICONS = {
    "proposed": ("circle-outline",),
    "accepted": ("check-circle", GREEN),
    "edited": ("pencil-circle", SKY),
    "unusable": ("cancel", VERMILION),
}


class _Rows(QAbstractListModel):
    """Headings and images in one flat list, which a table shows at any length without laying it out."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._icons = {status: icon(*look) for status, look in STATUS_ICONS.items()}
        self.rows: list[tuple[bool, str]] = []
        """Whether each row is an image, and the image's name or the heading."""

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return (
            Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
            if self.rows[index.row()][0]
            else Qt.ItemFlag.NoItemFlags
        )

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_image, text = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return text.rpartition("/")[2] if is_image else text
        if role == Qt.ItemDataRole.DecorationRole and is_image:
            return self._icons[self._session.statuses.get(text, "proposed")]
        if role == Qt.ItemDataRole.FontRole and not is_image:
            font = QFont()
            font.setBold(True)
            return font
        return QColor(theme.colours.faint) if role == Qt.ItemDataRole.ForegroundRole and not is_image else None


class ImageList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model = _Rows(session)
        self.table = QTableView(showGrid=False)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setModel(self.model)
        self.table.setFrameShape(QTableView.Shape.NoFrame)
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.progress = label(role="faint")
        self.setLayout(column(self.table, column(self.progress, margin=6), spacing=0))
        self._arrange()
        self.table.selectionModel().currentChanged.connect(self._picked)
        session.current_changed.connect(self._show_current)
        session.edited.connect(self._show_progress)
        session.reloaded.connect(self._arrange)

    def _arrange(self) -> None:
        images = list(self._session.images.values())
        first_seen = {image.eye: k for k, image in reversed(list(enumerate(images)))}
        images.sort(key=lambda image: first_seen[image.eye])
        self._session.order = [image.name for image in images]
        self.model.beginResetModel()
        self.model.rows = [
            row
            for eye, group in groupby(images, lambda image: image.eye)
            for row in ((False, eye or "No eye label"), *((True, image.name) for image in group))
        ]
        self.model.endResetModel()
        self._show_current()
        self._show_progress()

    def _picked(self, index: QModelIndex) -> None:
        if index.isValid() and self.model.rows[index.row()][0]:
            self._session.select(self.model.rows[index.row()][1])

    def _show_current(self) -> None:
        self.table.setCurrentIndex(self.model.index(self.model.rows.index((True, self._session.current.name))))

    def _show_progress(self) -> None:
        self.progress.setText(f"{len(self._session.statuses):,} of {len(self._session.images):,} done")
        self.table.viewport().update()
