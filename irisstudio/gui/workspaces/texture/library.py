"""The project's labelled patches, cut out and judged by the model in use, kept up to date in the background."""

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from irisstudio.core.arrays import Array
from irisstudio.core.quality.patches import TITLES
from irisstudio.gui.model.session import Session
from irisstudio.project.records import Edit
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.patches import Cutout, read_patches
from irisstudio.workflows.training.quality import unseen_quality

IMAGES_A_TASK = 12  # so that closing the window never waits long


class Library(QObject):
    changed = Signal()

    def __init__(self, session: Session, workspace: QWidget) -> None:
        super().__init__(workspace)
        self._session, self._workspace = session, workspace
        self.cutouts: list[Cutout] = []
        self.qualities: Array = np.zeros(0)
        """Each one's Q, from a model that did not train on it."""
        self._by_image: dict[str, list[Cutout]] = {}
        self._stale = set(session.model.patches)
        self._is_busy = False
        session.model.edited.connect(self._edited)
        session.model.reloaded.connect(self._reloaded)

    def _edited(self, edit: Edit) -> None:
        self._stale |= {change.image for change in edit.changes if change.image in self._session.model.patches}
        self.catch_up()

    def _reloaded(self) -> None:
        self._stale |= {*self._by_image, *self._session.model.patches}
        self.catch_up()

    def catch_up(self) -> None:
        if self._is_busy or not self._stale or not self._workspace.isVisible():
            return
        session, self._is_busy = self._session, True
        names = [self._stale.pop() for _ in range(min(IMAGES_A_TASK, len(self._stale)))]
        patches = {
            name: [each for each in session.model.patches.get(name, []) if each.label in TITLES] for name in names
        }
        dataset = session.model.dataset()

        def read() -> tuple[list[Cutout], Array]:
            session.model.wait_until_saved()
            found = read_patches(dataset, patches, Job(workers=1))
            self._by_image = self._by_image | {name: [c for c in found if c.image.name == name] for name in names}
            cutouts = [each for image in dataset.images for each in self._by_image.get(image.name, ())]
            return cutouts, unseen_quality(dataset.models["quality"], cutouts)

        session.workers.background.run(read, self._read, on_error=lambda problem: self._read(None))

    def _read(self, result: tuple[list[Cutout], Array] | None) -> None:
        self._is_busy = False
        if result:
            self.cutouts, self.qualities = result
            self.changed.emit()
        self.catch_up()
