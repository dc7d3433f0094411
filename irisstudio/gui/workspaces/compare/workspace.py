"""The Compare workspace: two layers over the image, the worst first, to be settled into a consensus."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt

from irisstudio.core.errors import IrisError
from irisstudio.formats.outputs import write_bytes
from irisstudio.gui.commands import Command
from irisstudio.gui.dialogs.destination import save_as
from irisstudio.gui.dialogs.paper import export_table
from irisstudio.gui.model.document import rewire
from irisstudio.gui.model.layer_document import LayerDocument
from irisstudio.gui.model.session import Session
from irisstudio.gui.theme import icon
from irisstudio.gui.views.picture import Tool
from irisstudio.gui.views.tools.correct import CorrectTool
from irisstudio.gui.widgets.basic import column
from irisstudio.gui.workspaces.base import Workspace, stacked
from irisstudio.gui.workspaces.compare.accept_all import AcceptAllDialog
from irisstudio.gui.workspaces.compare.inspector import CompareInspector
from irisstudio.gui.workspaces.compare.listing import AgreementTable
from irisstudio.gui.workspaces.compare.settling import Settling
from irisstudio.gui.workspaces.compare.standing import Standing
from irisstudio.gui.workspaces.compare.view import COLOURS, VersionsView
from irisstudio.project.records import CONFIRMED, Edit, EntryChange
from irisstudio.workflows.projects.compare.adjudicate import check_consensus
from irisstudio.workflows.projects.compare.result import LayerComparison
from irisstudio.workflows.projects.compare.rivals import Choice
from irisstudio.workflows.provenance import provenance

OPEN_HINT = "1, 2 take a version, 3 their mean  ·  Return edits the mean  ·  Ctrl+Return accepts all that agree"
DRAFT_HINT = "Click or drag to correct the green outline  ·  Space confirms it  ·  Del clears it"
SETTLED_HINT = "Space goes to the next open image  ·  Click or drag to correct the green outline  ·  Del clears it"


class CompareWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.standing = Standing(session, self)
        self.view = VersionsView()
        self.table = AgreementTable()
        self.panel = self.inspector = CompareInspector()
        self.settling: Settling | None = None
        self._offered: list[str] = []
        self._correct_tool = CorrectTool(self.view)
        toolbar = self.set_commands(self._commands())
        for number, taken in enumerate(("first", "second")):
            self.action(f"take_{taken}").setIcon(icon(f"numeric-{number + 1}-circle", COLOURS[number]))
        self.setLayout(column(toolbar, stacked((self.view, 5), (self.table, 2)), spacing=0))
        self.setFocusProxy(self.table)
        self.table.picked.connect(self._pick)
        self.panel.chosen.connect(self._choose)
        self.panel.consensus.editingFinished.connect(self._name_consensus)
        self.standing.changed.connect(self._show_standing)
        self.standing.began_again.connect(self._go_to_worst)
        # Queued, so that the documents have heard of the edit by then.
        self.standing.outdated.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        session.model.edited.connect(self._note_edit)

    def _commands(self) -> list[Command | None]:
        def taking(text: str, choice: Choice, key: str, what: str) -> Command:
            tip = f"Make {what} the consensus, and go to the next open image."
            run = partial(self.take, choice)
            return Command(text, run, (key,), f"numeric-{key}-circle", tip=tip, id=f"take_{choice}", repeats=False)

        edit_tip = "Start the consensus from the mean, and correct it with both versions in view."
        accept_tip = "Settle every image on which the two layers agree above a limit."
        confirm_tip = "Confirm the consensus if it is a draft, and go to the next open image."
        return [
            taking("Take the first", "first", "1", "the first layer's version"),
            taking("Take the second", "second", "2", "the second layer's version"),
            taking("Take the mean", "mean", "3", "the mean of the two versions"),
            Command("Edit", self.edit, ("Return",), "pencil-outline", tip=edit_tip),
            Command("Confirm and go on", self.confirm, ("Space",), tip=confirm_tip, repeats=False),
            Command("Clear the consensus", self.clear, ("Del",), tip="Open this image again."),
            None,
            Command("Accept all…", self.ask_to_accept_all, ("Ctrl+Return",), "check-all", tip=accept_tip),
            Command("Previous row", partial(self.table.step, -1), ("P",)),
            Command("Next row", partial(self.table.step, 1), ("N",)),
            Command("Zoom to the iris", self.view.zoom_to_iris, ("Z",), checked=True, tip="On every image."),
            Command("Fit", self.view.fit, ("F",)),
            None,
            Command(
                "Export the summary…",
                self.export_summary,
                icon="table-arrow-right",
                tip="Means, intervals, spread and kappa.",
            ),
            Command("Export each image's scores…", self.export_scores),
        ]

    @property
    def result(self) -> LayerComparison | None:
        return self.standing.compared.comparison if self.standing.compared else None

    # What is compared

    def activated(self) -> None:
        self._offer_layers()
        self.standing.renew()
        self._show_image()

    def _refresh(self) -> None:
        if self.isVisible():
            self.activated()

    def _offer_layers(self) -> None:
        """List the layers: the person's own first, then other people's, and those with little to compare last."""
        model = self.session.model
        kinds = model.layers.kinds()
        consensus = model.settings.consensus
        has_confirmed = any(status in CONFIRMED for status in model.statuses.values())
        last = {consensus} if has_confirmed else {consensus, model.layer}
        names = sorted(kinds, key=lambda name: (name in last, name != model.layer, kinds[name] != "person"))
        if not self.panel.consensus.hasFocus():
            self.panel.consensus.setText(consensus)
        if names != self._offered:
            self._offered = names
            self.panel.offer(names)
            if self.panel.chosen_layers != self.standing.layers:
                self.standing.choose(self.panel.chosen_layers, self.panel.masks.currentData())

    def _choose(self) -> None:
        self.standing.choose(self.panel.chosen_layers, self.panel.masks.currentData())
        self.activated()

    def _name_consensus(self) -> None:
        model = self.session.model
        name = self.panel.consensus.text().strip()
        if name == model.settings.consensus:
            return
        try:
            check_consensus(name, *self.standing.layers, model.layers.kinds())
            model.configure(consensus=name)
        except IrisError as error:
            self.session.said.emit(str(error))
        self.panel.consensus.setText(model.settings.consensus)
        self._show_standing()

    # All the images

    def _show_standing(self) -> None:
        model = self.session.model
        self.table.show_compared(self.standing.compared, model.layers.statuses(model.settings.consensus))
        self._show_counts()
        self._show_image()

    def _show_counts(self) -> None:
        self.panel.show_counts(self.standing.compared, self.standing.why_none, self.table.open_count())

    def _note_edit(self, edit: Edit) -> None:
        consensus = self.session.model.settings.consensus
        changes = [each for each in edit.changes if isinstance(each, EntryChange) and each.layer == consensus]
        for change in changes:
            self.table.statuses.pop(change.image, None)
            if change.after:
                self.table.statuses[change.image] = change.after.status
        if changes:
            self.table.viewport().update()
            self._show_counts()

    def _go_to_worst(self) -> None:
        if self.isVisible():
            self.table.selectionModel().clear()
            if not self.table.go_to_open():
                self.table.selectRow(0)

    def _pick(self, row: int) -> None:
        assert self.table.compared
        name, *following = self.table.compared.names[row : row + 2]
        images = self.session.model.images
        if name in images and name != self.session.current.name:
            self.session.navigation.select(name)
            if following and following[0] in images:
                self.session.documents.open(following[0])  # read ahead, in this list's order

    # The current image

    def _show_image(self) -> None:
        if not self.isVisible():
            return
        document = self._consensus_document()
        self.settling = settling = Settling(document, self.standing.layers, self.result)
        document.proposal = settling.first.entry or settling.second.entry  # it tells the view where the iris is
        self.view.bind(document)
        self._show_picture()
        for taken, version in (("first", settling.first), ("second", settling.second)):
            self.action(f"take_{taken}").setEnabled(version.entry is not None)
        self.action("take_mean").setEnabled(bool(settling.first.entry and settling.second.entry))
        self.panel.show_image(settling, self.standing.compared)
        self.table.show_current(document.name)

    def _consensus_document(self) -> LayerDocument:
        source = self.session.current
        layer = self.session.model.settings.consensus
        held = self.settling.document if self.settling else None
        if held and held.source is source and held.layer == layer:
            return held
        document = LayerDocument(source, layer)
        rewire(held, document, changed=self._show_picture)
        return document

    def _show_picture(self) -> None:
        if self.settling is None or self.view.document is not self.settling.document:
            return
        self.view.show_versions((self.settling.first.entry, self.settling.second.entry), self.standing.mask_kind)
        own = self.settling.document.own
        is_editable = own is not None and self.settling.document.layer not in self.standing.layers
        if is_editable != (self.view.tool is self._correct_tool):
            self.view.set_tool(self._correct_tool if is_editable else Tool())
        self.set_hint(OPEN_HINT if own is None else SETTLED_HINT if own.status in CONFIRMED else DRAFT_HINT)

    # Settling

    def take(self, choice: Choice) -> None:
        if not (self.settling and self.settling.take(choice)):
            return
        own = self.settling.document.own
        if own and own.status in CONFIRMED:
            self._go_on()
        else:
            self.session.said.emit("Settle what is in dispute in the panel, and then confirm with Space.")

    def edit(self) -> None:
        if self.settling:
            self.settling.begin()

    def confirm(self) -> None:
        own = self.settling.document.own if self.settling else None
        if not (self.settling and own) or own.status in CONFIRMED or self.settling.confirm():
            self._go_on()

    def clear(self) -> None:
        if self.settling:
            self.settling.clear()

    def _go_on(self) -> None:
        if self.result and not self.table.go_to_open():
            layer = self.session.model.settings.consensus
            self.session.said.emit(f"Every image is settled. The layer {layer} is ready to export.")

    def ask_to_accept_all(self) -> None:
        if result := self._finished_result():
            AcceptAllDialog(self, self.session, result).open()

    # Tables

    def export_summary(self) -> None:
        if result := self._finished_result():
            export_table(self, self.session, result.summary_table(), provenance)

    def export_scores(self) -> None:
        if result := self._finished_result():

            def write(path: Path, job: object) -> None:
                write_bytes(path, result.image_table().encode())

            save_as(self, self.session, "Export each image's scores", "scores", {"csv": "Table"}, write)

    def _finished_result(self) -> LayerComparison | None:
        if self.result is None:
            self.session.said.emit(self.standing.why_none)
        return self.result
