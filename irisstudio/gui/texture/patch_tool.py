"""The tool that labels patches on the strip."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from irisstudio.core.normalize import COLUMNS, ROWS
from irisstudio.core.quality.gmm import PATCH_COLUMNS, PATCH_ROWS, patch_window
from irisstudio.core.quality.patches import Patch
from irisstudio.gui.session import Session
from irisstudio.gui.theme import pen
from irisstudio.gui.views.picture import Tool
from irisstudio.project.records import Edit, PatchChange


class PatchTool(Tool):
    def __init__(self, session: Session) -> None:
        self._session = session

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        document = self._session.current
        if document.eye is None or not (-0.5 <= x <= COLUMNS - 0.5 and -0.5 <= y <= ROWS - 0.5):
            return False
        patch = Patch.on_strip(document.eye.segmentation, y, x)
        self._session.commit(Edit("Add a patch", (PatchChange(document.name, None, patch),)))
        return True

    def paint(self, painter: QPainter) -> None:
        document = self._session.current
        painter.setPen(pen("white"))
        for patch in self._session.patches.get(document.name, []):
            if document.eye and (at := patch.position(document.eye.segmentation)):
                rows, columns = patch_window(*at)
                for left in (columns[0], columns[0] - COLUMNS):
                    painter.drawRect(QRectF(left - 0.5, rows[0, 0] - 0.5, PATCH_COLUMNS, PATCH_ROWS))
