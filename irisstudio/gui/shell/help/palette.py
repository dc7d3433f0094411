"""The command palette: any action, found by typing a part of its name."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QWidget

from irisstudio.gui.shell.help.shortcuts import submenu
from irisstudio.gui.widgets.basic import column, label
from irisstudio.gui.widgets.table import TableView

LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


@dataclass(frozen=True)
class Offer:
    text: str
    place: str
    """The menu or the tab that has it."""
    keys: str
    tip: str
    run: Callable[[], object]


def offers_of(place: str, actions: Iterable[QAction], before: Callable[[], object] = lambda: None) -> Iterator[Offer]:
    """An offer for each command of a menu and its submenus. `before` makes them usable, as by opening their tab."""
    for action in actions:
        text = action.text().replace("&&", "&")
        if menu := submenu(action):
            yield from offers_of(f"{place} › {text}", menu.actions(), before)
        elif text and action.isEnabled():

            def run(action: QAction = action) -> None:
                before()
                action.trigger()

            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            yield Offer(text, place, keys, action.statusTip(), run)


def best_first(offers: list[Offer], typed: str) -> list[Offer]:
    """The offers that hold every typed word, best first. A word in the name counts for more than one in the tip."""
    words = typed.casefold().split()

    def rank(offer: Offer) -> tuple[bool, int]:
        name = offer.text.casefold()
        return not name.startswith(" ".join(words)), sum(word not in name for word in words)

    def holds_all(offer: Offer) -> bool:
        whole = f"{offer.text} {offer.place} {offer.tip}".casefold()
        return all(word in whole for word in words)

    return sorted(filter(holds_all, offers), key=rank)


class Palette(QDialog):
    def __init__(self, parent: QWidget, offers: list[Offer], more: Iterator[list[Offer]]) -> None:
        """`more` may be slow, so it is drawn on a batch at a time once the palette is open."""
        super().__init__(parent)
        self.setWindowTitle("Find a command")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._offers = offers
        self.shown: list[Offer] = []
        self.field = QLineEdit(placeholderText="Type what you want to do")
        self.table = TableView({"Command": "", "Where": "s", "Keys": "s"})
        self.table.horizontalHeader().hide()
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._tip = label(role="faint")
        self._tip.setFixedHeight(2 * self.fontMetrics().lineSpacing())
        self.setLayout(column(self.field, self.table, self._tip, margin=10))
        self.resize(620, 420)
        self.move(parent.mapToGlobal(QPoint((parent.width() - self.width()) // 2, 60)))
        self.field.textChanged.connect(self._search)
        self.field.returnPressed.connect(self.accept)
        self.field.installEventFilter(self)
        self.table.picked.connect(lambda row: self._tip.setText(self.shown[row].tip))
        self.table.clicked.connect(self.accept)
        self._search("")
        self._more = more
        self._adding = QTimer(self, interval=60)
        self._adding.timeout.connect(self._add_batch)
        self._adding.start()

    @property
    def is_complete(self) -> bool:
        return not self._adding.isActive()

    def _add_batch(self) -> None:
        batch = next(self._more, None)
        if batch is None:
            self._adding.stop()
            return
        row = self.table.currentIndex().row()
        chosen = self.shown[row] if row > 0 else None
        self._offers += batch
        self._search(self.field.text())
        if chosen:
            self.table.selectRow(self.shown.index(chosen))

    def done(self, result: int) -> None:
        self._adding.stop()
        super().done(result)

    def _search(self, typed: str) -> None:
        self.shown = best_first(self._offers, typed)
        self.table.set_rows([(each.text, each.place, each.keys) for each in self.shown])
        self._tip.setText("" if self.shown else "No command has those words. The manual may: Help › Manual.")
        self.table.selectRow(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in LIST_KEYS:
            QApplication.sendEvent(self.table, event)
            return True
        return False

    def accept(self) -> None:
        row = self.table.currentIndex().row()
        if 0 <= row < len(self.shown):
            super().accept()
            self.shown[row].run()
