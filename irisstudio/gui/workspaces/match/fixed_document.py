"""An eye that is shown and cannot be edited: one from outside the project, or as another segmenter or layer has it."""

from irisstudio.core.segmentation import Failure
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.picture import Picture
from irisstudio.gui.model.document import Document
from irisstudio.gui.model.session import Session
from irisstudio.project.records import Entry
from irisstudio.workflows.datasets.dataset import UNUSABLE, Dataset


class FixedDocument(Document):
    def __init__(self, session: Session, dataset: Dataset, image: ImageRef, *, is_outside: bool) -> None:
        super().__init__(session.model, session.workers, image, None)
        self.dataset = dataset
        self.is_outside = is_outside
        self._image = image
        self.load()

    @property
    def image(self) -> ImageRef:
        """Its own item. The project may have another of this name."""
        return self._image

    def load(self) -> None:
        dataset = self.dataset
        image = self._image

        def read() -> tuple[Picture, Entry | Failure]:
            picture = dataset.picture(image)
            entry = dataset.entry(image, picture.pixels)
            return picture, UNUSABLE if isinstance(entry, Entry) and entry.status == "unusable" else entry

        self.workers.loader.run(read, self._show, key=self._key, on_error=self._unreadable)
        self.hurry()

    def _show(self, loaded: tuple[Picture, Entry | Failure]) -> None:
        self.picture, entry = loaded
        self.is_loading = False
        if isinstance(entry, Failure):
            self._why_no_proposal = entry.reason
        else:
            self.proposal = entry
        self.refresh()


def is_outside(document: Document) -> bool:
    """Whether its image is none of the project's."""
    return isinstance(document, FixedDocument) and document.is_outside
