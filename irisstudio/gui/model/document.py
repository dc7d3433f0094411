"""One open image: its pixels, the segmentation on screen, and the eye that follows from them."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.segmentation import Failure, Segmentation
from irisstudio.formats.listing import ImageRef
from irisstudio.project.records import Edit, Entry, EntryChange, Status
from irisstudio.workflows.dataset import eye_of

if TYPE_CHECKING:
    from irisstudio.gui.model.session import Session

NOT_DRAWN = Failure("Blind mode shows no proposal: mark the pupil and the limbus.")


class Document(QObject):
    """Get one from `Session.document`. It starts empty and fills in as the workers finish."""

    changed = Signal()
    """The pixels, the entry or the segmentation changed; during a drag, at every move."""
    analysed = Signal()
    """`eye` caught up with the segmentation; its strip and quality map are computed."""
    interrupted = Signal()
    """The gesture in progress must be abandoned: undo was pressed, or what it started from was replaced."""

    def __init__(self, session: "Session", name: str, own: Entry | None) -> None:
        super().__init__()
        self.session, self.name = session, name
        self.pixels: Array | None = None
        self.own = own
        """The entry in the person's layer. It is known from the start, so an early edit builds on it."""
        self.proposal: Entry | None = None
        self.eye: Eye | None = None
        self.problem = ""
        """Why there is no `eye`."""
        self.is_loading = True
        """Whether the pixels and the proposal are still to come."""
        self._draft: Segmentation | None = None
        self._failure = ""
        self._edited_since_load = False

    @property
    def image(self) -> ImageRef:
        return self.session.images[self.name]

    @property
    def entry(self) -> Entry | None:
        return self.own or self.proposal

    @property
    def segmentation(self) -> Segmentation:
        """What is on screen, a drag in progress included."""
        return self._draft or (self.entry.segmentation if self.entry else Segmentation())

    @property
    def is_dragging(self) -> bool:
        return self._draft is not None

    def load(self) -> None:
        dataset, image, layer = self.session.dataset(), self.image, self.session.layer

        def propose(pixels: Array) -> Entry | Failure:
            if stored := self.session.first_entry(image.name, dataset.layers[1:]):
                return stored
            try:
                return replace(dataset, layers=()).entry(image, pixels) if dataset.segmenter else NOT_DRAWN
            except IrisError as error:  # the image can still be marked by hand
                return Failure(str(error))

        def read() -> tuple[Array, Entry | None, Entry | Failure]:
            pixels = dataset.read(image)
            return pixels, self.session.entry(image.name, layer), propose(pixels)

        self.is_loading, self._edited_since_load = True, False
        self.session.loader.run(read, self._loaded, key=self.name, on_error=self._unreadable)

    def reload(self, own: Entry | None) -> None:
        """Start again from the project. In blind mode the proposal goes at once, with all that came of it."""
        if (own and own.revision) != (self.own and self.own.revision):
            self.interrupt()
        self.own = own
        self.load()
        if self.session.blind:
            self.proposal = None
            if own is None:
                self.session.editor.forget(("analyse", self.name))
                self._analysed(NOT_DRAWN)
        self.changed.emit()

    def _loaded(self, result: tuple[Array, Entry | None, Entry | Failure]) -> None:
        self.pixels, stored, proposal = result
        if not self._edited_since_load:  # another window or a command may have written it
            self.own = stored
        self.is_loading = False
        self.proposal, self._failure = (None, proposal.reason) if isinstance(proposal, Failure) else (proposal, "")
        self.refresh()

    def _unreadable(self, reason: str) -> None:
        self.session.editor.forget(("analyse", self.name))
        self.pixels, self.eye, self.problem, self.is_loading = None, None, reason, False
        self.changed.emit()
        self.analysed.emit()

    def set_own(self, entry: Entry | None) -> None:
        """The session calls this for each edit, whether or not it is written yet."""
        is_only_judged = entry and entry.segmentation is self.segmentation and not self.is_dragging
        self.own, self._draft, self._edited_since_load = entry, None, True
        self.changed.emit() if is_only_judged else self.refresh()

    def interrupt(self) -> None:
        """Abandon the gesture in progress, if there is one."""
        if self.is_dragging:
            self.interrupted.emit()
            self.preview(None)

    def preview(self, segmentation: Segmentation | None) -> None:
        """Show a segmentation without storing it; None goes back to the stored one."""
        self._draft = segmentation
        self.refresh()

    def change(self, segmentation: Segmentation, status: Status, *, assisted: bool = False) -> EntryChange:
        before = self.entry
        origin = before.origin if before else ""
        entry = Entry(status, segmentation, origin, assisted or bool(self.own and self.own.assisted))
        return EntryChange(self.name, self.session.layer, self.own, entry)

    def commit(
        self, segmentation: Segmentation, label: str, status: Status = "edited", *, assisted: bool = False
    ) -> None:
        """Store a segmentation in the person's layer, as one step of undo."""
        self.session.commit(Edit(label, (self.change(segmentation, status, assisted=assisted),)))

    def refresh(self) -> None:
        if self.pixels is not None:
            self._analyse(self.pixels)  # first, so that it runs while the views paint
        self.changed.emit()

    def _analyse(self, pixels: Array) -> None:
        segmentation, models, flags = self.segmentation, self.session.models, self.image.flags

        def analyse() -> Eye | Failure:
            eye = eye_of(pixels, segmentation, models, flags)
            if isinstance(eye, Eye):
                _ = eye.quality
            return eye

        self.session.editor.run(analyse, self._analysed, key=("analyse", self.name), live=True)

    def _analysed(self, eye: Eye | Failure) -> None:
        if isinstance(eye, Eye):
            self.eye, self.problem = eye, ""
        else:
            self.eye, self.problem = None, eye.reason if self.entry or self._draft else self._failure or eye.reason
        self.analysed.emit()


def rewire(old: Document | None, new: Document, **slots: Callable[[], object]) -> Document:
    """Move slots, given by their signals' names, from one document to another, which is returned."""
    for signal, slot in slots.items():
        if old:
            getattr(old, signal).disconnect(slot)
        getattr(new, signal).connect(slot)
    return new
