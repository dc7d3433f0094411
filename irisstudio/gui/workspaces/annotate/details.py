"""What a person notes about an image: its eye label, a note and flags."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from irisstudio.core.attributes import TICKED
from irisstudio.formats.listing import ImageRef
from irisstudio.gui.model.session import Session
from irisstudio.gui.widgets.basic import column, form
from irisstudio.project.records import Change, Details, DetailsChange, Edit, ImageChange

FLAGS = ("off-angle", "blurred", "glasses", "contact lens")


class DetailsPanel(QWidget):
    entered = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown = session.current.image
        self.eye = QLineEdit(placeholderText="No label")
        self.eye.setToolTip("Images of one eye share a label.")
        self.note = QLineEdit(placeholderText="Add a note")
        self.flags = {flag: QCheckBox(flag.capitalize()) for flag in FLAGS}
        for field in (self.eye, self.note):
            field.editingFinished.connect(self.save)
            field.returnPressed.connect(self.entered)
        boxes = QGridLayout()
        boxes.setSpacing(2)
        for place, box in enumerate(self.flags.values()):
            box.clicked.connect(self.save)
            boxes.addWidget(box, place // 2, place % 2)
        self.setLayout(column(form({"Eye": self.eye, "Note": self.note}), boxes))
        self._show(self._shown)

    def follow(self) -> None:
        """Show the current image. Text still being typed for the last one is saved to that one first."""
        image = self._session.current.image
        if image.name != self._shown.name:
            self.save()
        if image != self._shown:
            self._show(image)

    def _show(self, image: ImageRef) -> None:
        self._shown = image
        for field, text in ((self.eye, image.eye), (self.note, image.note)):
            field.setText(text)
            field.setCursorPosition(0)
        for flag, box in self.flags.items():
            box.setChecked(flag in image.flags)

    def save(self) -> None:
        before = self._session.model.images.get(self._shown.name)
        if before != self._shown or before is None:
            return
        eye = self.eye.text().strip() if self.eye.isModified() else before.eye
        details = replace(Details.of(before), note=self.note.text().strip() if self.note.isModified() else before.note)
        for flag, box in self.flags.items():
            details = details.with_value(flag, TICKED if box.isChecked() else "")
        after = details.on(replace(before, eye=eye))
        changes: list[Change] = []
        if eye != before.eye:
            changes.append(ImageChange(before.name, before, after))
        if details != Details.of(before):
            changes.append(DetailsChange(before.name, self._session.model.layer, Details.of(before), details))
        if changes:
            what = "eye label" if after.eye != before.eye else "note" if after.note != before.note else "flags"
            self._show(after)
            self._session.model.commit(Edit(f"Change the {what}", tuple(changes)))
