"""What a person says about a whole eye: its label, a note, and the project's attributes."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QSizePolicy, QWidget

from irisstudio.core.annotate.attributes import TICKED, Attribute
from irisstudio.formats.listings.labels import clean_label
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.gui.dialogs.classes import ask_for_attributes
from irisstudio.gui.model.session import Session
from irisstudio.gui.widgets.basic import button, choice, column, form, label, panel, plain_tip, row
from irisstudio.project.records import Details, Edit, ImageChange


class DetailsPanel(QWidget):
    entered = Signal()
    """A field is done with the keys."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown = session.current.image
        self.eye = QLineEdit(placeholderText="No label")
        self.eye.setToolTip("Images of one eye share a label.")
        self.note = QLineEdit(placeholderText="Add a note")
        for field in (self.eye, self.note):
            field.editingFinished.connect(self.save)
            field.returnPressed.connect(self.entered)
        self.ticks: dict[str, QCheckBox] = {}
        self.choices: dict[str, QComboBox] = {}
        self._attributes: list[Attribute] = []
        self._controls = QWidget()
        edit = button("Edit attributes…", partial(ask_for_attributes, self, session))
        edit.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._layout = column(form({"Eye": self.eye, "Note": self.note}), self._controls, row(edit, None))
        self.setLayout(self._layout)
        session.navigation.leaving.connect(self.save)
        session.model.settings_changed.connect(self._show_attributes)
        self._show(self._shown)

    def follow(self) -> None:
        if self._session.current.image != self._shown:
            self._show(self._session.current.image)

    def _show(self, image: ImageRef) -> None:
        """Text that is being typed for this very image stays."""
        is_same_image = image.name == self._shown.name
        self._shown = image
        for field, text in ((self.eye, image.eye), (self.note, image.note)):
            if not (is_same_image and field.isModified()):
                field.setText(text)
                field.setCursorPosition(0)
        self._show_attributes()

    def save(self) -> None:
        """Store what was typed."""
        model = self._session.model
        name = self._shown.name
        eye, note = (field.text().strip() if field.isModified() else None for field in (self.eye, self.note))
        for field in (self.eye, self.note):
            field.setModified(False)
        if name not in model.images:
            return
        image = model.images[name]
        if eye is not None and clean_label(eye) != image.eye:
            change = ImageChange(name, image, replace(image, eye=clean_label(eye)))
            model.commit(Edit("Change the eye label", (change,)))
        if note is not None:
            model.set_details(name, replace(Details.of(image), note=note), "Change the note")

    # Attributes

    def _attributes_to_show(self) -> list[Attribute]:
        """The project's, widened by whatever else this image holds, so that no stored value is out of sight."""
        attributes = {attribute.name: attribute for attribute in self._session.model.settings.attributes}
        for name, value in self._shown.attributes.items():
            known = attributes.get(name, Attribute(name))
            fits = value == TICKED if known.is_tick else value in known.choices
            attributes[name] = known if fits else replace(known, choices=(*known.choices, value))
        return list(attributes.values())

    def _show_attributes(self) -> None:
        if (attributes := self._attributes_to_show()) != self._attributes:
            self._attributes = attributes
            self._make_controls()
        values = self._shown.attributes
        for name, box in self.ticks.items():
            box.setChecked(name in values)
        for name, chooser in self.choices.items():
            chooser.setCurrentIndex(chooser.findData(values.get(name, "")))

    def _make_controls(self) -> None:
        """Replace the ticks and choosers with those of the project's present attributes."""
        self.ticks = {each.name: self._tick(each) for each in self._attributes if each.is_tick}
        self.choices = {each.name: self._chooser(each) for each in self._attributes if not each.is_tick}
        cells: list[QWidget] = [*self.ticks.values()]
        if len(cells) % 2:
            cells.append(QWidget())
        for name, chooser in self.choices.items():
            cells += [label(_title(name), "faint", wrap=False), chooser]
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        for place, cell in enumerate(cells):
            cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # a long name must not widen it
            grid.addWidget(cell, place // 2, place % 2)
            grid.setColumnStretch(place % 2, 1)
        old = self._controls
        self._controls = panel(grid)
        self._layout.replaceWidget(old, self._controls)
        old.hide()
        old.deleteLater()

    def _tick(self, attribute: Attribute) -> QCheckBox:
        box = QCheckBox(_title(attribute.name).replace("&", "&&"))
        box.setToolTip(plain_tip(attribute.name))
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        box.clicked.connect(lambda checked: self._set(attribute, TICKED if checked else ""))
        return box

    def _chooser(self, attribute: Attribute) -> QComboBox:
        chooser = choice()
        chooser.addItem("Not set", "")
        for value in attribute.choices:
            chooser.addItem(value, value)
        chooser.setToolTip(plain_tip(attribute.name))
        chooser.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        chooser.activated.connect(lambda: self._set(attribute, chooser.currentData()))
        return chooser

    def _set(self, attribute: Attribute, value: str) -> None:
        self.save()
        image = self._session.current.image
        details = Details.of(image).with_value(attribute.name, value)
        self._session.model.set_details(image.name, details, f"Change {attribute.name}")


def _title(name: str) -> str:
    return name[:1].upper() + name[1:]
