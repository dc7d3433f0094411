"""The open project as the window sees it: the only writer. It hands out nothing that blind mode hides."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Point
from irisstudio.core.models import Models
from irisstudio.core.segment import Segmenter
from irisstudio.core.segmentation import Segmentation
from irisstudio.core.texture.patches import Patch
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.gui.model.layers import Layers
from irisstudio.gui.model.look import Look
from irisstudio.gui.model.saver import Saver
from irisstudio.gui.model.snapshot import Snapshot
from irisstudio.gui.model.workers import Workers
from irisstudio.project.records import (
    Change,
    Details,
    DetailsChange,
    Edit,
    ItemChange,
    SettingChange,
    Status,
)
from irisstudio.project.settings import ProjectSettings
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.contents import accept_image, image_changed
from irisstudio.workflows.datasets.dataset import Dataset, drafts_note
from irisstudio.workflows.datasets.further_eyes import adding_eye, removing_eye
from irisstudio.workflows.runtime.jobs import Job

Result = TypeVar("Result")
ProjectTask = Callable[[Project, Job], Result]

TO_DO: tuple[Status | None, ...] = (None, "proposed", "draft")
"""The statuses of an image that still waits for the person's verdict."""
NEED_READING = {"layer", "start_from", "segmenter", "segmenter_settings", "models"}
"""The settings that take effect only once the project has been read again."""


class ProjectModel(QObject):
    """A change shows at once, and is written in the background. What it hands out counts the unwritten ones."""

    edited = Signal(object)
    """An `Edit` took effect: a new one, an undo or a redo."""
    committed = Signal(object)
    """A new `Edit`, which the user may want to undo, is about to take effect."""
    items_changed = Signal()
    """An edit added or removed an eye or a page. It comes just before `edited`."""
    settings_changed = Signal()
    """`settings` differs; for example in the project's classes or attributes."""
    look_changed = Signal()
    methods_changed = Signal()
    """One of the user's own matchers or segmenters was added, removed or loaded again. `reloaded` follows."""
    layers_changed = Signal()
    """A job filled a layer other than the person's."""
    reloaded = Signal()
    """The layer, blind mode, the segmenter, a model or the images changed, so everything shown may have."""
    entries_replaced = Signal()
    """The project was read again, so entries may differ without an edit. It comes just before `reloaded`."""
    layers_replaced = Signal()
    """The person's layer is another, or a layer was renamed, so earlier edits can no longer be undone."""
    said = Signal(str)
    """A passing message, for those who have a document and no session. `Session.said` passes it on."""

    def __init__(self, project: Project, saver: Saver, workers: Workers, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self._saver = saver
        self._workers = workers
        self._snapshot = Snapshot.read(project)
        self.layers = Layers(project, saver, lambda: self._snapshot)
        self._missed: list[Change] | None = None
        """While the project is being read again: the changes that the new snapshot may lack."""
        self._after_reload: list[Callable[[], object]] = []
        self.epoch = 0
        """Counts changes of layer and of blind mode. An edit that was begun in an earlier one must not be stored."""
        self.path = project.path
        self.output_folder = project.path.parent
        """Where a dialog suggests to write exports."""
        self.look = Look.from_setting(self.settings.look)

    # What is in memory

    @property
    def settings(self) -> ProjectSettings:
        return self._snapshot.settings

    @property
    def layer(self) -> str:
        """The person's layer, which edits go to."""
        return self._snapshot.layer

    @property
    def blind(self) -> bool:
        """Whether blind mode is on. Workspaces need not ask, since they are not given what it hides."""
        return self.settings.blind

    @property
    def images(self) -> dict[str, ImageRef]:
        """The project's items by name, with the notes and attributes of the person's layer."""
        return self._snapshot.images

    @property
    def statuses(self) -> dict[str, Status]:
        """The status of each image that has an entry in the person's layer, by name."""
        return self._snapshot.statuses

    @property
    def patches(self) -> dict[str, list[Patch]]:
        return self._snapshot.patches

    @property
    def models(self) -> Models:
        return self.sources().models

    @property
    def segmenter(self) -> Segmenter | None:
        """The segmenter that makes proposals; None in blind mode."""
        return self.sources().segmenter

    @property
    def gives_distances(self) -> bool:
        """Whether `mates` can give anything to compare an image with."""
        return not self.blind

    def dataset(self) -> Dataset:
        """What the window shows, for a workflow. Run that as a job, which first lets the edits be written."""
        return self._unless_hidden(self._snapshot.dataset())

    def sources(self) -> Dataset:
        """Like `dataset`, but quicker, since its list of images may be out of date."""
        return self._unless_hidden(self._snapshot.dataset(with_images=False))

    def _unless_hidden(self, dataset: Dataset) -> Dataset:
        return replace(dataset, segmenter=None, layers=(self.layer,)) if self.blind else dataset

    def mates(self, name: str) -> list[str]:
        """The other images of the same eye, to compare this one with. Blind mode gives none."""
        eye = self.images[name].eye if name in self.images else ""
        if not eye or not self.gives_distances:
            return []
        return [image.name for image in self.images.values() if image.eye == eye and image.name != name]

    def tell_drafts(self, layer: str) -> None:
        """Say how many drafts a training that is about to start leaves out."""
        if drafts := list(self.layers.statuses(layer).values()).count("draft"):
            self.said.emit(drafts_note(drafts, layer))

    # Waiting for the file

    @property
    def is_writing(self) -> bool:
        return not self._saver.idle

    def wait_until_saved(self) -> None:
        """Block a worker until the edits are written, so that it can read layers. Jobs do this by themselves."""
        self._saver.wait()

    def check_saved(self, what: str) -> None:
        """Raise `IrisError` if some edits could not be saved, since the result `what` would lack them."""
        if self._saver.pending and self._saver.problem:
            raise IrisError(f"Some edits are not saved, so {what} would lack them; save them first.")

    # Edits

    def commit(self, edit: Edit) -> None:
        """Show an edit at once and save it in the background, as one step of undo."""
        if edit.changes:
            self.committed.emit(edit)
            self.apply(edit)

    def apply(self, edit: Edit) -> None:
        """Like `commit`, but it is no step of undo. It serves an undo itself, or an eye that the segmenter found."""
        edit = replace(edit, changes=tuple(map(self._from_present_place, edit.changes)))
        self._saver.save(edit)
        self._note(edit.changes)
        if any(isinstance(change, ItemChange) for change in edit.changes):
            self.items_changed.emit()
        if any(isinstance(change, SettingChange) for change in edit.changes):
            self.settings_changed.emit()
        self.edited.emit(edit)

    def _from_present_place(self, change: Change) -> Change:
        """A removal of an item, starting from the item as it now is. The segmenter may have given it a place since."""
        if isinstance(change, ItemChange) and change.before and not change.after:
            return replace(change, before=self.images.get(change.image, change.before))
        return change

    def _note(self, changes: tuple[Change, ...]) -> None:
        self._snapshot.note(changes)
        if self._missed is not None:
            self._missed += changes

    def set_details(self, name: str, details: Details, label: str) -> None:
        """Change an image's note or attributes in the person's layer."""
        before = self.layers.details(name, self.layer)
        if details != before:
            self.commit(Edit(label, (DetailsChange(name, self.layer, before, details),)))

    def add_eye(self, name: str, shown: Segmentation | None, point: Point) -> str:
        """Make the eye at a point of an image an item, and return its name. `shown` is the image's own eye."""
        edit = adding_eye(self._project, self.images[name], shown, point, self.images)
        self.commit(edit)
        return edit.changes[-1].image

    def remove_eye(self, name: str) -> None:
        self.commit(removing_eye(self.images[name], self.images))

    # Settings

    def configure(self, **settings: Any) -> None:
        """Change fields of `settings`, outside undo. `reloaded` follows if what is shown depends on them."""
        changed = {name: value for name, value in settings.items() if value != getattr(self.settings, name)}
        if not changed:
            return
        self._saver.save_settings(changed)
        self._note(tuple(SettingChange(name, None, value) for name, value in changed.items()))
        self.settings_changed.emit()
        if "blind" in changed:
            self.epoch += 1
            self.reloaded.emit()
        if NEED_READING & changed.keys():
            self.reload()

    def take_up_methods(self) -> None:
        """Call when `MATCHERS` or `SEGMENTERS` has changed."""
        self.methods_changed.emit()
        self.reload()

    def set_blind(self, blind: bool) -> None:
        self.configure(blind=blind)

    def set_look(self, **changes: Any) -> None:
        """Change fields of `look`."""
        look = replace(self.look, **changes)
        if look != self.look:
            self.look = look
            self._saver.save_settings({"look": look.as_setting()})
            self.look_changed.emit()

    def choose_layer(self, layer: str, *, start_from: str | None, blind: bool) -> None:
        if not layer:
            raise IrisError("Your layer needs a name.")
        if layer != self.layer and self._project.layers().get(layer, "person") != "person":
            raise IrisError(f"The layer {layer} is not a person's; choose another name, and start from {layer}.")
        self.configure(layer=layer, blind=blind, start_from=None if start_from == layer else start_from)

    def rename_layer(self, old: str, new: str) -> None:
        """Rename a layer and wait for that, because an edit made meanwhile would go to the old name."""
        self._saver.wait()
        if not self._saver.is_saved or not self._workers.jobs.worker.idle:
            raise IrisError("A job is running, or some edits are not saved; rename the layer after that.")
        self._project.rename_layer(old, new)
        self.layers_replaced.emit()
        self._workers.loader.forget(self)
        self._install(Snapshot.read(self._project))

    # Workflows that need the project itself

    def reading(self, task: ProjectTask[Result]) -> Callable[[Job], Result]:
        """A task for `Jobs.start`, from one that reads the project. To change it, return an `Edit` and commit that."""
        return partial(task, self._project)

    def rewrite(
        self,
        title: str,
        task: ProjectTask[Result],
        done: Callable[[Result], object] = lambda result: None,
        *,
        always: Callable[[], object] = lambda: None,
    ) -> Job:
        """Run a job that writes to the project, such as one that stores a model. `done` runs once that shows."""

        def finish(result: Result) -> None:
            self.reload(partial(done, result))

        return self._workers.jobs.start(title, self.reading(task), finish, always=always)

    def fill_layer(self, title: str, task: ProjectTask[Result], done: Callable[[Result], object]) -> Job:
        """Run a job that writes proposals to a layer of their own."""
        return self._workers.jobs.start(title, self.reading(task), done, always=self.take_up_proposals)

    def take_up_proposals(self) -> None:
        """Call after a job has filled a segmenter's layer. On its way it may have found further eyes."""

        def follow(count: int) -> None:
            if count != len(self.images):
                self.reload()

        self.layers_changed.emit()
        self._workers.background.run(self._project.image_count, follow)

    def reload(self, then: Callable[[], object] = lambda: None) -> None:
        """Read the project again, in the background. The model's own methods do this when it is needed."""
        unwritten = self._saver.unwritten()  # first, or a change that is written meanwhile would be in neither
        self._missed = list(unwritten)
        self._after_reload.append(then)

        def fail(problem: str) -> None:
            self._missed = None
            self._after_reload = []
            self._workers.failed.emit(problem)

        self._workers.loader.run(
            partial(Snapshot.read, self._project, unwritten), self._install, key=self, on_error=fail
        )
        self._workers.loader.hurry(self)

    def _install(self, snapshot: Snapshot) -> None:
        snapshot.note(self._missed or ())
        self._missed = None
        old_layer = self.layer
        self._snapshot = snapshot
        if self.layer != old_layer:
            self.epoch += 1
            self.layers_replaced.emit()
        self.entries_replaced.emit()
        self.settings_changed.emit()
        self.reloaded.emit()
        while self._after_reload:
            self._after_reload.pop(0)()

    # The images' files

    def file_has_changed(self, image: ImageRef) -> bool:
        """Whether the file differs from when the project first saw it. It reads the file, so call it on a worker."""
        return image_changed(self._project, self.file_of(image), image.name)

    def accept_file(self, image: ImageRef) -> None:
        """Take the file as it is now to be the image that its annotations belong to."""
        accept = partial(accept_image, self._project, self.file_of(image), image.name)
        self._workers.background.run(accept, lambda _: self.reload())

    def file_of(self, image: ImageRef) -> Path:
        return self.sources().path(image)

    def close(self) -> None:
        self._saver.close()
        self._project.close()
