"""Choosing B among A's mates, its nearest impostors, or the candidates of a search."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Matcher
from irisstudio.gui.model.document import Document
from irisstudio.gui.model.session import Session
from irisstudio.gui.workspaces.match.choosing import ChosenPair
from irisstudio.gui.workspaces.match.fixed_document import FixedDocument, is_outside
from irisstudio.gui.workspaces.match.gallery import Gallery
from irisstudio.workflows.datasets.dataset import Dataset, open_dataset
from irisstudio.workflows.pairs.survey import Probe


class Searching(QObject):
    changed = Signal()
    probe_needed = Signal()
    """A gallery waits for `follow`."""
    searched_for = Signal()
    """A search that the user asked for has its candidates."""

    def __init__(self, session: Session, pair: ChosenPair, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self._pair = pair
        self._parent = parent
        self.project = Gallery(session, self)
        self.outside = Gallery(session, self)
        self._opens_best = False
        """Whether the user has asked for a search, whose best candidate is then to become B."""
        self._a: Document | None = None
        pair.changed.connect(self._follow_a)
        for gallery in (self.project, self.outside):
            gallery.changed.connect(self.changed)
            gallery.ranked.connect(lambda ranked=gallery: self._open_best(ranked))

    @property
    def searched(self) -> Gallery:
        """The gallery whose candidates are listed."""
        return self.outside if self.outside.source else self.project

    @property
    def shown_candidate(self) -> str:
        """B's name, if it comes from the gallery that is searched."""
        chosen = self._pair.chosen
        if len(chosen) != 2:
            return ""
        b = chosen[1]
        return b.name if is_outside(b) == bool(self.outside.source) else ""

    def _follow_a(self) -> None:
        """Drop the last A's candidates when A changes, since the new one may have no iris to search for."""
        a = next(iter(self._pair.chosen), None)
        if a is not self._a:
            self._a = a
            self._opens_best = False
            self.project.forget_probe()
            self.outside.forget_probe()

    def follow(self, matcher: Matcher, eye: Eye) -> None:
        """Search for A's eye, as it is on screen, in the project and in any outside gallery."""
        a = self._pair.chosen[0]
        dataset = a.dataset if isinstance(a, FixedDocument) else self._session.model.sources()
        probe = Probe(eye, eye.segmentation, a.image, dataset.path(a.image), "" if is_outside(a) else a.image.eye)
        self.project.follow(matcher, probe)
        if self.outside.source:
            self.outside.follow(matcher, probe)

    def stop(self) -> None:
        self._opens_best = False
        self.project.stop()
        self.outside.stop()

    # Searches

    def search_project(self) -> None:
        self.outside.use(None)
        self._opens_best = True
        self.project.search_all()

    def search_folder(self) -> None:
        self.search_outside(QFileDialog.getExistingDirectory(self._parent, "Search a folder for A"))

    def search_file(self) -> None:
        kinds = "Projects and lists (*.iris *.csv *.tsv *.txt *.xlsx);;All files (*)"
        self.search_outside(QFileDialog.getOpenFileName(self._parent, "Search a project or a list for A", "", kinds)[0])

    def search_outside(self, path: str) -> None:
        if path:
            self.outside.use(Path(path))
            self._opens_best = True
            self.probe_needed.emit()

    def choose_probe(self) -> None:
        if path := QFileDialog.getOpenFileName(self._parent, "Search for an image from outside the project")[0]:
            self.search_for(Path(path))

    def search_for(self, path: Path) -> None:
        """Make an image file A, without adding it to the project."""
        model = self._session.model
        segmenter = model.segmenter
        models = model.models.chosen

        def read() -> Dataset:
            dataset = open_dataset(path, segmenter=segmenter, models=models).sparing()
            if not dataset.images:
                raise IrisError(f"{path} holds no image.")
            return dataset

        def show(dataset: Dataset) -> None:
            probe = FixedDocument(self._session, dataset, dataset.images[0], is_outside=True)
            self._pair.choose(probe, self._session.current)
            self._opens_best = True

        self._session.workers.loader.run(read, show)

    def _open_best(self, gallery: Gallery) -> None:
        if self._opens_best and gallery is self.searched:
            self._opens_best = False
            self.searched_for.emit()
            if gallery.candidates:
                self.open_candidate(gallery.candidates[0].image)

    def open_candidate(self, name: str) -> None:
        if found := self.outside.survey if self.outside.source else None:
            image = next(image for image in found.dataset.images if image.name == name)
            self._show_b(FixedDocument(self._session, found.dataset, image, is_outside=True))
        elif name in self._session.model.images:
            self._show_b(self._session.documents.open(name))

    def _show_b(self, document: Document) -> None:
        self._pair.show(self._pair.chosen[0], document)

    # Stepping

    def step_mates(self, step: int) -> None:
        a = self._pair.chosen[0]
        names = [] if is_outside(a) else self._session.model.mates(a.name)
        if name := self._step(names, self._b_in_project, step, "Mate", "No other image is labelled as A's eye."):
            self._show_b(self._session.documents.open(name))

    def step_impostors(self, step: int) -> None:
        names = [name for name in self.project.impostors if name in self._session.model.images]
        otherwise = f"No image is known to be of another eye than A. {self.project.scope}"
        if name := self._step(names, self._b_in_project, step, "Nearest impostor", otherwise):
            self._show_b(self._session.documents.open(name))

    def step_candidates(self, step: int) -> None:
        names = [each.image for each in self.searched.candidates]
        if name := self._step(names, self.shown_candidate, step, "Candidate", self.searched.scope):
            self.open_candidate(name)

    @property
    def _b_in_project(self) -> str:
        b = self._pair.chosen[-1]
        return "" if is_outside(b) else b.name

    def _step(self, names: list[str], now: str, step: int, kind: str, otherwise: str) -> str:
        """The name that comes a step after `now`, going round; empty if there are none."""
        if not names:
            self._session.said.emit(otherwise)
            return ""
        place = (names.index(now) + step if now in names else min(step, 0)) % len(names)
        self._session.said.emit(f"{kind} {place + 1} of {len(names)}")
        return names[place]
