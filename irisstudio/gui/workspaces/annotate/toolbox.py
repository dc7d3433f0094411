"""The mouse tools of the Annotate workspace: which is in hand, its options, and what the keys do with it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QComboBox

from irisstudio.core.geometry import SIDES
from irisstudio.core.reshape import Form
from irisstudio.core.segmentation import CURVES, Curve
from irisstudio.gui.commands import Command
from irisstudio.gui.views.adjust import AdjustTool
from irisstudio.gui.views.brush import Brush, BrushOptions, BrushTool, EraserTool
from irisstudio.gui.views.editing import CURVE_NAMES
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.picture import Tool
from irisstudio.gui.views.strip import StripView
from irisstudio.gui.widgets.basic import panel, row
from irisstudio.gui.workspaces.annotate.points_tool import PointsTool

TOOLS = {
    "adjust": ("Adjust", "V", "cursor-default-outline", "Drag boundaries, eyelids and their handles."),
    "pupil": ("Pupil", "1", "circle-medium", "Click three or more points on the pupil's rim."),
    "limbus": ("Limbus", "2", "circle-outline", "Click three or more points on the outer rim of the iris."),
    "upper": ("Upper lid", "3", "chevron-up", "Click two or more points along the upper eyelid."),
    "lower": ("Lower lid", "4", "chevron-down", "Click two or more points along the lower eyelid."),
    "brush": ("Brush", "B", "brush", "Paint lashes and glints, on the eye or the strip. Press again for the next ink."),
    "eraser": ("Eraser", "E", "eraser", "Take paint away, on the eye or the strip."),
}
FORMS: dict[str, Form] = {"Ellipse from 5 points": "ellipse", "Always a circle": "circle", "Free contour": "contour"}
BRUSH_STEP = 1.25


class Toolbox(QObject):
    changed = Signal()
    """The tool or the selected curve did."""

    def __init__(self, eye_view: EyeView, strip_view: StripView, is_assisted: Callable[[], bool]) -> None:
        super().__init__(eye_view)
        self._views = eye_view, strip_view
        self.name = "adjust"
        self.brush = Brush()
        self.adjust = AdjustTool(eye_view, is_assisted)
        self.adjust.on_selected = self.changed.emit
        self.points = PointsTool(eye_view, is_assisted, lambda: self.pick("limbus"))
        self._tools: dict[str, tuple[Tool, ...]] = {
            "adjust": (self.adjust, Tool()),
            **dict.fromkeys(CURVES, (self.points, Tool())),
            "brush": tuple(BrushTool(view, self.brush, is_assisted) for view in self._views),
            "eraser": tuple(EraserTool(view, self.brush, is_assisted) for view in self._views),
        }
        self.brush_options = BrushOptions(self.brush)
        self.form = QComboBox()
        self.form.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.form.setToolTip("What is fitted to the clicked points")
        self.form.addItems(list(FORMS))
        self.form.currentTextChanged.connect(lambda text: self.points.set_form(FORMS[text]))
        self.options = panel(row(None, self.form, self.brush_options))
        self.pick("adjust")

    @property
    def selected(self) -> Curve | None:
        """The curve that nudges and snapping act on."""
        return self.adjust.selected

    def commands(self) -> list[Command]:
        return [
            Command(text, partial(self._chosen, name), (key,), icon, tip=tip)
            for name, (text, key, icon, tip) in TOOLS.items()
        ]

    def option_commands(self) -> list[Command]:
        return [
            Command("Smaller brush", lambda: self.brush.grow(1 / BRUSH_STEP), ("[",)),
            Command("Larger brush", lambda: self.brush.grow(BRUSH_STEP), ("]",)),
            Command("Remove the last point", self._remove_last, ("Backspace",)),
        ]

    def _chosen(self, name: str) -> None:
        if name == self.name == "brush":
            self.brush.next_ink()
        self.pick(name)

    def _remove_last(self) -> None:
        if self.name in CURVES:
            self.points.remove_last()

    def pick(self, name: str) -> None:
        self.name = name
        for view, tool in zip(self._views, self._tools[name], strict=True):
            view.set_tool(tool)
        if name in CURVES:
            self.points.start(name)
            self.adjust.selected = name
        self.form.setVisible(name in ("pupil", "limbus"))
        self.brush_options.setVisible(name in ("brush", "eraser"))
        self.brush_options.ink.setVisible(name == "brush")
        self.changed.emit()

    def hints(self) -> list[str]:
        """What the mouse and the keys do now, most useful first."""
        curve, found = self.selected, self.adjust.segmentation
        if found is None:
            return ["X marks the image unusable", "D goes to the next"]
        if not (found.limbus or self.name in ("pupil", "limbus") or (found.base and self.name not in SIDES)):
            return ["Press 1 for the pupil or 2 for the limbus, and click 3 points on its rim", "X unusable"]
        if self.name == "brush" and found.base:
            return ["The ink Iris adds to the imported mask and Not iris takes away", "B next ink", "[ ] size"]
        if self.name == "brush":
            return ["Drag to paint", "Shift+drag erases", "B next ink", "[ ] size", "Right-drag pans", "Space accepts"]
        if self.name == "eraser":
            return ["Drag to erase", "[ ] size", "Right-drag pans", "V adjusts", "Space accepts"]
        if self.name in ("pupil", "limbus"):
            clicks = f"Click 3 points on the {self.name}, 5 for an ellipse"
            if found.problem():
                return [clicks, "Right-click removes one", "Esc cancels", "X unusable"]
            return [clicks, "S snaps it, Shift+S both", "M proposes the mask", "V adjusts", "Space accepts"]
        if self.name in CURVES:
            clicks = f"Click along the {CURVE_NAMES[self.name]}"
            return [clicks, "Right-click removes a point", "V adjusts", "Space accepts"]
        if not found.limbus:
            return ["Space accepts the imported mask", "B paints on it", "S fits boundaries to it", "X unusable"]
        if curve is None:
            return [
                "Space accepts",
                "X unusable",
                "Drag a rim to resize, inside to move",
                "1–4 click points",
                "S snaps",
                "Hold H to see the image",
            ]
        nudges = f"Arrows nudge the {CURVE_NAMES[curve]} (Shift 0.1 px)"
        if curve in ("pupil", "limbus"):
            return [nudges, "Ctrl+↑↓ resizes", "Shift+drag stretches", "Ctrl+drag bends", "S snaps", "Space accepts"]
        return [nudges, "Ctrl+click adds a handle, right-click removes it", "Del removes the eyelid", "Space accepts"]
