"""Correcting the eye label of several images at once."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from irisstudio.formats.listings.labels import clean_label
from irisstudio.gui.model.session import Session
from irisstudio.gui.widgets.basic import Dialog, form, label
from irisstudio.project.records import Edit, ImageChange

NO_EYE = "No eye label"


def ask_for_eye(parent: QWidget, session: Session, names: list[str]) -> None:
    field = QLineEdit(session.model.images[names[0]].eye, placeholderText=NO_EYE)

    def relabel() -> None:
        eye = clean_label(field.text())
        images = [session.model.images[name] for name in names if name in session.model.images]
        changes = (ImageChange(each.name, each, replace(each, eye=eye)) for each in images if each.eye != eye)
        session.model.commit(Edit("Set the eye label", tuple(changes)))

    which = names[0] if len(names) == 1 else f"the {len(names):,} selected images"
    about = label(f"Set the eye of {which}. Images with the same label count as the same eye.", "faint")
    Dialog(parent, "Eye label", about, form({"Eye": field}), action="Set", run=relabel).open()
