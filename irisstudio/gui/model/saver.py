"""Writing edits and settings to the project in the background, in order, and knowing which are not written yet."""

import logging
from collections import deque
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from irisstudio.core.errors import IrisError
from irisstudio.project.backups import is_backup_due
from irisstudio.project.records import Change, Edit, SettingChange, overruling, target
from irisstudio.project.store import Conflict, Project

FIRST_BACKUP_AFTER = 5_000  # ms; the first images go first
BACKUP_CHECKS = 5 * 60_000  # ms between looks at whether one is due

log = logging.getLogger(__name__)


class Saver(QObject):
    changed = Signal()
    """`pending`, `problem` or `conflict` changed."""

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self._thread = ThreadPoolExecutor(1)
        self._backups = QTimer(self)
        self._backups.timeout.connect(self._check_backup)
        self._is_queued = False
        self._settings: deque[Mapping[str, Any]] = deque()
        """Settings not yet written, oldest first. They never conflict: the last writer wins."""
        self.pending: deque[Edit] = deque()
        """Edits not yet written, oldest first. One that fails stays, and holds back those after it."""
        self.problem = ""
        self.conflict: Edit | None = None
        """What another window or command did to the very things that the pending edits change."""

    @property
    def is_saved(self) -> bool:
        return not (self.pending or self._settings)

    @property
    def idle(self) -> bool:
        return self.is_saved or bool(self.problem)

    def unwritten(self) -> list[Change]:
        """Take these before reading the project, or a change written between the two would be in neither."""
        settings = [SettingChange(name, None, value) for each in self._settings.copy() for name, value in each.items()]
        return [*settings, *(change for edit in self.pending.copy() for change in edit.changes)]

    def save(self, edit: Edit) -> None:
        self.pending.append(edit)
        self.retry()

    def save_settings(self, settings: Mapping[str, Any]) -> None:
        self._settings.append(settings)
        self.retry()

    def retry(self) -> None:
        self.changed.emit()
        if not self._is_queued:  # each try at a locked project takes seconds, so they must not pile up
            self._is_queued = True
            self._thread.submit(self._write)

    def _write(self, overruled: Edit | None = None) -> None:
        """Write all that is pending. Someone else's `overruled` changes are taken back in the same transaction."""
        self._is_queued = False
        try:
            if overruled:
                edits = self.pending.copy()
                self._project.apply(overruling(overruled, edits))
                _drop(self.pending, len(edits))
            self._write_settings()
            while self.pending:
                self._project.apply(self.pending[0])
                self.pending.popleft()
            self.problem = ""
            self.conflict = None
        except Conflict as error:
            with suppress(IrisError):
                self.conflict = self._project.changes_by_others(self.pending.copy())
            self.problem = str(error)
        except Exception as error:  # whatever the cause, it must not look like saving for ever
            log.warning("Saving failed.", exc_info=True)
            self.problem = str(error) if isinstance(error, IrisError) else f"{error!r}."
            self.conflict = None
        self.changed.emit()

    def _write_settings(self) -> None:
        waiting = self._settings.copy()
        if not waiting:
            return
        settings = _merged(waiting)
        try:
            self._project.configure(**settings)
        except IrisError as error:
            if settings.keys() != {"look"}:  # looking at a read-only project is no unsaved work
                raise
            log.info("The project could not remember its look: %s", error)
        _drop(self._settings, len(waiting))

    def overrule(self) -> None:
        """Write the pending edits over the conflicting ones, which stay in the history."""
        self._thread.submit(self._write, self.conflict)

    def concession(self) -> Edit:
        """The edit from the window's own versions to the conflicting ones. Commit it, then `overrule`."""
        mine = {target(change): change.after for edit in self.pending.copy() for change in edit.changes}
        theirs = self.conflict.changes if self.conflict else ()
        changes = (each.with_values(mine[target(each)], each.after) for each in theirs if target(each) in mine)
        return Edit("Take the other version", tuple(each for each in changes if each.before != each.after))

    def save_copy(self, path: Path) -> Project:
        """A new project with the pending edits in it, which this one then stops waiting to write. It blocks."""

        def copy() -> Project:
            edits = list(self.pending.copy())
            settings = self._settings.copy()
            made = self._project.save_copy(path, edits)
            made.configure(**_merged(settings))
            _drop(self.pending, len(edits))
            _drop(self._settings, len(settings))
            return made

        return self._thread.submit(copy).result()

    def keep_backups(self) -> None:
        """From now on, add to the project's rolling backups whenever one is due."""
        self._backups.start(FIRST_BACKUP_AFTER)

    def _check_backup(self) -> None:
        self._backups.start(BACKUP_CHECKS)
        self._thread.submit(self._back_up_if_due)

    def _back_up_if_due(self) -> None:
        try:
            if is_backup_due(self._project.path):
                self._project.back_up()
        except IrisError as error:
            log.warning("The project could not be backed up: %s", error)

    def wait(self) -> None:
        """Block until everything so far is written or has failed."""
        self._thread.submit(lambda: None).result()

    def close(self) -> None:
        self._backups.stop()
        self._thread.shutdown()


def _merged(settings: deque[Mapping[str, Any]]) -> dict[str, Any]:
    return {name: value for each in settings for name, value in each.items()}


def _drop(queue: deque[Any], count: int) -> None:
    """Remove only the oldest `count` from a queue, since the GUI thread may have added more meanwhile."""
    for _ in range(count):
        queue.popleft()
