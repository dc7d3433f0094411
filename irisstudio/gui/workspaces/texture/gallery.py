"""Patches as thumbnails: the labelled ones, the suggested ones, and those that the model disputes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QItemSelection, QItemSelectionModel, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QListView, QStackedWidget, QTabBar, QWidget

from irisstudio.core.texture.patches import TITLES, Patch
from irisstudio.gui.model.look import Look
from irisstudio.gui.views.sheet import as_qimage
from irisstudio.gui.views.tones import strip_shades
from irisstudio.gui.widgets.basic import button, choice, column, label, plain_tip, row
from irisstudio.gui.widgets.table import DataRole, Index
from irisstudio.gui.workspaces.texture.labelling import COLOURS, Labelling
from irisstudio.gui.workspaces.texture.library import Library
from irisstudio.project.records import Edit, PatchChange
from irisstudio.workflows.training.patches import Cutout
from irisstudio.workflows.training.quality.held_out import disagreements

LABELLED, SUGGESTED, DISPUTED = range(3)
TABS = ("Labelled", "Suggested", "Disputed")
EMPTY = (
    "No patches here yet.\n\nClick or drag on the iris to label some, or press S to be asked about the most useful.",
    "S finds the patches that would teach the model most.\n\nShift+S finds plain examples of each class.",
    "The model disagrees with no labelled patch here.",
)
THUMBNAIL = QSize(130, 32)
CLASS_BAR = 3


class Shown(NamedTuple):
    image: str
    patch: Patch
    suggestion: Cutout | None = None
    """A labelled patch's pixels are in the library, once it has read them."""


def _thumbnail(patch: Patch, cutout: Cutout | None, look: Look) -> QIcon:
    """A patch's icon, in the tones of its strip, over a bar in its class's colour."""
    picture = QPixmap(THUMBNAIL)
    picture.fill(QColor(COLOURS[patch.label]))
    area = picture.rect().adjusted(0, 0, 0, -CLASS_BAR)
    with QPainter(picture) as painter:
        painter.fillRect(area, QColor("gray"))
        if cutout:
            shades = strip_shades(cutout.pixels, cutout.iris_tone, look)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, as_qimage(shades))
    made = QIcon(picture)
    made.addPixmap(picture, QIcon.Mode.Selected)  # or the style would tint the texture
    return made


class _Thumbnails(QAbstractListModel):
    def __init__(self, labelling: Labelling, library: Library, parent: QWidget) -> None:
        super().__init__(parent)
        self._project = labelling.session.model
        self._library = library
        self.shown: Sequence[Shown] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.shown)

    def data(self, index: Index, role: int = DataRole.DisplayRole) -> Any:
        if role not in (DataRole.DecorationRole, DataRole.ToolTipRole, DataRole.DisplayRole):
            return None
        image, patch, suggestion = self.shown[index.row()]
        judged = None if suggestion else self._library.judged(image, patch.key)
        if role == DataRole.DecorationRole:
            return _thumbnail(patch, judged.cutout if judged else suggestion, self._project.look)
        if role == DataRole.ToolTipRole:
            why = "" if judged or suggestion else self._library.left_out.get(image, "Not read yet, or off the ring.")
            return plain_tip(f"{image}\n{why}".strip())
        title = TITLES[patch.label]
        return f"{title} · {judged.quality:.2f}" if judged else f"{title}?" if suggestion else title


class PatchGallery(QWidget):
    """Choosing a thumbnail opens its image and selects the patch there."""

    def __init__(self, labelling: Labelling, library: Library) -> None:
        super().__init__()
        self._labelling = labelling
        self._library = library
        self._session = labelling.session
        self._is_syncing = False
        self.tabs = QTabBar(drawBase=False, expanding=True, usesScrollButtons=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title in TABS:
            self.tabs.addTab(title)
        self.classes = choice(["", *TITLES])
        self._thumbnails = _Thumbnails(labelling, library, self)
        self.view = QListView(viewMode=QListView.ViewMode.IconMode, uniformItemSizes=True)
        self.view.setIconSize(THUMBNAIL)
        self.view.setGridSize(THUMBNAIL + QSize(10, self.fontMetrics().height() + 12))
        self.view.setMovement(QListView.Movement.Static)
        self.view.setResizeMode(QListView.ResizeMode.Adjust)
        self.view.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.view.setModel(self._thumbnails)
        self._empty = label(role="faint")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._empty.setMargin(16)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._empty)
        self._pages.addWidget(self.view)
        self._accept = button("", self.accept, primary=True)
        self._remove = button("", labelling.delete)
        self.setLayout(column(self.tabs, self.classes, self._pages, row(self._accept, self._remove), margin=6))
        self.setMinimumWidth(2 * self.view.gridSize().width() + 34)
        self.view.selectionModel().selectionChanged.connect(self._picked)
        self.tabs.currentChanged.connect(self._turned)
        self.classes.currentIndexChanged.connect(self._turned)
        library.progressed.connect(self.view.viewport().update)
        library.changed.connect(self._judged_again)
        labelling.suggestions_changed.connect(self.refresh)
        labelling.changed.connect(self._show_selection)
        self._session.model.edited.connect(self._edited)
        self._session.model.reloaded.connect(self.refresh)
        self._session.model.look_changed.connect(self.view.viewport().update)
        self.refresh()

    @property
    def shown(self) -> Sequence[Shown]:
        return self._thumbnails.shown

    def accept(self) -> None:
        """Accept the selected suggestions or, of plain examples, all that are shown.

        Doubtful ones need an answer each.
        """
        if self.tabs.currentIndex() != SUGGESTED:
            return
        labelling = self._labelling
        everything = [] if labelling.is_asking else [each.suggestion for each in self.shown if each.suggestion]
        labelling.accept(labelling.selected_suggestions() or everything)
        if not labelling.suggestions:
            self.tabs.setCurrentIndex(LABELLED)

    def _contents(self) -> list[Shown]:
        if self.tabs.currentIndex() == DISPUTED:
            cutouts = self._library.cutouts
            disputed = (cutouts[k] for k in disagreements(cutouts, self._library.qualities))
            return [Shown(each.image.name, each.patch) for each in disputed]
        if self.tabs.currentIndex() == SUGGESTED:
            return [Shown(each.image.name, each.patch, each) for each in self._labelling.suggestions]
        return [Shown(name, patch) for name, found in self._session.model.patches.items() for patch in found]

    def _edited(self, edit: Edit) -> None:
        if any(isinstance(change, PatchChange) for change in edit.changes):
            self.refresh()

    def _judged_again(self) -> None:
        if self.tabs.currentIndex() == DISPUTED:
            self.refresh()

    def _turned(self) -> None:
        self._labelling.select(())
        self.refresh()
        self.view.scrollToTop()

    def refresh(self) -> None:
        """Show the patches of the chosen tab, and keep the place to which it is scrolled."""
        contents = self._contents()
        by_class = [[each for each in contents if each.patch.label == name] for name in TITLES]
        tab = self.tabs.currentIndex()
        is_ranked = tab == DISPUTED or (tab == SUGGESTED and self._labelling.is_asking)
        groups = [contents if is_ranked else [each for group in by_class for each in group], *by_class]
        for index, (title, group) in enumerate(zip(["All classes", *TITLES.values()], groups, strict=True)):
            self.classes.setItemText(index, f"{title} ({len(group):,})")
        scrolled = self.view.verticalScrollBar().value()
        self._thumbnails.beginResetModel()
        self._thumbnails.shown = groups[self.classes.currentIndex()]
        self._thumbnails.endResetModel()
        if scrolled:
            self.view.doItemsLayout()
            self.view.verticalScrollBar().setValue(scrolled)
        self._empty.setText(EMPTY[tab])
        self._pages.setCurrentWidget(self.view if self.shown else self._empty)
        self._show_selection()

    def _show_selection(self) -> None:
        """Mark the selected patches, and offer the buttons that apply to them."""
        selection = QItemSelection()
        for k, each in enumerate(self.shown if self._labelling.selected else ()):
            if each.patch.key in self._labelling.selected:
                selection.select(self._thumbnails.index(k), self._thumbnails.index(k))
        self._is_syncing = True
        self.view.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_syncing = False
        is_suggested = self.tabs.currentIndex() == SUGGESTED
        count = selection.count()
        is_asking = self._labelling.is_asking
        self._accept.setText("Accept" if is_asking else f"Accept {count}" if count else f"Accept all {len(self.shown)}")
        self._accept.setVisible(is_suggested and bool(self.shown))
        self._accept.setEnabled(count > 0 or not is_asking)
        self._remove.setText("Skip" if is_suggested else "Delete")
        self._remove.setVisible(bool(self.shown))
        self._remove.setEnabled(count > 0)

    def _picked(self, added: QItemSelection) -> None:
        if self._is_syncing:
            return
        keys = [self.shown[index.row()].patch.key for index in self.view.selectedIndexes()]
        if newest := added.indexes()[-1:]:
            self._session.navigation.select(self.shown[newest[0].row()].image)
        self._labelling.select(keys)
