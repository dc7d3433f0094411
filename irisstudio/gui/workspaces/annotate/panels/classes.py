"""The project's own classes, as buttons that hand over the tool for each."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from irisstudio.core.annotate.categories import CLASS_KEYS, Category
from irisstudio.gui.dialogs.classes import ask_for_classes
from irisstudio.gui.model.session import Session
from irisstudio.gui.theme import swatch
from irisstudio.gui.widgets.basic import button, column, label, plain_tip, row
from irisstudio.gui.workspaces.annotate.tools.toolbox import Toolbox

HOW_TO_MARK = {"region": "Paint it with the brush, the wand or the lasso.", "point": "Click to place it."}


class ClassPanel(QWidget):
    def __init__(self, session: Session, tools: Toolbox) -> None:
        super().__init__()
        self._session = session
        self._tools = tools
        self.buttons: dict[Category, QToolButton] = {}
        self._list = column(spacing=0)
        self._about = label("Add classes to mark more than the iris, such as the sclera or the eye's corners.", "faint")
        edit = button("Edit classes…", partial(ask_for_classes, self, session))
        edit.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(column(self._about, self._list, row(edit, None)))
        session.model.settings_changed.connect(self._fill)
        tools.changed.connect(self.follow)
        self._fill()

    def _fill(self) -> None:
        categories = self._session.model.settings.categories
        self._about.setVisible(not categories)
        if categories == tuple(self.buttons):
            return
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self.buttons = {category: self._button(category) for category in categories}
        for each in self.buttons.values():
            self._list.addWidget(each)
        self.follow()

    def _button(self, category: Category) -> QToolButton:
        made = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        made.setIcon(swatch(category.colour))
        made.setToolTip(plain_tip(f"{category.name}\n{HOW_TO_MARK[category.kind]}"))
        made.setCheckable(True)
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        made.clicked.connect(lambda: self._tools.pick_category(category))
        return made

    def follow(self) -> None:
        """Show which class is in hand, and which the current image has."""
        shown = self._session.current.segmentation
        marked = {region.category for region in shown.regions} | {point.category for point in shown.landmarks}
        for category, each in self.buttons.items():
            key = f" ({category.key})" if category.key in CLASS_KEYS else ""
            tick = "  ✓" if category.id in marked else ""
            each.setText(category.name.replace("&", "&&") + key + tick)
            each.setChecked(category == self._tools.category)
