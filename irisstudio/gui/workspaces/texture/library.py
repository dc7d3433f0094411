"""The project's labelled patches, cut out and judged by the model in use, kept up to date in the background."""

import time
from dataclasses import dataclass
from itertools import islice

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from irisstudio.core.arrays import Array
from irisstudio.gui.model.session import Session
from irisstudio.project.records import Edit
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.patches import Cutout, ReadPatches, read_patches
from irisstudio.workflows.training.quality.held_out import unseen_quality

IMAGES_A_TASK, SECONDS_A_TASK = 40, 0.1  # so that what is on screen never waits long behind the rest


@dataclass(frozen=True)
class Judged:
    cutout: Cutout
    quality: float
    """From a model that did not train on it."""


@dataclass(frozen=True)
class _Read:
    """One image's patches, by their keys."""

    patches: dict[str, Judged]
    problem: str | None


class Library(QObject):
    progressed = Signal()
    """Some more patches were read."""
    changed = Signal()
    """All the patches are read, and some differ from before."""

    def __init__(self, session: Session, workspace: QWidget) -> None:
        super().__init__(workspace)
        self._session = session
        self._workspace = workspace
        self.cutouts: list[Cutout] = []
        """As they were when `changed` was last sent."""
        self.qualities: Array = np.zeros(0)
        self.left_out: dict[str, str] = {}
        """Why an image's patches could not be read, by its name."""
        self._by_image: dict[str, _Read] = {}
        self._stale = dict.fromkeys(session.model.patches)
        """The images to read again, in that order."""
        self._is_busy = False
        session.model.edited.connect(self._edited)
        session.model.reloaded.connect(self._reloaded)

    def judged(self, image: str, key: str) -> Judged | None:
        """A patch with its quality; None if it is off the ring or not read yet. Asking brings its turn forward."""
        if image in self._stale:
            self._stale = {image: None} | self._stale
        return self._by_image[image].patches.get(key) if image in self._by_image else None

    def complete(self) -> ReadPatches | None:
        """The patches, unless some are still to be read."""
        return None if self._stale or self._is_busy else ReadPatches(self.cutouts, self.left_out)

    def _edited(self, edit: Edit) -> None:
        touched = [change.image for change in edit.changes]
        labelled = self._session.model.patches
        with_patches = [name for name in touched if name in labelled or name in self._by_image]
        self._stale = dict.fromkeys(with_patches) | self._stale
        self.catch_up()

    def _reloaded(self) -> None:
        self._stale |= dict.fromkeys([*self._by_image, *self._session.model.patches])
        self.catch_up()

    def catch_up(self) -> None:
        """Read the patches of the next few images that are out of date, on a worker."""
        if self._is_busy or not self._stale or not self._workspace.isVisible():
            return
        model = self._session.model
        self._is_busy = True
        patches = {name: list(model.patches.get(name, ())) for name in islice(self._stale, IMAGES_A_TASK)}
        for name in patches:
            del self._stale[name]
        images = {name: [model.images[name]] if name in model.images else [] for name in patches}
        dataset = model.sources()

        def read() -> dict[str, _Read]:
            model.wait_until_saved()
            deadline = time.monotonic() + SECONDS_A_TASK
            done = {}
            for name in patches:
                found = read_patches(dataset.subset(images[name]), patches, Job(workers=1))
                qualities = unseen_quality(dataset.models["quality"], found.cutouts).tolist()
                judged = {each.patch.key: Judged(each, q) for each, q in zip(found.cutouts, qualities, strict=True)}
                done[name] = _Read(judged, found.left_out.get(name))
                if time.monotonic() > deadline:
                    break
            return done

        def finish(done: dict[str, _Read]) -> None:
            self._stale |= dict.fromkeys(name for name in patches if name not in done)
            self._take(done)

        def fail(problem: str) -> None:
            self._take({name: _Read({}, problem) for name in patches})

        self._session.workers.background.run(read, finish, on_error=fail)

    def _take(self, done: dict[str, _Read]) -> None:
        self._is_busy = False
        self._by_image |= done
        self.progressed.emit()
        if self._stale:
            self.catch_up()
            return
        reads = {name: self._by_image[name] for name in self._session.model.images if name in self._by_image}
        judged = [each for read in reads.values() for each in read.patches.values()]
        self.cutouts = [each.cutout for each in judged]
        self.qualities = np.array([each.quality for each in judged])
        self.left_out = {name: read.problem for name, read in reads.items() if read.problem}
        self.changed.emit()
