"""The rows of the image list: which images pass the filters, and how each is shown."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QFont, QIcon

from irisstudio.formats.listing import ImageRef
from irisstudio.gui.session import Session
from irisstudio.gui.table import Index, Role
from irisstudio.gui.theme import GREEN, SKY, VERMILION, icon, theme
from irisstudio.gui.widgets import plain_tip

NO_EYE = "No eye label"
STATUS_ICONS = {
    None: ("circle-outline",),
    "proposed": ("circle-half-full",),
    "accepted": ("check-circle", GREEN),
    "edited": ("pencil-circle", SKY),
    "unusable": ("cancel", VERMILION),
}
STATUS_WORDS = {None: "to do", "proposed": "unfinished"}
TO_DO = (None, "proposed")
STATUS_FILTERS: dict[str, Callable[[ImageRef, str | None], bool]] = {
    "Any status": lambda image, status: True,
    "To do": lambda image, status: status in TO_DO,
    "Done": lambda image, status: status not in TO_DO,
    "Accepted": lambda image, status: status == "accepted",
    "Edited": lambda image, status: status == "edited",
    "Unusable": lambda image, status: status == "unusable",
    "Unfinished": lambda image, status: status == "proposed",
    "Flag or note": lambda image, status: bool(image.flags or image.note),
}


@dataclass(frozen=True)
class Filter:
    status: str = "Any status"
    eye: str | None = None
    words: tuple[str, ...] = ()
    """Each must be in the image's name, eye label, note or flags."""

    def passes(self, image: ImageRef, status: str | None) -> bool:
        if self.eye not in (None, image.eye) or not STATUS_FILTERS[self.status](image, status):
            return False
        text = " ".join((image.name, image.eye, image.note, *image.flags)).casefold() if self.words else ""
        return all(map(text.__contains__, self.words))


@dataclass(frozen=True, eq=False, slots=True)
class Heading:
    eye: str
    names: list[str]


def by_eye(images: Iterable[ImageRef]) -> list[Heading]:
    """The eyes in the order in which they first appear."""
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for image in images:
        groups[image.eye].append(image.name)
    return [Heading(*group) for group in groups.items()]


@cache
def _row_icon(*look: str) -> QIcon:
    """Drawn once for each screen scale: a font icon would run Python code for every row that is painted."""
    drawn = QIcon()
    for side in (16, 20, 24, 32, 48):
        drawn.addPixmap(icon(*look).pixmap(QSize(side, side), 1.0))
        drawn.addPixmap(icon(look[0], "white").pixmap(QSize(side, side), 1.0), QIcon.Mode.Selected)
    return drawn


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
                for column in range(2):  # for a range of cells, Qt repaints the whole view
                    self.dataChanged.emit(self.index(at, column), self.index(at, column))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return 2

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _IMAGE_FLAGS if isinstance(self.rows[index.row()], str) else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES:
            return None
        row = self.rows[index.row()]
        if index.column():
            return self._beside(row, role)
        return self._image(row, role) if isinstance(row, str) else self._heading(row, role)

    def _image(self, name: str, role: int) -> Any:
        status = self._session.statuses.get(name)
        if role == Role.DisplayRole:
            return name if self.value_text else name.rpartition("/")[2]
        if role == Role.ToolTipRole:
            image = self._session.images[name]
            facts = ", ".join((image.eye or NO_EYE, STATUS_WORDS.get(status) or str(status), *sorted(image.flags)))
            return plain_tip(f"{name}\n{facts}\n{image.note}".strip())
        return _row_icon(*STATUS_ICONS[status]) if role == Role.DecorationRole else None

    def _heading(self, heading: Heading, role: int) -> Any:
        if role == Role.DisplayRole:
            return heading.eye or NO_EYE
        if role == Role.DecorationRole:
            return _row_icon("chevron-right" if heading.eye in self.folded else "chevron-down")
        if role == Role.FontRole:
            font = QFont()
            font.setBold(True)
            return font
        return QColor(theme.colours.faint) if role == Role.ForegroundRole else None

    def _beside(self, row: Heading | str, role: int) -> Any:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role != Role.DisplayRole:
            return QColor(theme.colours.faint) if role == Role.ForegroundRole else None
        if isinstance(row, Heading):
            return f"{sum(self._session.statuses.get(name) not in TO_DO for name in row.names)}/{len(row.names)}"
        if self.value_text:
            return self.value_text(row)
        image = self._session.images[row]
        return "flag" if image.flags else "note" if image.note else ""


# Qt asks for these thousands of times a second, and its enumerations are slow to look up.
_IMAGE_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_ROLES = frozenset(
    (
        Role.DisplayRole,
        Role.DecorationRole,
        Role.ToolTipRole,
        Role.FontRole,
        Role.ForegroundRole,
        Role.TextAlignmentRole,
    )
)
