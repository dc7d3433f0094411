"""Adding and removing the eyes of an image that shows more than one."""

from collections.abc import Callable

from PySide6.QtCore import Qt

from irisstudio.core.errors import IrisError
from irisstudio.gui.model.session import Session
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.tools.editing import EditTool, is_blank


class AddEyeTool(EditTool):
    """A click on an iris makes that eye an item of its own, and goes to it."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, view: EyeView, session: Session, put_down: Callable[[], object]) -> None:
        super().__init__(view)
        self._session = session
        self._put_down = put_down

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        return self.segmentation is not None and self.within_image(x, y) == (x, y)

    def release(self, x: float, y: float) -> None:
        session = self._session
        shown = session.current.segmentation
        try:
            name = session.model.add_eye(
                session.current.name, None if is_blank(shown) else shown, self.within_image(x, y)
            )
        except IrisError as error:
            session.said.emit(str(error))
            return
        self._put_down()
        session.navigation.select(name)
        session.said.emit(f"Added {name}. Give it an eye label to have it count in error rates.")


def remove_eye(session: Session) -> None:
    name = session.current.name
    try:
        session.model.remove_eye(name)
    except IrisError as error:
        session.said.emit(str(error))
    else:
        session.said.emit(f"Removed {name}. Undo brings it back.")
