"""One open image: its pixels, the segmentation on screen, and the eye that follows from them."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.segmentation import Failure, Segmentation
from irisstudio.formats.listing import ImageRef
from irisstudio.project.records import Edit, Entry, EntryChange, Status
from irisstudio.workflows.dataset import eye_of

if TYPE_CHECKING:
    from irisstudio.gui.session import Session


class Document(QObject):
    """Get one from `Session.document`. It starts empty and fills in as the workers finish."""

    changed = Signal()
    """The pixels, the entry or the segmentation changed; during a drag, at every move."""
    analysed = Signal()
    """`eye` caught up with the segmentation; its strip and quality map are computed."""

    def __init__(self, session: "Session", name: str) -> None:
        super().__init__()
        self.session, self.name = session, name
        self.pixels: Array | None = None
        self.own: Entry | None = None
        """The entry in the person's layer."""
        self.proposal: Entry | None = None
        self.eye: Eye | None = None
        self.problem = ""
        """Why there is no `eye`."""
        self._draft: Segmentation | None = None
        self._failure = ""
        self._own_is_newer = False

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
        proposals = replace(dataset, layers=dataset.layers[1:])

        def read() -> tuple[Array, Entry | None, Entry | Failure]:
            pixels = dataset.read(image)
            return pixels, self.session.project.entry(image.name, layer), proposals.entry(image, pixels)

        self.session.loader.run(read, self._loaded, key=self.name, on_error=self._unreadable)

    def _loaded(self, result: tuple[Array, Entry | None, Entry | Failure]) -> None:
        self.pixels, stored, proposal = result
        if not self._own_is_newer:
            self.own = stored
        self.proposal, self._failure = (None, proposal.reason) if isinstance(proposal, Failure) else (proposal, "")
        self.refresh()

    def _unreadable(self, reason: str) -> None:
        self.problem = reason
        self.changed.emit()
        self.analysed.emit()

    def set_own(self, entry: Entry | None) -> None:
        """The session calls this for each edit, whether or not it is written yet."""
        self.own, self._own_is_newer, self._draft = entry, True, None
        self.refresh()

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
        self.changed.emit()
        pixels, segmentation, models, flags = self.pixels, self.segmentation, self.session.models, self.image.flags
        if pixels is None:
            return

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
