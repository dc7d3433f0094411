"""The tool that places the points of a project's own classes, such as eye corners."""

import numpy as np
from PySide6.QtCore import Qt

from irisstudio.core.annotate.categories import Category
from irisstudio.core.annotate.strokes import with_landmark
from irisstudio.core.segmentation import Landmark, Segmentation
from irisstudio.gui.views.tools.editing import EditTool


class LandmarkTool(EditTool):
    """A click places a point of `category`, a drag moves any point, and a right click removes one."""

    cursor = Qt.CursorShape.CrossCursor
    category: Category | None = None
    _held: tuple[int, str] = (0, "")
    """The index and the class of the point that is being dragged."""

    def _index_at(self, segmentation: Segmentation, x: float, y: float) -> int | None:
        return self.handle_at(np.array([(each.x, each.y) for each in segmentation.landmarks]), x, y)

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        segmentation = self.segmentation
        if segmentation is None or self.category is None:
            return False
        index = self._index_at(segmentation, x, y)
        if index is None:
            self._held = len(segmentation.landmarks), self.category.id
            self.begin(f"Mark {self.category.name}")
            self.drag(x, y)
        else:
            self._held = index, segmentation.landmarks[index].category
            self.begin("Move a point")
        return True

    def drag(self, x: float, y: float) -> None:
        if self.gesture:
            index, category = self._held
            self.gesture.show(with_landmark(self.gesture.start, index, Landmark(category, *self.within_image(x, y))))

    def remove(self, x: float, y: float) -> bool:
        segmentation = self.segmentation
        if segmentation is None or (index := self._index_at(segmentation, x, y)) is None:
            return False
        self.apply(with_landmark(segmentation, index, None), "Remove a point")
        return True

    def remove_last(self) -> None:
        segmentation = self.segmentation
        if segmentation and segmentation.landmarks:
            self.apply(with_landmark(segmentation, len(segmentation.landmarks) - 1, None), "Remove a point")
