"""The edits that take a key and no mouse: accepting, snapping, proposing the mask, nudging."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from irisstudio.core import reshape
from irisstudio.core.arrays import Array, to_grey
from irisstudio.core.geometry import Boundary, Ellipse
from irisstudio.core.segmentation import PARTS, Curve, Part, Segmentation
from irisstudio.gui.commands import Command
from irisstudio.gui.model.document import Document
from irisstudio.gui.model.session import Session
from irisstudio.gui.views.editing import BLANK, CURVE_NAMES, Gesture, why_unfinished
from irisstudio.gui.views.held import HeldKey
from irisstudio.gui.workspaces.annotate.toolbox import Toolbox

NUDGES = {
    "Left": ("Left", -1, 0, 0),
    "Right": ("Right", 1, 0, 0),
    "Up": ("Up", 0, -1, 0),
    "Down": ("Down", 0, 1, 0),
    "Larger": ("Ctrl+Up", 0, 0, 1),
    "Smaller": ("Ctrl+Down", 0, 0, -1),
}


class KeyEdits:
    def __init__(self, parent: QWidget, session: Session, tools: Toolbox, is_assisted: Callable[[], bool]) -> None:
        self._session, self._tools, self._is_assisted = session, tools, is_assisted
        self._nudging: Gesture | None = None
        self._arrow = HeldKey(parent, self._end_nudge)
        self._verdict_key = HeldKey(parent)
        self._computing: Document | None = None

    def _say(self, text: str) -> None:
        self._session.said.emit(text)

    def settle(self) -> None:
        """Store a nudge whose key is still down."""
        self._arrow.release()

    def _document(self, *, needs_pixels: bool = True) -> Document | None:
        """The current image, once the person can see what they are about to change."""
        self.settle()
        document = self._session.current
        if document.is_loading or document is self._computing:
            self._say("The image is not ready yet, so nothing was changed.")
        elif needs_pixels and document.pixels is None:
            self._say(document.problem)
        elif not document.is_dragging or document.segmentation == BLANK:
            return document
        return None

    def apply(self, label: str, change: Callable[[Segmentation], Segmentation]) -> None:
        if document := self._document():
            gesture = Gesture(document, label, self._is_assisted)
            gesture.show(change(gesture.start))
            gesture.finish()

    # Verdicts

    def _is_fresh_press(self) -> bool:
        self._verdict_key.hold()
        return not self._verdict_key.is_repeating

    def accept(self) -> None:
        if self._is_fresh_press() and (document := self._document()):
            if problem := why_unfinished(document.segmentation):
                self._say(f"{problem} Mend that, or press X to mark the image unusable.")
            else:
                self._conclude(document, partial(document.confirm, assisted=self._is_assisted()))

    def mark_unusable(self) -> None:
        if self._is_fresh_press() and (document := self._document(needs_pixels=False)):
            document.interrupt()
            self._conclude(document, partial(self._store_unusable, document))

    def _store_unusable(self, document: Document) -> None:
        if document.own is None or document.own.status != "unusable":
            document.commit(document.segmentation, "Mark unusable", "unusable", assisted=self._is_assisted())

    def _conclude(self, document: Document, store_verdict: Callable[[], None]) -> None:
        following = self._session.navigation.neighbour(1)  # first, since a filtered list may drop the image
        store_verdict()
        if following == document.name:
            self._say("That was the last image in the list.")
        self._session.navigation.select(following)

    def draw_anew(self) -> None:
        """Clear the view only: what is stored stays until a new boundary replaces it."""
        if document := self._document():
            self._tools.pick("pupil")
            document.preview(BLANK)

    # Help from the image

    def snap(self, *, both: bool = False) -> None:
        from irisstudio.core.segment.refine import snap

        selected = self._tools.selected
        parts: list[Part] = [part for part in PARTS if both or selected not in PARTS or part == selected]

        def snapped(grey: Array, found: Segmentation) -> Segmentation:
            for part in [part for part in parts if found.boundary(part)] or parts:
                found = reshape.with_curve(found, part, snap(grey, found, part))
            return found

        self._compute(f"Snap the {' and the '.join(parts)}", snapped)

    def propose_mask(self) -> None:
        from irisstudio.core.segment.occlusion import with_occlusion

        self._compute("Propose the mask", lambda grey, found: with_occlusion(grey, replace(found, base=None)))

    def _compute(self, label: str, change: Callable[[Array, Segmentation], Segmentation]) -> None:
        document = self._document()
        if document is None or (pixels := document.pixels) is None:
            return
        gesture = Gesture(document, label, self._is_assisted)
        start = gesture.start
        if start.base is not None and not (start.pupil or start.limbus) and document.eye:
            fitted = document.eye.segmentation  # has the boundaries that fit the imported mask
            start = replace(start, pupil=fitted.pupil, limbus=fitted.limbus)

        def done(result: Segmentation) -> None:
            self._computing = None
            if document is self._session.current:
                gesture.show(result)
                gesture.finish()

        def failed(reason: str) -> None:
            self._computing = None
            self._say(reason)

        self._computing = document
        self._session.workers.editor.run(lambda: change(to_grey(pixels), start), done, on_error=failed)

    # The selected curve

    def _selected(self) -> Curve | None:
        curve = self._tools.selected
        if curve and reshape.curve_of(self._session.current.segmentation, curve):
            return curve
        self._say("Click a boundary or an eyelid first, or choose it with 1 to 4.")
        return None

    def make_circle(self) -> None:
        def rounded(found: Segmentation) -> Segmentation:
            for part in PARTS:
                if (shape := found.boundary(part)) and self._tools.selected in (part, None):
                    found = reshape.with_curve(found, part, Ellipse.circle(shape.x, shape.y, shape.radius))
            return found

        self.apply("Make a circle", rounded)

    def remove_selected(self) -> None:
        if curve := self._selected():
            self.apply(f"Remove the {CURVE_NAMES[curve]}", lambda found: reshape.with_curve(found, curve, None))

    def nudge_commands(self) -> list[Command]:
        return [
            Command(f"{name} by {step:g} px", partial(self._nudge, dx * step, dy * step, dr * step), (shift + key,))
            for step, shift in ((1.0, ""), (0.1, "Shift+"))
            for name, (key, dx, dy, dr) in NUDGES.items()
        ]

    def _nudge(self, dx: float, dy: float, growth: float) -> None:
        """A key that is held down repeats, and is still one step of undo."""
        if not (curve := self._selected()):
            return
        if self._nudging is None and (document := self._document()):
            self._nudging = Gesture(document, f"Nudge the {CURVE_NAMES[curve]}", self._is_assisted)
        if self._nudging and (shape := reshape.curve_of(self._nudging.now, curve)):
            if growth and isinstance(shape, Boundary):
                shape = reshape.grown(shape, growth)
            else:
                shape = reshape.moved(shape, dx, dy)
            self._nudging.show(reshape.with_curve(self._nudging.now, curve, shape))
            self._arrow.hold()

    def _end_nudge(self) -> None:
        gesture, self._nudging = self._nudging, None
        if gesture:
            gesture.finish()
