"""How the images' names were read as eyes, with a live preview of a pattern or a list."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.support.words import counted
from irisstudio.formats.listings.listing import ImageRef, Listing, labelled, labels_from_list
from irisstudio.gui.model.session import Session
from irisstudio.gui.widgets.basic import Dialog, button, label, row, set_role
from irisstudio.gui.widgets.table import TableView
from irisstudio.project.records import Edit, ImageChange

HELP = (
    "A pattern matches the end of a path, without its extension. {eye}, or {subject} with {side}, names the eye; "
    "{subject:3} takes three characters, * any text and ? one character. A folder per eye is {eye}/*."
)


def census(images: Sequence[ImageRef]) -> str:
    eyes = len({image.eye for image in images} - {""})
    total = counted(len(images), "image")
    return f"{total} of {counted(eyes, 'eye')}." if eyes else f"{total}, with no eye labels."


class NamesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._session = session
        self._current = session.model.dataset().listing
        self._chosen: Listing | None = None
        self.summary = label()
        self.table = TableView({"Image": "", "Eye": "", "Images of that eye": "d"})
        self.pattern = QLineEdit(placeholderText="{subject}/{side}/*", clearButtonEnabled=True)
        from_list = button("From a list…", self._choose_list)
        from_list.setAutoDefault(False)
        choices = row(label("Pattern", "faint", wrap=False), self.pattern, from_list, spacing=8)
        items = self.summary, self.table, choices, label(HELP, "faint")
        super().__init__(parent, "Eye labels", *items, action="Use these labels", run=self._apply)
        self.resize(660, 540)
        self.pattern.textChanged.connect(self._try_pattern)
        self.pattern.setFocus()
        self._show(self._current)

    def done(self, result: int) -> None:
        self._session.workers.background.forget(self)
        super().done(result)

    def _try_pattern(self, pattern: str) -> None:
        self._preview(partial(labelled, self._current, pattern) if pattern.strip() else lambda: self._current)

    def _choose_list(self) -> None:
        kinds = "Lists with the columns image and eye (*.csv *.tsv *.txt *.xlsx);;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self, "Read eye labels from a list", "", kinds)[0]:
            self.try_list(Path(chosen))

    def try_list(self, path: Path) -> None:
        self.pattern.clear()
        self._preview(partial(labels_from_list, self._current, path))

    def _preview(self, read: Callable[[], Listing]) -> None:
        self._chosen = None
        self._session.workers.background.run(read, self._show, key=self, on_error=self._refuse)
        self._session.workers.background.hurry(self)

    def _show(self, listing: Listing) -> None:
        self._chosen = listing
        sizes = Counter(image.eye for image in listing.images if image.eye)
        self.table.set_rows([(image.name, image.eye or None, sizes.get(image.eye)) for image in listing.images])
        self._say(f"{census(listing.images)} {listing.labelling}", "")

    def _refuse(self, problem: str) -> None:
        self.table.set_rows([(image.name, None, None) for image in self._current.images])
        self._say(problem, "bad")

    def _say(self, text: str, role: str) -> None:
        self.summary.setText(text)
        set_role(self.summary, role)
        self.problem.hide()

    def _apply(self) -> None:
        if self._chosen is None:
            raise IrisError("There are no labels to use yet.")
        pairs = zip(self._current.images, self._chosen.images, strict=True)
        changes = tuple(ImageChange(old.name, old, new) for old, new in pairs if old.eye != new.eye)
        if changes:
            self._session.model.configure(labelling=self._chosen.labelling, pattern=self.pattern.text().strip())
            self._session.model.commit(Edit("Relabel the eyes", changes))
