"""What the status line says that the mouse and the keys do now."""

from irisstudio.core.geometry import SIDES
from irisstudio.core.segmentation import PARTS, Segmentation
from irisstudio.gui.views.tools.brush import ink_name
from irisstudio.gui.views.tools.editing import CURVE_NAMES, is_blank
from irisstudio.gui.workspaces.annotate.tools.toolbox import INKING, Toolbox

ACCEPT = "Space accepts"
CLOSE_CLICK = "Shift+click corrects close to it"
BACK = "V goes back to Correct"


def hints(tools: Toolbox, *, has_segmenter: bool) -> list[str]:
    """Most useful first."""
    found = tools.correct.segmentation
    if found is None:
        return ["X marks the image unusable", "D goes to the next"]
    if tools.name == "add_eye":
        return ["Click the iris of the eye to add", "Esc cancels"]
    if tools.name == "landmark":
        return ["Click to place a point", "Drag moves one", "Right-click removes one", BACK, ACCEPT]
    if tools.name in INKING:
        return _for_ink(tools)
    if tools.name == "eraser":
        return ["Drag to erase", "[ ] size", "Right-drag pans", BACK, ACCEPT]
    if tools.name in PARTS:
        clicks = f"Click 3 points on the {tools.name}, 5 for an ellipse"
        if found.limbus:
            return [clicks, "S snaps it", "3 and 4 draw the eyelids", BACK, ACCEPT]
        return [clicks, "2 if no pupil can be seen", "Right-click removes one", "X unusable"]
    if tools.name in SIDES and found.limbus:
        return [f"Click along the {CURVE_NAMES[tools.name]}", "Right-click removes a point", "S snaps it", BACK, ACCEPT]
    return _for_correcting(tools, found, has_segmenter=has_segmenter)


def _for_ink(tools: Toolbox) -> list[str]:
    ink = ink_name(tools.brush.ink)
    if tools.name == "wand":
        click = f"{ink}: click a patch" if tools.brush.is_ink_chosen else "Click a reflection or a lash"
        return [click, "Drag right for more, left for less", "Shift erases", "W next ink", ACCEPT]
    if tools.name == "lasso":
        return [f"{ink}: drag around a patch, or click its corners and then the first again", "L next ink", ACCEPT]
    return [f"{ink}: drag to paint", "Shift erases", "B next ink", "T dark or bright only", "[ ] size", ACCEPT]


def _for_correcting(tools: Toolbox, found: Segmentation, *, has_segmenter: bool) -> list[str]:
    """The status bar's hints for the default tool, which depend on what is drawn and selected."""
    if is_blank(found) and has_segmenter:
        return ["Click on the iris", "1 and 2 draw it by hand", "X marks the image unusable"]
    if found.base and not tools.selected:
        return ["Space accepts the imported mask", "B paints on it", "S fits boundaries to it", "X unusable"]
    if found.limbus is None:
        return ["Press 2 and click 3 points on the outer rim of the iris", "X unusable"]
    if tools.selected in PARTS:
        nudges = f"Arrows nudge the {tools.selected}"
        return [nudges, "Ctrl+↑↓ resizes", CLOSE_CLICK, "Shift+drag stretches", "Ctrl+drag bends", "S snaps"]
    if tools.selected:
        nudges = f"Arrows nudge the {CURVE_NAMES[tools.selected]}"
        return [nudges, CLOSE_CLICK, "Ctrl+click adds a handle", "Backspace removes it", "S snaps"]
    if found.clicks:
        return [ACCEPT, "Click where an edge should be", "Drag a green dot, or right-click to remove it", "H hides all"]
    return [ACCEPT, "Click where an edge should be", "Drag a curve", "Hold H to see the image", "X unusable"]
