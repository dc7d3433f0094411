"""The Layers menu: whose work is shown, what it starts from, blind mode, and adding, renaming and deleting layers."""

from contextlib import closing
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.support.words import counted
from irisstudio.gui.model.session import Session
from irisstudio.gui.widgets.basic import Dialog, choice, form, label
from irisstudio.project.records import Edit
from irisstudio.project.store import Project
from irisstudio.workflows.projects.layers import Proposals, deleting_layer, propose_all
from irisstudio.workflows.projects.merge import Merge, plan_merge
from irisstudio.workflows.runtime.jobs import Job


class LayersDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._session = session
        layers = session.model.layers.kinds()
        people = [name for name, kind in layers.items() if kind == "person"]
        self.own = choice(dict.fromkeys([session.model.layer, *people]))
        self.own.setEditable(True)
        self.own.setCompleter(None)  # type: ignore[arg-type]  # or a new "ann" would become "anna"
        self.blind = QCheckBox("Blind: hide proposals, distances and other layers")
        self.blind.setChecked(session.model.blind)
        self.start_from = choice(["The segmenter's proposals"])
        for name in layers:
            self.start_from.addItem(f"Layer: {name}", name)
        self.start_from.setCurrentIndex(max(self.start_from.findData(session.model.settings.start_from), 0))
        items = (
            form({"Your layer": self.own}),
            label("Your edits go to your layer. Type a new name to start one for another annotator.", "faint"),
            form({"Start from": self.start_from}),
            label("What an image shows until you accept or edit it. That layer is never changed.", "faint"),
            self.blind,
        )
        super().__init__(parent, "Layers", *items, action="Apply", run=self._apply)
        self.start_from.setDisabled(session.model.blind)
        self.blind.toggled.connect(lambda blind: self.start_from.setDisabled(blind or session.model.blind))

    def _apply(self) -> None:
        model = self._session.model
        start_from = model.settings.start_from if model.blind else self.start_from.currentData()
        model.choose_layer(self.own.currentText().strip(), start_from=start_from, blind=self.blind.isChecked())


def ask_to_rename(parent: QWidget, session: Session) -> None:
    layer = choice(session.model.layers.kinds())
    name = QLineEdit()
    layer.setCurrentText(session.model.layer)
    about = label("The layer keeps its history. Edits from before the renaming can no longer be undone.", "faint")

    def rename() -> None:
        session.model.rename_layer(layer.currentText(), name.text().strip())

    Dialog(
        parent, "Rename a layer", form({"Layer": layer, "New name": name}), about, action="Rename", run=rename
    ).open()
    name.setFocus()


def ask_to_delete(parent: QWidget, session: Session) -> None:
    layer = choice(sorted(session.model.layers.kinds(), key=lambda name: name == session.model.layer))
    about = label("Ctrl+Z brings it back, until you close the project or change your layer.", "faint")

    def delete() -> None:
        if not layer.count():
            raise IrisError("The project has no layer yet.")
        delete_layer(session, layer.currentText())

    Dialog(parent, "Delete a layer", form({"Layer": layer}), about, action="Delete", run=delete).open()


def delete_layer(session: Session, layer: str) -> None:
    def commit(edit: Edit) -> None:
        session.model.commit(edit)
        images = counted(len({change.image for change in edit.changes}), "image")
        session.said.emit(f"Deleted the layer {layer}, with {images}. Ctrl+Z brings it back.")

    plan = session.model.reading(lambda project, job: deleting_layer(project, layer))
    session.workers.jobs.start("Deleting a layer", plan, commit)


def run_segmenter(session: Session) -> None:
    """Over every image, into the segmenter's own layer."""
    segmenter = session.model.segmenter
    if segmenter is None:
        return

    def done(result: Proposals) -> None:
        session.said.emit(f"Wrote {counted(result.made, 'proposal')} to the layer {result.layer}.")
        if result.failures:
            name, reason = next(iter(result.failures.items()))
            session.failed.emit(f"{counted(len(result.failures), 'image')} got no proposal, such as {name}: {reason}")

    session.model.fill_layer("Segmenting", lambda project, job: propose_all(project, segmenter, job=job), done)


def choose_project_to_merge(parent: QWidget, session: Session) -> None:
    folder = str(session.model.path.parent)
    if chosen := QFileDialog.getOpenFileName(parent, "Merge a project as layers", folder, "Projects (*.iris)")[0]:
        merge_other_project(session, Path(chosen))


def merge_other_project(session: Session, path: Path) -> None:
    def plan(project: Project, job: Job) -> Merge:
        with closing(Project(path, upgrade=False)) as other:
            return plan_merge(project, other, job)

    def done(merge: Merge) -> None:
        session.model.commit(merge.edit)
        session.said.emit(merge.describe())

    session.workers.jobs.start("Merging", session.model.reading(plan), done)
