"""The mouse tools of the Annotate workspace: which is in hand, and its options."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QComboBox

from irisstudio.core.annotate.categories import Category
from irisstudio.core.reshape import Form
from irisstudio.core.segmentation import CURVES, PARTS, Curve
from irisstudio.gui.commands import Command
from irisstudio.gui.model.session import Session
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.picture import Tool
from irisstudio.gui.views.strip import StripView
from irisstudio.gui.views.tools.brush import Brush, BrushOptions, BrushTool, EraserTool
from irisstudio.gui.views.tools.correct import CorrectTool
from irisstudio.gui.widgets.basic import panel, row
from irisstudio.gui.workspaces.annotate.tools.areas import LassoTool, WandTool
from irisstudio.gui.workspaces.annotate.tools.eyes import AddEyeTool
from irisstudio.gui.workspaces.annotate.tools.landmarks import LandmarkTool
from irisstudio.gui.workspaces.annotate.tools.points import PointsTool


@dataclass(frozen=True)
class ToolButton:
    text: str
    key: str
    icon: str
    tip: str


BUTTONS = {
    "correct": ToolButton("Correct", "V", "cursor-default-click-outline", "Click where an edge should be."),
    "pupil": ToolButton("Pupil", "1", "circle-medium", "Click three or more points on the pupil's rim."),
    "limbus": ToolButton("Limbus", "2", "circle-outline", "Click three or more points on the outer rim of the iris."),
    "upper": ToolButton("Upper lid", "3", "chevron-up", "Click two or more points along the upper eyelid."),
    "lower": ToolButton("Lower lid", "4", "chevron-down", "Click two or more points along the lower eyelid."),
    "brush": ToolButton("Brush", "B", "brush", "Paint on the eye or the strip. Press again for the next ink."),
    "wand": ToolButton("Wand", "W", "auto-fix", "Click a reflection, a lash or a region to paint all of it."),
    "lasso": ToolButton("Lasso", "L", "lasso", "Drag around a patch, or click its corners, to paint it."),
    "eraser": ToolButton("Eraser", "E", "eraser", "Take paint away, on the eye or the strip."),
}
"""By the tool's id. The tools `landmark` and `add_eye` are taken up from the inspector and the menu."""
INKING = ("brush", "wand", "lasso")
FORMS: dict[Form, str] = {"ellipse": "Ellipse from 5 points", "circle": "Always a circle", "contour": "Free contour"}
BRUSH_STEP = 1.25


class Toolbox(QObject):
    changed = Signal()
    """The tool, the ink or the selected curve did."""

    def __init__(
        self, session: Session, eye_view: EyeView, strip_view: StripView, is_assisted: Callable[[], bool]
    ) -> None:
        super().__init__(eye_view)
        self._model = session.model
        self._views = eye_view, strip_view
        self.name = "correct"
        """The id of the tool in hand."""
        self._last_inking = "brush"
        self.brush = Brush()
        self.correct = CorrectTool(eye_view, is_assisted)
        self.correct.on_selected = self.changed.emit
        self.points = PointsTool(eye_view, is_assisted, partial(self.pick, "limbus"))
        self.lasso = LassoTool(eye_view, self.brush, is_assisted)
        self.landmarks = LandmarkTool(eye_view, is_assisted)
        self._on_eye: dict[str, Tool] = {
            "correct": self.correct,
            **dict.fromkeys(CURVES, self.points),
            "brush": BrushTool(eye_view, self.brush, is_assisted),
            "wand": WandTool(eye_view, self.brush, is_assisted),
            "lasso": self.lasso,
            "eraser": EraserTool(eye_view, self.brush, is_assisted),
            "landmark": self.landmarks,
            "add_eye": AddEyeTool(eye_view, session, partial(self.pick, "correct")),
        }
        self._on_strip: dict[str, Tool] = {
            "brush": BrushTool(strip_view, self.brush, is_assisted),
            "eraser": EraserTool(strip_view, self.brush, is_assisted),
        }
        self.brush_options = BrushOptions(self.brush)
        self.form = QComboBox()
        self.form.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.form.setToolTip("What is fitted to the clicked points")
        for form, text in FORMS.items():
            self.form.addItem(text, form)
        self.form.currentIndexChanged.connect(lambda: self.points.set_form(self.form.currentData()))
        self.options = panel(row(None, self.form, self.brush_options))
        self.brush.changed.connect(self.changed)
        self._model.settings_changed.connect(self._follow_classes)
        self._follow_classes()
        self.pick("correct")

    @property
    def selected(self) -> Curve | None:
        """The curve that nudges and snapping act on."""
        return self.correct.selected

    @property
    def category(self) -> Category | None:
        """The class of the project that the tool in hand marks, if it marks one."""
        if self.name == "landmark":
            return self.landmarks.category
        return self.brush.ink if self.name in INKING and isinstance(self.brush.ink, Category) else None

    def commands(self) -> list[Command]:
        return [
            Command(each.text, partial(self._chosen, name), (each.key,), each.icon, tip=each.tip, id=name)
            for name, each in BUTTONS.items()
        ]

    def option_commands(self) -> list[Command]:
        return [
            Command("Smaller brush", partial(self.brush.grow, 1 / BRUSH_STEP), ("[",)),
            Command("Larger brush", partial(self.brush.grow, BRUSH_STEP), ("]",)),
            Command("Paint all, dark or bright pixels", self.brush.next_takes, ("T",)),
        ]

    def _chosen(self, name: str) -> None:
        if name == self.name and name in INKING:
            self.brush.next_ink()
        self.pick(name)

    def pick(self, name: str) -> None:
        """Put the named tool in hand on both views, and show its options."""
        self.name = name
        eye_view, strip_view = self._views
        eye_view.set_tool(self._on_eye[name])
        strip_view.set_tool(self._on_strip.get(name, Tool()))
        if name in CURVES:
            self.points.start(name)
            self.correct.selected = name
        elif name != "correct":
            self.correct.selected = None
        if name in INKING:
            self._last_inking = name
        self.form.setVisible(name in PARTS)
        self.brush_options.setVisible(name in (*INKING, "eraser"))
        self.brush_options.ink.setVisible(name in INKING)
        self.brush_options.takes.setVisible(name in INKING)
        self.brush_options.sizing.setVisible(name in ("brush", "eraser"))
        self.changed.emit()

    def put_down(self) -> None:
        """Go back to the default tool, with nothing selected."""
        self.correct.selected = None
        self.pick("correct")

    def pick_category(self, category: Category) -> None:
        if category.kind == "point":
            self.landmarks.category = category
            self.pick("landmark")
        else:
            self.brush.set_ink(category)
            self.pick(self._last_inking)

    def _follow_classes(self) -> None:
        categories = self._model.settings.categories
        self.brush.offer(categories)
        if self.name == "landmark" and self.landmarks.category not in categories:
            self.put_down()

    def remove_last_point(self) -> bool:
        """Take back the last point of the tool in hand. False if it has none."""
        if self.name in CURVES and len(self.points.points):
            self.points.remove_last()
        elif self.name == "lasso" and self.lasso.corners:
            self.lasso.remove_last()
        elif self.name == "landmark":
            self.landmarks.remove_last()
        elif self.name == "correct" and not self.selected and (found := self.correct.segmentation) and found.clicks:
            self.correct.remove_click(len(found.clicks) - 1)
        else:
            return False
        return True
