"""Edits whose result takes some milliseconds to compute, and so is computed off the GUI thread."""

from collections import deque
from collections.abc import Callable
from functools import partial

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Segmentation
from irisstudio.gui.model.document import Document
from irisstudio.gui.views.tools.editing import Gesture

Compute = Callable[[Array, Segmentation], Segmentation]
"""From an image and the segmentation that an edit starts from, the one that it gives."""
BeginEdit = Callable[[], tuple[Gesture, Compute] | None]
"""Begins an edit when its turn has come; None if there is nothing to do after all."""


class ComputedEdits:
    """Edits run one after another, each from the result of the last, so that quick clicks are all counted."""

    def __init__(self) -> None:
        self._waiting: deque[BeginEdit] = deque()
        self._running: Gesture | None = None

    def is_busy_with(self, document: Document) -> bool:
        return self._running is not None and self._running.document is document

    def add(self, plan: BeginEdit) -> None:
        self._waiting.append(plan)
        self._start_next()

    def preview(self, gesture: Gesture, compute: Compute) -> None:
        """Show a step of a drag. Steps that the worker cannot keep up with are skipped."""

        def show(result: Segmentation | Exception) -> None:
            if isinstance(result, Segmentation):  # a problem is told when the drag ends
                gesture.show(result)

        task = partial(_attempt, compute, gesture.document.pixels, gesture.start)
        gesture.document.workers.editor.run(task, show, key=gesture, live=True)

    def conclude(self, gesture: Gesture, compute: Compute) -> None:
        """Store the last step of a drag."""
        gesture.document.workers.editor.forget(gesture)
        self.add(lambda: (gesture, compute))

    def _start_next(self) -> None:
        while self._waiting and self._running is None:
            if planned := self._waiting.popleft()():
                gesture, compute = planned
                self._running = gesture
                task = partial(_attempt, compute, gesture.document.pixels, gesture.start)
                gesture.document.workers.editor.run(task, partial(self._end, gesture))

    def _end(self, gesture: Gesture, result: Segmentation | Exception) -> None:
        if isinstance(result, Segmentation):
            gesture.finish(result)
        else:
            gesture.cancel()
        self._running = None
        self._start_next()
        if isinstance(result, IrisError):
            gesture.document.model.said.emit(str(result))
        elif isinstance(result, Exception):
            raise result


def _attempt(compute: Compute, pixels: Array | None, start: Segmentation) -> Segmentation | Exception:
    """Even a fault of the program's own must come back as a result, or the edits behind it would wait for ever."""
    try:
        return start if pixels is None else compute(pixels, start)
    except Exception as error:
        return error
