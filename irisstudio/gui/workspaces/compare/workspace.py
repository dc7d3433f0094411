"""The Compare workspace: two layers over the image, the worst disagreements first."""

from collections.abc import Callable
from functools import partial
from statistics import fmean

from irisstudio.core.segmentation import PARTS
from irisstudio.gui.commands import Command
from irisstudio.gui.model.document import rewire
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.workers import LatestJob
from irisstudio.gui.theme import icon
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.layer_overlay import COLOURS, Masks, paint_layers, trace_masks
from irisstudio.gui.widgets.basic import choice, column, form, label, panel
from irisstudio.gui.widgets.table import Table
from irisstudio.gui.workspaces.base import Workspace, stacked
from irisstudio.project.records import Edit, Entry, EntryChange, Status
from irisstudio.workflows.projects.compare import LayerComparison, compare_layers

SCORES = {"iou": "IoU", "f1": "F1", "e1": "E1", "e2": "E2"} | {
    f"{part}_{error.lower()}_px": f"{part.title()} {error}"
    for part in PARTS
    for error in ("centre", "radius", "Hausdorff")
}
LISTED = ("iou", "f1", "e1", "e2", "pupil_hausdorff_px", "limbus_hausdorff_px")
UNITS = "Mask scores are fractions, and boundary errors are in pixels. E2 takes the first layer as its reference."
TOO_FEW = (
    "Comparing takes two layers. Run the segmenter or merge a project (Layers menu), or import annotations (File menu)."
)


def _number_format(score: str) -> str:
    return ".1f" if score.endswith("_px") else ".4f" if score == "e1" else ".3f"


class CompareWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.result: LayerComparison | None = None
        self._job = LatestJob(session.workers.jobs)
        self._means: dict[str, float] = {}
        self._is_stale = True
        self._edited: set[str] = set()
        """Images whose scores an edit has outdated."""
        self._entries: list[Entry | None] = [None, None]
        self._masks: Masks | None = None
        self.view = EyeView()
        self.view.overlays = {"layers": lambda painter: paint_layers(painter, self._entries, self._masks)}
        titles = {score: SCORES[score] + ", px" * score.endswith("_px") for score in LISTED}
        self.table = Table({"Image, worst first": ""} | {titles[score]: _number_format(score) for score in LISTED})
        toolbar = self.set_commands(
            [
                Command("Take the first", partial(self.take, 0), ("1",), "numeric-1-circle", tip="Into your layer."),
                Command("Take the second", partial(self.take, 1), ("2",), "numeric-2-circle", tip="Into your layer."),
                Command("Edit", lambda: session.requests.open_workspace("annotate"), ("Return",), "pencil-outline"),
                None,
                Command("Previous row", partial(self._step, -1), ("P",), "chevron-up"),
                Command("Next row", partial(self._step, 1), ("N", "Space"), "chevron-down"),
                None,
                Command("Fit", self.view.fit, ("F",), "fit-to-screen-outline"),
                Command("Fit the iris", self.view.fit_iris, ("Z",)),
            ]
        )
        for number, colour in enumerate(COLOURS):
            self.menu_actions[number].setAutoRepeat(False)
            self.menu_actions[number].setIcon(icon(f"numeric-{number + 1}-circle", colour))
        self.setLayout(column(toolbar, stacked((self.view, 5), (self.table, 2)), spacing=0))
        self.setFocusProxy(self.table)
        self.layers = choice(), choice()
        self.counts, self._about = label(), label(role="faint")
        self.scores = Table({"Score": "", "This image": "s", "Mean": "s"})
        self.scores.setSelectionMode(Table.SelectionMode.NoSelection)
        chooser = form({"First": self.layers[0], "Second": self.layers[1]})
        notes = self._about, label(UNITS, "faint")
        agreement = label("Agreement", "heading"), self.counts, self.scores, *notes
        self.inspector = panel(column(label("Layers", "heading"), chooser, *agreement, None, margin=10))
        self.set_hint("1 or 2 takes that layer's version into yours  ·  N, P go down and up the list  ·  Return edits")
        self.table.picked.connect(lambda index: session.navigation.select(str(self.table.cells.rows[index][0])))
        for each in self.layers:
            each.activated.connect(self._compare)
        session.model.edited.connect(self._note_edit)
        session.model.reloaded.connect(self._outdate)
        session.model.layers_changed.connect(self._outdate)

    @property
    def chosen(self) -> tuple[str, str]:
        return self.layers[0].currentText(), self.layers[1].currentText()

    def activated(self) -> None:
        if self.view.document is not self.session.current:
            self.view.bind(rewire(self.view.document, self.session.current, changed=self._show_image))
        if self._is_stale:
            self._offer_layers()
            self._compare()
        elif self._edited and self.result and not self._job.is_running:
            self._compare_edited(self.result)
        self._show_image()

    def _outdate(self) -> None:
        self._is_stale = True
        if self.isVisible():
            self.activated()

    def _note_edit(self, edit: Edit) -> None:
        changes = [change for change in edit.changes if isinstance(change, EntryChange)]
        self._edited |= {change.image for change in changes if change.layer in self.chosen}
        is_new = any(self.layers[0].findText(layer) < 0 for layer in {change.layer for change in changes})
        is_gone = bool(changes) and not self.session.model.statuses
        if (
            any(change.layer != self.session.model.layer for change in changes)
            or (is_new and not self.result)
            or is_gone
        ):
            self._is_stale = True
        elif is_new:
            self._offer_layers()
        if self.isVisible():
            self.activated()

    # All the images

    def _offer_layers(self) -> None:
        names = sorted(self.session.model.layers(), key=lambda name: name != self.session.model.layer)
        kept = [name for name in dict.fromkeys(self.chosen) if name in names]
        picks = [*kept, *(name for name in names if name not in kept), "", ""]
        for chooser, colour, pick in zip(self.layers, COLOURS, picks, strict=False):
            chooser.clear()
            for name in names:
                chooser.addItem(icon("circle", colour), name)
            chooser.setCurrentIndex(chooser.findText(pick))

    def _compare(self) -> None:
        self._job.drop()
        self._is_stale, self._edited = False, set()
        self._show_result(None)
        if not all(self.chosen):
            self.counts.setText(TOO_FEW)
            return
        self.counts.setText("Comparing…")

        def show_worst(result: LayerComparison) -> None:
            self._show_result(result)
            if self.isVisible():
                self.table.selectRow(0)

        self._start(None, show_worst)

    def _compare_edited(self, result: LayerComparison) -> None:
        names, self._edited = self._edited, set()
        self._start(names, lambda part: self._show_result(result.updated(names, part)))

    def _start(self, names: set[str] | None, show: Callable[[LayerComparison], None]) -> None:
        first, second = self.chosen

        def stopped() -> None:
            self._show_result(None)
            self.counts.setText("The comparison was stopped. Choose a layer to start it again.")

        def done(result: LayerComparison) -> None:
            show(result)
            if self.isVisible():
                self.activated()

        task = self.session.model.reading(
            lambda project, job: compare_layers(project, first, second, names=names, job=job)
        )
        self._job.start("Comparing layers", task, done, stopped)

    def _show_result(self, result: LayerComparison | None) -> None:
        self.result = result
        self._means = {score: fmean(values) for score in SCORES if result and (values := result.values(score))}
        self.table.set_rows([(name, *map(each.get, LISTED)) for name, each in result.scores.items()] if result else [])
        if result:
            others = {
                "only in the first": result.only_in_first,
                "only in the second": result.only_in_second,
                "unreadable": result.failures,
            }
            counts = (f"{len(names):,} {what}" for what, names in others.items() if names)
            self.counts.setText(", ".join([f"{len(result.scores):,} images in both", *counts]) + ".")
        self._show_image()

    def _step(self, rows: int) -> None:
        row = self.table.currentIndex().row()
        self.table.selectRow(min(max(row + rows, 0), len(self.table.cells.rows) - 1))

    # The current image

    def _show_image(self) -> None:
        if not self.isVisible():
            return
        name, pixels = self.session.current.name, self.session.current.pixels
        self._entries = entries = [self.session.model.entry(name, layer) for layer in self.chosen]
        self._about.setText(
            "\n".join(
                f"{layer}: {entry.status if entry else 'no entry for this image'}"
                for layer, entry in zip(self.chosen, entries, strict=True)
                if layer
            )
        )
        for action, entry in zip(self.menu_actions, entries, strict=False):
            action.setEnabled(entry is not None)
        self._show_scores(name)
        self._set_masks(None)
        self.session.workers.editor.forget(self)
        if pixels is not None:
            self.session.workers.editor.run(partial(trace_masks, entries, pixels.shape[:2]), self._set_masks, key=self)

    def _show_scores(self, name: str) -> None:
        scores = self.result.scores if self.result else {}
        columns = scores.get(name, {}), self._means
        self.scores.set_rows(
            [
                (title, *(format(each[score], _number_format(score)) if score in each else None for each in columns))
                for score, title in SCORES.items()
            ]
        )
        self.scores.fit_height()
        if name in scores:
            self.table.selectRow(list(scores).index(name))
        else:
            self.table.selectionModel().clear()

    def _set_masks(self, masks: Masks | None) -> None:
        self._masks = masks
        self.view.redraw()

    def take(self, which: int) -> None:
        """Copy one layer's version into the person's layer, and go to the next row."""
        session, layer, entry = self.session, self.chosen[which], self._entries[which]
        if entry and layer != session.model.layer:
            document, found = session.current, entry.segmentation
            if entry.status != "unusable" and (problem := found.why_unfinished()):
                session.said.emit(problem)
                return
            status: Status = "unusable" if entry.status == "unusable" else "accepted"
            taken = Entry(status, found, layer, entry.assisted)
            session.model.commit(
                Edit(f"Take from {layer}", (EntryChange(document.name, session.model.layer, document.own, taken),))
            )
            session.said.emit(f"{document.name} in {session.model.layer} is now as in {layer}.")
        if self.table.currentIndex().isValid():
            self._step(1)
