"""The rows of the image list: how each image and each eye is shown."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from irisstudio.formats.listings.listing import ImageRef
from irisstudio.gui.dialogs.eye_label import NO_EYE
from irisstudio.gui.model.project_model import TO_DO
from irisstudio.gui.model.session import Session
from irisstudio.gui.shell.image_list.filters import attribute_words
from irisstudio.gui.theme import GREEN, GREY, ORANGE, SKY, VERMILION, icon_pixmap, theme
from irisstudio.gui.widgets.basic import plain_tip
from irisstudio.gui.widgets.table import DataRole, Index

STATUS_ICONS = {
    None: ("circle-outline", GREY),
    "proposed": ("circle-half-full", GREY),
    "draft": ("progress-pencil", ORANGE),
    "accepted": ("check-circle", GREEN),
    "edited": ("pencil-circle", SKY),
    "unusable": ("cancel", VERMILION),
}
STATUS_WORDS = {None: "to do", "proposed": "unfinished", "draft": "a draft, which Space makes ground truth"}


@dataclass(frozen=True, eq=False, slots=True)
class Heading:
    eye: str
    names: list[str]


def eye_headings(images: Iterable[ImageRef]) -> list[Heading]:
    """The eyes in the order in which they first appear."""
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for image in images:
        groups[image.eye].append(image.name)
    return [Heading(*group) for group in groups.items()]


class Rows(QAbstractTableModel):
    """Headings and images in one flat list, which a table shows at any length without laying it out."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows: list[Heading | str] = []
        self.folded: set[str] = set()
        self.value_text: Callable[[str], str] | None = None
        """What an image is sorted by, when the list is flat."""

    def show(self, rows: list[Heading | str]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def remove(self, row: Heading | str) -> None:
        if row in self.rows:
            at = self.rows.index(row)
            self.beginRemoveRows(QModelIndex(), at, at)
            del self.rows[at]
            self.endRemoveRows()

    def refresh(self, names: set[str], among: range) -> None:
        """Repaint the rows of these images, and of their eyes."""
        for at in among:
            row = self.rows[at]
            if row in names if isinstance(row, str) else not names.isdisjoint(row.names):
                self.dataChanged.emit(self.index(at, 0), self.index(at, 0))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _IMAGE_FLAGS if isinstance(self.rows[index.row()], str) else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = DataRole.DisplayRole) -> Any:
        name = self.rows[index.row()]
        if role == DataRole.ToolTipRole and isinstance(name, str):
            image = self._session.model.images[name]
            status = self._session.model.statuses.get(name)
            facts = ", ".join((image.eye or NO_EYE, STATUS_WORDS.get(status) or str(status), *attribute_words(image)))
            return plain_tip(f"{name}\n{facts}\n{image.note}".strip())
        return self.parts_of(name)[1] if role == DataRole.DisplayRole else None

    def parts_of(self, row: Heading | str) -> tuple[tuple[str, str], str, str]:
        """A row's icon with its colour, its text, and what stands at its right end."""
        statuses = self._session.model.statuses
        if isinstance(row, Heading):
            done = sum(statuses.get(name) not in TO_DO for name in row.names)
            chevron = "chevron-right" if row.eye in self.folded else "chevron-down"
            return (chevron, GREY), row.eye or NO_EYE, f"{done}/{len(row.names)}"
        mark = STATUS_ICONS[statuses.get(row)]
        image = self._session.model.images[row]
        if self.value_text:
            return mark, row, self.value_text(row)
        return mark, row.rpartition("/")[2], "note" if image.note else "tagged" if image.attributes else ""


class RowPainter(QStyledItemDelegate):
    """Qt's own would ask the model a dozen questions a row, and a filtered list is painted anew at every accept."""

    def __init__(self, rows: Rows) -> None:
        super().__init__(rows)
        self._rows = rows
        self._plain = QFont()
        self._bold = QFont()
        self._bold.setBold(True)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row = self._rows.rows[index.row()]
        area = option.rect
        colours = theme.colours
        (mark, mark_colour), text, beside = self._rows.parts_of(row)
        is_image = isinstance(row, str)
        strong = colours.text if is_image else colours.faint
        faint = colours.faint
        if _SELECTED in option.state:
            painter.fillRect(area, QColor(colours.accent))
            mark_colour = strong = faint = "white"
        painter.drawPixmap(area.left() + 4, area.center().y() - 7, icon_pixmap(mark, mark_colour, 16))
        area = area.adjusted(26, 0, -4, 0)
        if beside:
            painter.setFont(self._plain)
            painter.setPen(QColor(faint))
            painter.drawText(area, _RIGHT, beside)
            area.adjust(0, 0, -option.fontMetrics.horizontalAdvance(beside) - 8, 0)
        painter.setFont(self._plain if is_image else self._bold)
        painter.setPen(QColor(strong))
        painter.drawText(area, _LEFT, painter.fontMetrics().elidedText(text, _KEEP_END, area.width()))


# These are needed thousands of times a second, and Qt's enumerations are slow to look up.
_IMAGE_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_SELECTED = QStyle.StateFlag.State_Selected
_KEEP_END = Qt.TextElideMode.ElideLeft
_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_RIGHT = _LEFT | Qt.AlignmentFlag.AlignRight
