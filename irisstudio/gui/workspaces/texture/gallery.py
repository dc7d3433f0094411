"""Patches as thumbnails: the labelled ones, the suggested ones, and those that the model disputes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QItemSelection, QItemSelectionModel, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QListView, QStackedWidget, QTabBar, QWidget

from irisstudio.core.quality.gmm import GREY_LEVEL, PATCH_COLUMNS, PATCH_ROWS
from irisstudio.core.quality.patches import TITLES
from irisstudio.gui.widgets.basic import button, choice, column, label, plain_tip, row
from irisstudio.gui.widgets.table import Index, Role
from irisstudio.gui.workspaces.texture.labelling import COLOURS, Labelling
from irisstudio.gui.workspaces.texture.library import Library
from irisstudio.workflows.training.patches import Cutout
from irisstudio.workflows.training.quality import disagreements

LABELLED, SUGGESTED, DISPUTED = range(3)
TABS = ("Labelled", "Suggested", "Disputed")
EMPTY = (
    "No patches here yet.\n\nClick the iris to label one, or press S for suggestions from many eyes.",
    "Press S for patches suggested from many eyes.",
    "The model disagrees with no labelled patch here.",
)
THUMBNAIL = QSize(130, 32)
CLASS_BAR = 3
CONTRAST = 2


def _thumbnail(cutout: Cutout) -> QIcon:
    """Every patch gets the same stretch about its iris's grey level, so that textures can be compared."""
    pixels = np.ascontiguousarray(np.clip(GREY_LEVEL + CONTRAST * (cutout.features[0] - GREY_LEVEL), 0, 255), np.uint8)
    image = QImage(pixels.data, PATCH_COLUMNS, PATCH_ROWS, PATCH_COLUMNS, QImage.Format.Format_Grayscale8)
    picture = QPixmap(THUMBNAIL)
    picture.fill(QColor(COLOURS[cutout.patch.label]))
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(picture.rect().adjusted(0, 0, 0, -CLASS_BAR), image)
    made = QIcon(picture)
    made.addPixmap(picture, QIcon.Mode.Selected)  # or the style would tint the texture
    return made


class _Thumbnails(QAbstractListModel):
    shown: Sequence[tuple[Cutout, str]] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.shown)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        cutout, caption = self.shown[index.row()]
        if role == Role.DecorationRole:
            return _thumbnail(cutout)
        if role == Role.ToolTipRole:
            return plain_tip(cutout.image.name)
        return caption if role == Role.DisplayRole else None


class Gallery(QWidget):
    """Choosing a thumbnail opens its image and selects the patch there."""

    def __init__(self, labelling: Labelling, library: Library) -> None:
        super().__init__()
        self._labelling, self._library, self._session = labelling, library, labelling.session
        self._is_syncing = False
        self.tabs = QTabBar(drawBase=False, expanding=True, usesScrollButtons=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title in TABS:
            self.tabs.addTab(title)
        self.classes = choice(["", *TITLES])
        self._thumbnails = _Thumbnails(self)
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
        self._accept, self._remove = button("", self.accept, primary=True), button("", labelling.delete)
        self.setLayout(column(self.tabs, self.classes, self._pages, row(self._accept, self._remove), margin=6))
        self.setMinimumWidth(2 * self.view.gridSize().width() + 34)
        self.view.selectionModel().selectionChanged.connect(self._picked)
        self.tabs.currentChanged.connect(self._turned)
        self.classes.currentIndexChanged.connect(self._turned)
        library.changed.connect(self.refresh)
        labelling.suggestions_changed.connect(self.refresh)
        labelling.changed.connect(self._show_selection)
        self.refresh()

    @property
    def shown(self) -> list[Cutout]:
        return [cutout for cutout, _ in self._thumbnails.shown]

    def accept(self) -> None:
        """The selected suggestions, or all that are shown."""
        if self.tabs.currentIndex() == SUGGESTED:
            waiting = set(self._labelling.suggestions)
            self._labelling.accept(self._labelling.selected_suggestions() or [c for c in self.shown if c in waiting])
            if not self._labelling.suggestions:
                self.tabs.setCurrentIndex(LABELLED)
            self.refresh()

    def _contents(self) -> list[tuple[Cutout, str]]:
        cutouts, qualities = self._library.cutouts, self._library.qualities
        judged = [(c, f"{TITLES[c.patch.label]} · {q:.2f}") for c, q in zip(cutouts, qualities, strict=True)]
        if self.tabs.currentIndex() == DISPUTED:
            return [judged[k] for k in disagreements(cutouts, qualities)]
        if self.tabs.currentIndex() == SUGGESTED:
            judged = [(each, TITLES[each.patch.label]) for each in self._labelling.suggestions]
        return sorted(judged, key=lambda item: list(TITLES).index(item[0].patch.label))

    def _turned(self) -> None:
        self._labelling.select(())
        self.refresh()
        self.view.scrollToTop()

    def refresh(self) -> None:
        contents = self._contents()
        groups = [contents, *([item for item in contents if item[0].patch.label == name] for name in TITLES)]
        for index, (title, group) in enumerate(zip(["All classes", *TITLES.values()], groups, strict=True)):
            self.classes.setItemText(index, f"{title} ({len(group)})")
        scrolled = self.view.verticalScrollBar().value()
        self._thumbnails.beginResetModel()
        self._thumbnails.shown = groups[self.classes.currentIndex()]
        self._thumbnails.endResetModel()
        self.view.doItemsLayout()
        self.view.verticalScrollBar().setValue(scrolled)
        self._empty.setText(EMPTY[self.tabs.currentIndex()])
        self._pages.setCurrentWidget(self.view if self.shown else self._empty)
        self._show_selection()

    def _show_selection(self) -> None:
        selection = QItemSelection()
        for k, each in enumerate(self.shown):
            if each.patch.key in self._labelling.selected:
                selection.select(self._thumbnails.index(k), self._thumbnails.index(k))
        self._is_syncing = True
        self.view.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_syncing = False
        is_suggested, count = self.tabs.currentIndex() == SUGGESTED, selection.count()
        self._accept.setText(f"Accept {count}" if count else f"Accept all {len(self.shown)}")
        self._accept.setVisible(is_suggested and bool(self.shown))
        self._remove.setText("Reject" if is_suggested else "Delete")
        self._remove.setVisible(bool(self.shown))
        self._remove.setEnabled(count > 0)

    def _picked(self, added: QItemSelection) -> None:
        if self._is_syncing:
            return
        shown = self.shown
        keys = [shown[index.row()].patch.key for index in self.view.selectedIndexes()]
        if newest := added.indexes()[-1:]:
            self._session.navigation.select(shown[newest[0].row()].image.name)
        self._labelling.select(keys)
