"""The left-hand panel: the images, with filters, an order and the progress so far."""

from collections import Counter

from PySide6.QtCore import QEvent, QItemSelection, QModelIndex, QObject, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QListView, QMenu, QProgressBar, QTableView, QToolButton, QWidget

from irisstudio.core.support.words import counted
from irisstudio.gui.commands import Command, make_actions
from irisstudio.gui.dialogs.eye_label import NO_EYE, ask_for_eye
from irisstudio.gui.model.project_model import TO_DO
from irisstudio.gui.model.session import Session
from irisstudio.gui.shell.image_list.filters import BY_STATUS, Filter, RowFilter, by_attribute
from irisstudio.gui.shell.image_list.rows import Heading, RowPainter, Rows, eye_headings
from irisstudio.gui.shell.image_list.sort import SortChoice
from irisstudio.gui.theme import icon
from irisstudio.gui.widgets.basic import choice, column, label, row, set_progress
from irisstudio.gui.widgets.table import compact
from irisstudio.project.records import CONFIRMED, Edit, ImageChange


class _View(QTableView):
    heading_clicked = Signal(object, bool)

    def __init__(self, rows: Rows) -> None:
        super().__init__()
        self._rows = rows
        self.setModel(rows)
        compact(self)
        self.setItemDelegate(RowPainter(rows))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The left button folds an eye, and the right one selects its images."""
        at = self.rowAt(int(event.position().y()))
        if at >= 0 and isinstance(heading := self._rows.rows[at], Heading):
            self.heading_clicked.emit(heading, event.button() == Qt.MouseButton.RightButton)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scrollTo(self.currentIndex())

    def rows_in_view(self) -> range:
        last = self.rowAt(self.viewport().height())
        return range(max(self.rowAt(0), 0), len(self._rows.rows) if last < 0 else last + 1)

    def keyboardSearch(self, search: str) -> None:
        """A stray letter must not jump to another image."""


class ImageList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._filter = Filter()
        self._kept = ""
        """An image that is listed although the filter refuses it: the current one stays until the user moves on."""
        self._eyes: list[str] = []
        self._headings: list[Heading] = []
        self.model = Rows(session)
        self.table = _View(self.model)
        self.search = QLineEdit(placeholderText="Name, eye, note, attribute", clearButtonEnabled=True)
        self.search.addAction(icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self._conditions: list[RowFilter] = []
        self.status = choice()
        self.status.setToolTip("Show only the images with a status or an attribute")
        self.status.setMaxVisibleItems(24)
        self.eye = choice()
        self.eye.setToolTip("Show only the images of one eye")
        self.sort = SortChoice(session)
        self.eye.setView(QListView(uniformItemSizes=True))
        self.reverse = QToolButton()
        self.reverse.setIcon(icon("swap-vertical"))
        self.reverse.setCheckable(True)
        self.reverse.setToolTip("Reverse the order")
        self.progress = label(role="faint")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedHeight(4)
        controls = column(self.search, row(self.status, self.eye), row(self.sort, self.reverse, spacing=2), margin=6)
        self.setLayout(column(controls, self.table, column(self._bar, self.progress, margin=6, spacing=4), spacing=0))
        self._offer_conditions()
        self._reloaded()
        self.search.textChanged.connect(self._filter_changed)
        self.search.installEventFilter(self)
        self.status.currentIndexChanged.connect(self._filter_changed)
        self.eye.currentIndexChanged.connect(self._filter_changed)
        for each in (self.status, self.eye, self.sort):
            each.activated.connect(lambda: self.table.setFocus())
        self.sort.changed.connect(self._sorted)
        self.reverse.toggled.connect(self.sort.set_reversed)
        self.table.heading_clicked.connect(self._heading_clicked)
        self.table.selectionModel().currentChanged.connect(self._picked)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_menu)
        session.navigation.current_changed.connect(self._current_changed)
        session.model.settings_changed.connect(self._offer_conditions)
        session.model.edited.connect(self._edited)
        session.model.items_changed.connect(self._reloaded)
        session.model.reloaded.connect(self._reloaded)

    def find_image(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Return, Down and Escape hand the keys back from the search field; Escape clears it too."""
        is_press = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        key = event.key() if is_press and isinstance(event, QKeyEvent) else None
        if key not in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down, Qt.Key.Key_Escape):
            return False
        if key == Qt.Key.Key_Escape:
            self.search.clear()
        self.table.setFocus()
        return True

    # What is listed

    def _offer_conditions(self) -> None:
        """List the filters for the project's present attributes. A filter by one that is gone is dropped."""
        titles = BY_STATUS | by_attribute(self._session.model.settings.attributes)
        if list(titles) == self._conditions:
            return
        self._conditions = list(titles)
        is_kept = self._filter.condition in titles
        self.status.blockSignals(True)
        self.status.clear()
        self.status.addItems(list(titles.values()))
        self.status.setCurrentIndex(self._conditions.index(self._filter.condition) if is_kept else 0)
        self.status.view().setMinimumWidth(self.status.view().sizeHintForColumn(0) + 24)
        self.status.blockSignals(False)
        if not is_kept:
            self._filter_changed()

    def _passes(self, name: str) -> bool:
        return self._filter.passes(self._session.model.images[name], self._session.model.statuses.get(name))

    def _read_filter(self) -> None:
        eye = self._eyes[self.eye.currentIndex() - 1] if self.eye.currentIndex() > 0 else None
        words = self.search.text().casefold().split()
        self._filter = Filter(self._conditions[self.status.currentIndex()], eye, tuple(words))

    def _filter_changed(self) -> None:
        self._read_filter()
        self._kept = ""
        self._arrange()
        if self._session.navigation.order and not self._passes(self._session.current.name):
            self._session.navigation.select(self._session.navigation.order[0])
        self._session.navigation.order_changed.emit()

    def _sorted(self) -> None:
        self._arrange()
        if (
            self.sort.names
            and self._session.navigation.order
            and self.sort.is_awaited
            and not self._session.current.is_dragging
        ):
            self._session.navigation.select(self._session.navigation.order[0])
        self._session.navigation.order_changed.emit()

    def _reloaded(self) -> None:
        self._eyes = list(dict.fromkeys(image.eye for image in self._session.model.images.values()))
        self.eye.blockSignals(True)
        self.eye.setModel(QStringListModel(["Any eye", *(eye or NO_EYE for eye in self._eyes)], self.eye))
        self.eye.setCurrentIndex(self._eyes.index(self._filter.eye) + 1 if self._filter.eye in self._eyes else 0)
        self.eye.blockSignals(False)
        self._read_filter()
        self._kept = "" if self._passes(self._session.current.name) else self._session.current.name
        self._arrange()

    def _arrange(self) -> None:
        images = self._session.model.images
        names = list(images)
        if self.sort.names:  # images that came after the sorting go last
            names = [name for name in dict.fromkeys([*self.sort.names, *names]) if name in images]
        if self._filter != Filter():
            names = [name for name in names if name == self._kept or self._passes(name)]
        self._headings = [] if self.sort.names else eye_headings(map(images.__getitem__, names))
        if self.sort.is_reversed:
            self._headings.reverse()
        self._session.navigation.order = [name for heading in self._headings for name in heading.names] or names
        self.model.value_text = self.sort.value_text
        self._show_rows()

    def _show_rows(self) -> None:
        rows: list[Heading | str] = [] if self._headings else list(self._session.navigation.order)
        for heading in self._headings:
            rows += [heading] if heading.eye in self.model.folded else [heading, *heading.names]
        self.model.show(rows)
        self._show_current()
        self._show_progress()

    def _drop_kept(self) -> None:
        """Take one image out, which is much quicker than filtering a long list again."""
        name = self._kept
        self._kept = ""
        self._session.navigation.order.remove(name)
        self.model.remove(name)
        eye = self._session.model.images[name].eye
        if heading := next((each for each in self._headings if each.eye == eye), None):
            heading.names.remove(name)
            self.model.refresh(set(heading.names), self.table.rows_in_view())
            if not heading.names:
                self._headings.remove(heading)
                self.model.remove(heading)
        self._show_progress()

    def _edited(self, edit: Edit) -> None:
        current = self._session.current.name
        if any(isinstance(each, ImageChange) and each.before.eye != each.after.eye for each in edit.changes):
            self._reloaded()
        elif self._filter != Filter():
            self._kept = "" if self._passes(current) else current
            if any(each.image != current for each in edit.changes) or current not in self._session.navigation.order:
                self._arrange()
        self.model.refresh({change.image for change in edit.changes}, self.table.rows_in_view())
        self._show_progress()

    def _show_progress(self) -> None:
        model = self._session.model
        total = len(model.images)
        listed = len(self._session.navigation.order)
        counts = Counter(model.statuses.values())
        done = sum(counts[status] for status in CONFIRMED)
        text = f"{done:,} of {total:,} done"
        if counts["draft"]:
            text += f", {counted(counts['draft'], 'draft')}"
        if listed != total:
            text += f"\n{listed:,} shown" if listed else "\nNo image passes the filters"
        set_progress(self._bar, done, total)
        self.progress.setText(text)
        self.progress.setToolTip(", ".join(f"{counts[status]:,} {status}" for status in CONFIRMED))

    # The current image

    def next_to_do(self) -> None:
        """Go to the next listed image that is not done, starting again at the top after the last."""
        order = self._session.navigation.order
        current = self._session.current.name
        place = order.index(current) + 1 if current in order else 0
        statuses = self._session.model.statuses
        onwards = order[place:] + order[:place]
        found = next((name for name in onwards if statuses.get(name) in TO_DO), None)
        if found:
            self._session.navigation.select(found)
        else:
            self._session.said.emit("Every listed image is done.")

    def _picked(self, index: QModelIndex) -> None:
        if index.isValid() and isinstance(name := self.model.rows[index.row()], str):
            self._session.navigation.select(name)

    def _current_changed(self) -> None:
        current = self._session.current
        was_folded = current.image.eye in self.model.folded
        self.model.folded.discard(current.image.eye)
        if not self._passes(current.name):
            self._kept = current.name
            self._arrange()
            return
        if was_folded:
            self._show_rows()
        else:
            self._show_current()
        if self._kept:  # last, because Qt would pick another image if the current row went
            self._drop_kept()

    def _show_current(self) -> None:
        name = self._session.current.name
        shown = self.table.currentIndex().row()
        if (shown < 0 or self.model.rows[shown] != name) and name in self.model.rows:
            self._select_rows(self.model.rows.index(name), 1)

    def _select_rows(self, first: int, count: int) -> None:
        """Not `selectRow`, which would extend the selection if Ctrl or Shift were down."""
        selection = self.table.selectionModel()
        top = self.model.index(first, 0)
        rows = QItemSelection(top, self.model.index(first + count - 1, 0))
        if first not in self.table.rows_in_view()[:-1]:  # a jump shows what comes next, and spares a scroll a step
            self.table.scrollTo(self.model.index(max(first - 2, 0), 0), QTableView.ScrollHint.PositionAtTop)
        selection.select(rows, selection.SelectionFlag.ClearAndSelect)
        selection.setCurrentIndex(top, selection.SelectionFlag.NoUpdate)

    # Eyes

    def _heading_clicked(self, heading: Heading, selects: bool) -> None:
        scrolled = self.table.verticalScrollBar().value()
        self.model.folded = self.model.folded - {heading.eye} if selects else self.model.folded ^ {heading.eye}
        self._show_rows()
        if selects:
            self._session.navigation.select(heading.names[0])
            self._select_rows(self.model.rows.index(heading.names[0]), len(heading.names))
        self.table.verticalScrollBar().setValue(scrolled)

    def fold_all(self) -> None:
        """Or unfold them, if any is folded."""
        self.model.folded = set() if self.model.folded else set(self._eyes)
        self._show_rows()

    def _show_menu(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        commands = Command("Set the eye label…", self.relabel), Command("Fold or unfold all eyes", self.fold_all)
        menu.addActions(make_actions(menu, commands))
        menu.popup(self.cursor().pos())

    def relabel(self) -> None:
        """Ask for the eye label of the selected images."""
        spans = self.table.selectionModel().selection()
        names: list[str] = []
        for span in map(spans.at, range(spans.count())):
            rows = self.model.rows[span.top() : span.bottom() + 1]
            names += [each for each in rows if isinstance(each, str)]  # the others are headings
        ask_for_eye(self, self._session, names or [self._session.current.name])
