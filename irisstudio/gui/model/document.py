"""One open image: its pixels, the segmentation on screen, and the eye that follows from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from irisstudio.core.arrays import Array, is_large
from irisstudio.core.errors import IrisError, MethodError
from irisstudio.core.eye import Eye
from irisstudio.core.segment import Segmenter
from irisstudio.core.segmentation import Failure, Segmentation
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.picture import Picture
from irisstudio.gui.model.project_model import ProjectModel
from irisstudio.gui.model.workers import Workers
from irisstudio.project.records import Edit, Entry, EntryChange, Status
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.datasets.eyes import eye_of
from irisstudio.workflows.datasets.further_eyes import found_eyes

NOT_DRAWN = Failure("Blind mode shows no proposal: mark the pupil and the limbus.")


@dataclass(frozen=True)
class _Loaded:
    picture: Picture
    own: Entry | None
    proposal: Entry | Failure
    items: Sequence[ImageRef] = ()
    """Each eye that the segmenter saw on the page."""


def proposal_for(
    model: ProjectModel, sources: Dataset, image: ImageRef, pixels: Array
) -> tuple[Entry | Failure, list[ImageRef]]:
    """What the person starts from, and the eyes that the segmenter found on the page. Call it on a worker."""
    for layer in sources.layers[1:]:
        if start := model.layers.entry(image.name, layer):
            return start.taken_from(layer), []
    if sources.segmenter is None:
        return NOT_DRAWN, []
    if image.place:  # the segmenter asks the project which eye is whose
        model.wait_until_saved()
    eyes = sources.propose([image], pixels)
    _, proposal = eyes[0]
    return proposal, [item for item, _ in eyes]


class Document(QObject):
    """Get one from `Documents.open`. It starts empty and fills in as the workers finish."""

    changed = Signal()
    """The pixels, the entry or the segmentation changed; during a drag, at every move."""
    analysed = Signal()
    """`eye` caught up with the segmentation; its strip is computed."""
    loaded = Signal()
    interrupted = Signal()
    """The gesture in progress must be abandoned: undo was pressed, or what it started from was replaced."""

    def __init__(self, model: ProjectModel, workers: Workers, image: ImageRef, own: Entry | None) -> None:
        super().__init__()
        self.model = model
        self.workers = workers
        self.name = image.name
        self.picture: Picture | None = None
        self.own = own
        """The entry in the person's layer. It is known from the start, so an early edit builds on it."""
        self.proposal: Entry | None = None
        self.eye: Eye | None = None
        self.problem = ""
        """Why there is no `eye`."""
        self.is_loading = True
        """Whether the pixels and the proposal are still to come."""
        self.is_unloaded = False
        """Whether it gave up its pixels to save memory. It counts as loading until `load` is called again."""
        self.needs_quality = True
        """Whether the quality map is computed along with `eye`. Edits are quicker without it."""
        self._first_image = image
        self._preview: Segmentation | None = None
        self._why_no_proposal = ""
        self._edited_since_load = False
        self._key = object()
        """For the workers. Two documents may show one image, and neither's task may replace the other's."""

    @property
    def image(self) -> ImageRef:
        """The item as the project now has it, or as it was if the eye has just been removed."""
        return self.model.images.get(self.name, self._first_image)

    @property
    def pixels(self) -> Array | None:
        """What is measured and edited. Of a large colour image, these are only the grey levels."""
        return self.picture.pixels if self.picture else None

    @property
    def layer(self) -> str:
        """The layer that its edits go to."""
        return self.model.layer

    @property
    def segmenter(self) -> Segmenter | None:
        """The segmenter that a click may ask again. Without one, a click only bends the curves."""
        return self.model.segmenter

    @property
    def entry(self) -> Entry | None:
        return self.own or self.proposal

    @property
    def segmentation(self) -> Segmentation:
        """What is on screen, a drag in progress included."""
        return self._preview or (self.entry.segmentation if self.entry else Segmentation())

    @property
    def is_dragging(self) -> bool:
        return self._preview is not None

    # Loading

    def load(self) -> None:
        """Read the pixels, the person's entry and a proposal, on the loader's thread."""
        model = self.model
        image = self.image
        own = self.own
        sources = model.sources()
        layer = model.layer

        def look_up(picture: Picture) -> _Loaded:
            proposal, items = proposal_for(model, sources, image, picture.pixels)
            return _Loaded(picture, model.layers.entry(image.name, layer), proposal, items)

        def read() -> _Loaded:
            picture = sources.picture(image)
            try:
                return look_up(picture)
            except IrisError as error:  # the project is locked or the segmenter fails, but one can still draw
                return _Loaded(picture, own, Failure(str(error)))

        self.is_unloaded = False
        self.is_loading = True
        self._edited_since_load = False
        self.workers.loader.run(read, self._loaded, key=self._key, on_error=self._unreadable)

    def hurry(self) -> None:
        """Load this image before the others that wait."""
        self.workers.loader.hurry(self._key)

    def stop_loading(self) -> None:
        self.workers.loader.forget(self._key)

    def unload(self) -> None:
        """Give up the pixels. Views that are out of sight may hold the document for a long time."""
        self.stop_loading()
        self.is_unloaded = True
        self._clear("", is_loading=True)

    def reload(self) -> None:
        """Start again from the project. What blind mode hides goes at once, with all that came of it."""
        if not self.is_unloaded:
            self.load()
        if self.model.blind and self.proposal:
            self.interrupt()
            self.proposal = None
            if self.own is None:
                self.workers.editor.forget(self._key)
                self._analysed(NOT_DRAWN)
        self.changed.emit()

    def _loaded(self, loaded: _Loaded) -> None:
        """Take in what `load` read, and add any further eyes that it found to the project."""
        self.picture = loaded.picture
        if is_large(loaded.picture.pixels.shape):
            self.workers.jobs.cores = 1
        if not self._edited_since_load:  # another window or a command may have written it
            self.own = loaded.own
        self.is_loading = False
        if isinstance(loaded.proposal, Failure):
            self.proposal = None
            self._why_no_proposal = loaded.proposal.reason
            if loaded.proposal.traceback:
                self.workers.method_failed.emit(MethodError(loaded.proposal.reason, loaded.proposal.traceback))
        else:
            self.proposal = loaded.proposal
            self._why_no_proposal = ""
        self.refresh()
        if self.name in self.model.images and (found := found_eyes(loaded.items, self.model.images)).changes:
            self.model.apply(found)
        self.loaded.emit()

    def _unreadable(self, reason: str) -> None:
        self._clear(reason, is_loading=False)

    def _clear(self, problem: str, *, is_loading: bool) -> None:
        self.workers.editor.forget(self._key)
        self.picture = None
        self.eye = None
        self.problem = problem
        self.is_loading = is_loading
        self.changed.emit()
        self.analysed.emit()

    # Following the person's layer

    def set_own(self, entry: Entry | None) -> None:
        """Show the person's new entry. It is called for each edit, whether or not that is written yet."""
        is_only_judged = entry and entry.segmentation == self.segmentation and not self.is_dragging
        self.own = entry
        self._preview = None
        self._edited_since_load = True
        if is_only_judged:
            self.changed.emit()
        else:
            self.refresh()

    def replace_own(self, entry: Entry | None) -> None:
        """Take the entry that the project was found to hold. `reload` follows."""
        if (entry and entry.revision) != (self.own and self.own.revision):
            self.interrupt()
        self.own = entry

    # Editing

    def interrupt(self) -> None:
        """Abandon the gesture in progress, if there is one."""
        if self.is_dragging:
            self.interrupted.emit()
            self.preview(None)

    def preview(self, segmentation: Segmentation | None) -> None:
        """Show a segmentation without storing it; None goes back to the stored one."""
        self._preview = segmentation
        self.refresh()

    def change(self, segmentation: Segmentation, status: Status = "draft", *, assisted: bool = False) -> EntryChange:
        origin = self.entry.origin if self.entry else ""
        was_assisted = bool(self.own and self.own.assisted)
        entry = Entry(status, segmentation, origin, assisted or was_assisted)
        return EntryChange(self.name, self.layer, self.own, entry)

    def commit(
        self, segmentation: Segmentation, label: str, status: Status = "draft", *, assisted: bool = False
    ) -> None:
        """Store a segmentation in the person's layer, as one step of undo. An edit is a draft until it is confirmed."""
        self.model.commit(Edit(label, (self.change(segmentation, status, assisted=assisted),)))

    def confirm(self, *, assisted: bool = False) -> None:
        """Make what is on screen ground truth, unless it is already."""
        if self.own and self.own.is_ground_truth:
            return
        status = self.own.confirm().status if self.own else "accepted"
        self.commit(self.segmentation, "Accept", status, assisted=assisted)

    # The eye

    def refresh(self) -> None:
        if self.pixels is not None:
            self._analyse(self.pixels)  # first, so that it runs while the views paint
        self.changed.emit()

    def _analyse(self, pixels: Array) -> None:
        segmentation = self.segmentation
        models = self.model.models
        flags = self.image.flags
        needs_quality = self.needs_quality

        def analyse() -> Eye | Failure:
            eye = eye_of(pixels, segmentation, models, flags)
            if isinstance(eye, Eye):
                _ = eye.quality if needs_quality else eye.strip  # computed here, and kept by the eye
            return eye

        self.workers.editor.run(analyse, self._analysed, key=self._key, live=True)

    def _analysed(self, eye: Eye | Failure) -> None:
        if isinstance(eye, Eye):
            self.eye = eye
            self.problem = ""
        else:
            is_blank = not (self.entry or self._preview)
            self.eye = None
            self.problem = self._why_no_proposal if is_blank and self._why_no_proposal else eye.reason
        self.analysed.emit()


def rewire(old: Document | None, new: Document, **slots: Callable[[], object]) -> Document:
    """Move slots, given by their signals' names, from one document to another, which is returned."""
    for signal, slot in slots.items():
        if old:
            getattr(old, signal).disconnect(slot)
        getattr(new, signal).connect(slot)
    return new
