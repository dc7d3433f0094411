"""Small widgets that every panel uses."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from irisstudio.core.errors import IrisError
from irisstudio.gui.preferences import preferences
from irisstudio.gui.theme import icon


def label(text: str = "", role: str = "", *, wrap: bool = True, tip: str = "") -> QLabel:
    """Always plain text, so a name or a note is never read as markup. Roles: heading, faint, title, good, bad."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    if tip:
        made.setToolTip(plain_tip(tip))
    return made


def plain_tip(text: str) -> str:
    """A tooltip that shows a user's text as it is; Qt would read it as markup."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)


def button(text: str, run: Callable[[], object], *, primary: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setProperty("role", "primary" if primary else "")
    made.clicked.connect(lambda: run())
    return made


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change what passes under the mouse


def choice(items: Iterable[str] = ()) -> QComboBox:
    """A drop-down list that a long item cannot widen beyond its panel."""
    made = _Choice(minimumContentsLength=6)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.addItems(list(items))
    return made


def _fill(layout: QBoxLayout, items: tuple[QWidget | QLayout | None, ...], margin: int, spacing: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)


def column(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    """Items from top to bottom; None is empty space that stretches."""
    layout = QVBoxLayout()
    _fill(layout, items, margin, spacing)
    if any(isinstance(item, Section) for item in items) and items[-1] is None:
        layout.setStretch(len(items) - 1, 1)  # or a section that holds a table would share in the spare height
    return layout


def row(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, items, margin, spacing)
    return layout


def form(fields: dict[str, QWidget]) -> QFormLayout:
    layout = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in fields.items():
        layout.addRow(label(name, "faint", wrap=False), field)
    return layout


def panel(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def set_progress(bar: QProgressBar, done: int, total: int) -> None:
    """Left to itself, a bar repaints at once, and takes the whole half-updated window with it."""
    bar.setUpdatesEnabled(False)
    bar.setRange(0, total)
    bar.setValue(done)
    bar.setUpdatesEnabled(True)


def scrolling(content: QWidget, parent: QWidget) -> QScrollArea:
    """A frameless scroll area. Its content is measured at once, so it needs a parent with the window's style."""
    made = QScrollArea(parent, widgetResizable=True)
    made.setFrameShape(QScrollArea.Shape.NoFrame)
    made.setWidget(content)
    return made


class Section(QWidget):
    """A heading that folds its content away when clicked.

    With an `id` such as "match/evidence", it stays as the user left it from one run to the next.
    """

    def __init__(self, title: str, content: QWidget | QLayout, *, folded: bool = False, id: str = "") -> None:
        super().__init__()
        self._preference = f"folded/{id}" if id else ""
        if id:
            folded = bool(preferences().value(self._preference, folded, bool))
        self.content = panel(content) if isinstance(content, QLayout) else content
        self.header = QToolButton()
        self.header.setText(title)
        self.header.setCheckable(True)
        self.header.setChecked(not folded)
        self.header.setProperty("role", "heading")
        self.header.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.header.toggled.connect(self._unfold)
        self.header.toggled.connect(self._remember)
        self.setLayout(column(self.header, self.content, spacing=2))
        self._unfold(not folded)

    def _remember(self, unfolded: bool) -> None:
        if self._preference:
            preferences().setValue(self._preference, not unfolded)

    def _unfold(self, unfolded: bool) -> None:
        self.header.setIcon(icon("chevron-down" if unfolded else "chevron-right"))
        self.content.setVisible(unfolded)


class Dialog(QDialog):
    """Items above a row of buttons. Show it with `open`; it deletes itself once closed.

    With an `action`, the main button has that text and calls `run`. An `IrisError` from `run` is shown in the dialog,
    which stays open. Without one there is only Close.
    """

    def __init__(
        self,
        parent: QWidget,
        title: str,
        *items: QWidget | QLayout | None,
        action: str = "",
        run: Callable[[], object] = lambda: None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(420)
        self._run = run
        self.problem = label(role="bad")
        buttons = self._buttons = QDialogButtonBox()
        buttons.addButton("Cancel" if action else "Close", QDialogButtonBox.ButtonRole.RejectRole)
        if action:
            main = buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole)
            set_role(main, "primary")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(*items, self.problem, buttons, margin=16, spacing=10))
        self.problem.hide()

    def add_alternative(self, text: str, run: Callable[[], object]) -> None:
        """Add a second way to answer, apart from the main button. It closes the dialog."""
        alternative = self._buttons.addButton(text, QDialogButtonBox.ButtonRole.ResetRole)
        alternative.setAutoDefault(False)
        alternative.clicked.connect(self.reject)
        alternative.clicked.connect(lambda: run())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self._select_first_field()

    def _select_first_field(self) -> None:
        """So that what is typed replaces its text, and is not added to it."""
        if self.focusWidget() is None:
            self.focusNextChild()
        first = self.focusWidget()
        field = first.lineEdit() if isinstance(first, QComboBox) else first
        if isinstance(field, QLineEdit | QAbstractSpinBox):
            field.selectAll()

    def accept(self) -> None:
        try:
            self._run()
        except IrisError as error:
            self.problem.setText(str(error))
            self.problem.show()
        else:
            super().accept()
