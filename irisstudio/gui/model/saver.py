"""Writing edits to the project in the background, in order, and knowing which are not written yet."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from irisstudio.core.errors import IrisError
from irisstudio.project.records import Edit, leading, overruling, target
from irisstudio.project.store import Conflict, Project


class Saver(QObject):
    changed = Signal()
    """`pending`, `problem` or `conflict` changed."""

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self._thread = ThreadPoolExecutor(1)
        self._is_queued = False
        self.pending: deque[Edit] = deque()
        """Edits not yet committed, oldest first. One that fails stays, and holds back those after it."""
        self.problem = ""
        self.conflict: Edit | None = None
        """What another window or command did to the very things that the pending edits change."""

    def save(self, edit: Edit) -> None:
        self.pending.append(edit)
        self.retry()

    def retry(self) -> None:
        self.changed.emit()
        if not self._is_queued:  # each try at a locked project takes seconds, so they must not pile up
            self._is_queued = True
            self._thread.submit(self._write)

    def _write(self, overruled: Edit | None = None) -> None:
        """`overruled` is taken back in the same transaction as all that is pending."""
        self._is_queued = False
        try:
            if overruled:
                self._project.apply(overruling(overruled, edits := self.pending.copy()))
                for _ in edits:
                    self.pending.popleft()
            while self.pending:
                self._project.apply(self.pending[0])
                self.pending.popleft()
            self.problem, self.conflict = "", None
        except Conflict as error:
            with suppress(IrisError):
                self.conflict = self._project.changes_by_others(self.pending.copy())
            self.problem = str(error)
        except Exception as error:  # whatever the cause, it must not look like saving for ever
            self.problem, self.conflict = str(error) if isinstance(error, IrisError) else f"{error!r}.", None
        self.changed.emit()

    def overrule(self) -> None:
        """Write the pending edits over the conflicting ones, which stay in the history."""
        self._thread.submit(self._write, self.conflict)

    def concession(self) -> Edit:
        """The edit from the window's own versions to the conflicting ones. Commit it, then `overrule`."""
        mine = {target(change): change.after for edit in self.pending.copy() for change in edit.changes}
        theirs = self.conflict.changes if self.conflict else ()
        changes = tuple(leading(each, mine[target(each)], each.after) for each in theirs if target(each) in mine)
        return Edit("Take the other version", tuple(each for each in changes if each.before != each.after))

    def save_copy(self, path: Path) -> Project:
        """A new project with the pending edits in it, which this one then stops waiting to write. It blocks."""

        def copy() -> Project:
            made = self._project.save_copy(path, edits := list(self.pending.copy()))
            for _ in edits:
                self.pending.popleft()
            return made

        return self._thread.submit(copy).result()

    def wait(self) -> None:
        """Block until every edit so far is written or has failed."""
        self._thread.submit(lambda: None).result()

    def close(self) -> None:
        self._thread.shutdown()
