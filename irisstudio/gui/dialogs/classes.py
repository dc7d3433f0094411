"""The dialogs in which a project's own classes and attributes are defined."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QColorDialog, QComboBox, QGridLayout, QLineEdit, QToolButton, QWidget

from irisstudio.core.annotate.attributes import Attribute
from irisstudio.core.annotate.categories import CLASS_KEYS, Category, CategoryKind, unused_colour, unused_key
from irisstudio.gui.model.session import Session
from irisstudio.gui.theme import icon, swatch
from irisstudio.gui.widgets.basic import Dialog, button, column, label, row, scrolling
from irisstudio.project.records import Edit, SettingChange
from irisstudio.workflows.projects import classes

KIND_NAMES: dict[CategoryKind, str] = {"region": "Region", "point": "Point"}


class _Table(QWidget):
    """Lines of fields under headings, each with a button that removes it."""

    HEADINGS: ClassVar[tuple[str, ...]]

    def __init__(self) -> None:
        super().__init__()
        self._last_name: QWidget = self
        self._grid = QGridLayout()
        for place, heading in enumerate(self.HEADINGS):
            self._grid.addWidget(label(heading, "faint", wrap=False), 0, place)
        self.setLayout(column(self._grid, None))

    def add_line(self, fields: Sequence[QWidget], on_removed: Callable[[], object]) -> None:
        remove = QToolButton()
        remove.setIcon(icon("delete-outline"))
        remove.setToolTip("Remove")
        widgets = (*fields, remove)
        line = self._grid.rowCount()
        for place, widget in enumerate(widgets):
            self._grid.addWidget(widget, line, place)
            remove.clicked.connect(widget.hide)
        remove.clicked.connect(lambda: on_removed())
        self._last_name = fields[0]
        self.focus_last_name()

    def focus_last_name(self) -> None:
        self._last_name.setFocus()


class _ClassLine:
    def __init__(self, category: Category) -> None:
        self.id = category.id
        self.colour = category.colour
        self.name = QLineEdit(category.name, placeholderText="Such as sclera")
        self.kind = QComboBox()
        for kind, name in KIND_NAMES.items():
            self.kind.addItem(name, kind)
        self.kind.setCurrentIndex(self.kind.findData(category.kind))
        self.kind.currentIndexChanged.connect(lambda: self._follow_kind())
        self.colour_button = QToolButton()
        self.colour_button.setIcon(swatch(self.colour))
        self.colour_button.clicked.connect(lambda: self._ask_colour())
        self.key = QComboBox()
        self.key.addItem("None", "")
        for key in CLASS_KEYS:
            self.key.addItem(key, key)
        self.key.setCurrentIndex(max(self.key.findData(category.key), 0))
        self.hides_iris = QCheckBox()
        self.hides_iris.setChecked(category.hides_iris)
        self.hides_iris.setToolTip("Its regions are left out of the iris mask, as suits the rim of a lens.")
        self._follow_kind()

    def _follow_kind(self) -> None:
        self.hides_iris.setEnabled(self.kind.currentData() == "region")

    def _ask_colour(self) -> None:
        dialog = QColorDialog(QColor(self.colour), self.colour_button.window())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(lambda colour: self._set_colour(colour))
        dialog.open()

    def _set_colour(self, colour: QColor) -> None:
        self.colour = colour.name()
        self.colour_button.setIcon(swatch(self.colour))

    def category(self, category_id: str) -> Category:
        kind = self.kind.currentData()
        hides_iris = kind == "region" and self.hides_iris.isChecked()
        return Category(category_id, self.name.text().strip(), kind, self.colour, self.key.currentData(), hides_iris)


class ClassTable(_Table):
    HEADINGS = ("Name", "Kind", "Colour", "Key", "Hides iris")

    def __init__(self, categories: Sequence[Category]) -> None:
        super().__init__()
        self.lines: list[_ClassLine] = []
        self._ids_before = [category.id for category in categories]
        for category in categories:
            self._add(category)

    def add_new(self) -> None:
        """Add a line, with a colour and a key that no other has while there are any."""
        colour = unused_colour([line.colour for line in self.lines])
        key = unused_key([line.key.currentData() for line in self.lines])
        self._add(Category("", "", "region", colour, key))

    def _add(self, category: Category) -> None:
        line = _ClassLine(category)
        self.lines.append(line)
        fields = line.name, line.kind, line.colour_button, line.key, line.hides_iris
        self.add_line(fields, partial(self.lines.remove, line))

    def categories(self) -> tuple[Category, ...]:
        """A new line that was left without a name is passed over."""
        made: list[Category] = []
        for line in self.lines:
            if line.id or line.name.text().strip():
                taken = [*self._ids_before, *(category.id for category in made)]
                made.append(line.category(line.id or classes.new_category_id(line.name.text(), taken)))
        return tuple(made)


class AttributeTable(_Table):
    HEADINGS = ("Name", "Choices, with commas between")

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        super().__init__()
        self.lines: list[tuple[QLineEdit, QLineEdit]] = []
        for attribute in attributes:
            self._add(attribute)

    def add_new(self) -> None:
        self._add(Attribute(""))

    def _add(self, attribute: Attribute) -> None:
        name = QLineEdit(attribute.name, placeholderText="Such as colour")
        name.setReadOnly(bool(attribute.name))  # images hold their values under it
        choices = QLineEdit(", ".join(attribute.choices), placeholderText="None, for a tick")
        self.lines.append((name, choices))
        self.add_line((name, choices), partial(self.lines.remove, (name, choices)))

    def attributes(self) -> tuple[Attribute, ...]:
        made = []
        for name, choices in self.lines:
            typed = [value.strip() for value in choices.text().split(",")]
            values = dict.fromkeys(filter(None, typed))
            if name.text().strip() or values:
                made.append(Attribute(name.text().strip(), tuple(values)))
        return tuple(made)


def _dialog(
    parent: QWidget, title: str, about: str, table: ClassTable | AttributeTable, save: Callable[[], object]
) -> Dialog:
    table.add_new()  # so that typing adds one, and changes none that is there
    add = button("Add another", table.add_new)
    add.setAutoDefault(False)
    lines = scrolling(table, parent)
    lines.setMinimumSize(480, 220)
    dialog = Dialog(parent, title, label(about, "faint"), lines, row(add, None), action="Save", run=save)
    dialog.open()
    table.focus_last_name()
    return dialog


def ask_for_classes(parent: QWidget, session: Session) -> Dialog:
    """Let the user edit the project's own classes."""
    model = session.model
    table = ClassTable(model.settings.categories)

    def save() -> None:
        before = model.settings.categories
        after = table.categories()
        classes.check_categories(after)
        edit = Edit("Change the classes", (SettingChange("categories", before, after),))
        if redefined := classes.redefined(before, after):
            check = model.reading(lambda project, job: classes.check_unused(project, redefined, job))
            session.workers.jobs.start("Checking where the classes are used", check, lambda _: model.commit(edit))
        elif after != before:
            model.commit(edit)

    about = "What you annotate beside the iris: regions such as the sclera or a lens, and points such as eye corners."
    return _dialog(parent, "Classes", about, table, save)


def ask_for_attributes(parent: QWidget, session: Session) -> Dialog:
    """Let the user edit the project's own attributes."""
    model = session.model
    table = AttributeTable(model.settings.attributes)

    def save() -> None:
        before = model.settings.attributes
        after = table.attributes()
        classes.check_attributes(after)
        if after != before:
            model.commit(Edit("Change the attributes", (SettingChange("attributes", before, after),)))

    about = (
        "What you say about a whole eye: a tick, such as glasses, or a choice, such as its colour. "
        "Removing an attribute leaves the values that images already have."
    )
    return _dialog(parent, "Attributes", about, table, save)
