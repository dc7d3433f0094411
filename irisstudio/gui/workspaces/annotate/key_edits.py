"""The edits that take a key and no mouse: verdicts, snapping, proposing the mask, copying, nudging."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from irisstudio.core import reshape
from irisstudio.core.annotate.strokes import carried_over, without_paint
from irisstudio.core.arrays import Array
from irisstudio.core.geometry import Boundary, Ellipse
from irisstudio.core.segment.proposals import propose_mask
from irisstudio.core.segment.snap import snapped
from irisstudio.core.segmentation import PARTS, Curve, Segmentation
from irisstudio.core.support.words import counted
from irisstudio.gui.commands import Command
from irisstudio.gui.model.document import Document
from irisstudio.gui.model.project_model import TO_DO
from irisstudio.gui.model.session import Session
from irisstudio.gui.views.tools.computed import Compute
from irisstudio.gui.views.tools.editing import CURVE_NAMES, Gesture, is_blank
from irisstudio.gui.views.tools.held import HeldKey
from irisstudio.gui.workspaces.annotate.tools.toolbox import Toolbox
from irisstudio.project.records import Edit, EntryChange

NUDGES = {
    "Left": ("Left", -1, 0, 0),
    "Right": ("Right", 1, 0, 0),
    "Up": ("Up", 0, -1, 0),
    "Down": ("Down", 0, 1, 0),
    "Larger": ("Ctrl+Up", 0, 0, 1),
    "Smaller": ("Ctrl+Down", 0, 0, -1),
}
"""A key, and what it adds to x, y and the radius."""
SNAP_ORIGIN = "snap"
NO_SEGMENTER = "Blind mode proposes nothing: draw the eyelids with 3 and 4, and paint lashes with the brush."


class KeyEdits:
    def __init__(self, parent: QWidget, session: Session, tools: Toolbox, is_assisted: Callable[[], bool]) -> None:
        self._session = session
        self._tools = tools
        self._is_assisted = is_assisted
        self._computed = tools.correct.computed
        self._nudging: Gesture | None = None
        self._arrow = HeldKey(parent, self._end_nudge)
        self._verdict_key = HeldKey(parent)
        self.last_visited = ""

    def _say(self, text: str) -> None:
        self._session.said.emit(text)

    def settle(self) -> None:
        """Store a nudge whose key is still down."""
        self._arrow.release()

    def _ready_document(self, *, needs_pixels: bool = True) -> Document | None:
        """The current image, once the person can see what they are about to change."""
        self.settle()
        document = self._session.current
        if document.is_loading or self._computed.is_busy_with(document):
            self._say("The image is not ready yet, so nothing was changed.")
        elif needs_pixels and document.pixels is None:
            self._say(document.problem)
        elif not document.is_dragging or is_blank(document.segmentation):
            return document
        return None

    def begin(self, label: str) -> Gesture | None:
        """An edit of the current image, unless that is not ready for one."""
        document = self._ready_document()
        return Gesture(document, label, self._is_assisted) if document else None

    def apply(self, label: str, change: Callable[[Segmentation], Segmentation]) -> None:
        if gesture := self.begin(label):
            gesture.finish(change(gesture.start))

    # Verdicts

    def _is_fresh_press(self) -> bool:
        """A key that is held a moment too long must not pass images unseen."""
        self._verdict_key.hold()
        return not self._verdict_key.is_repeating

    def accept(self) -> None:
        if self._tools.name == "lasso":
            self._tools.lasso.close()
        if self._is_fresh_press() and (document := self._ready_document()):
            if problem := document.segmentation.why_unfinished():
                self._say(f"{problem} Mend that, or press X to mark the image unusable.")
            else:
                self._conclude(document, partial(document.confirm, assisted=self._is_assisted()))

    def mark_unusable(self) -> None:
        if self._is_fresh_press() and (document := self._ready_document(needs_pixels=False)):
            document.interrupt()
            self._conclude(document, partial(self._store_unusable, document))

    def _store_unusable(self, document: Document) -> None:
        if document.own is None or document.own.status != "unusable":
            document.commit(document.segmentation, "Mark unusable", "unusable", assisted=self._is_assisted())

    def _conclude(self, document: Document, store_verdict: Callable[[], None]) -> None:
        following = self._session.navigation.neighbour(1)  # first, since a filtered list may drop the image
        store_verdict()
        if following == document.name:
            self._say(f"That was the last image in the list. {self._what_is_left()}")
        self._session.navigation.select(following)

    def _what_is_left(self) -> str:
        model = self._session.model
        left = sum(model.statuses.get(name) in TO_DO for name in model.images)
        if left:
            return f"{counted(left, 'image is', 'images are')} still to do, and Shift+D goes to the next."
        return "Every image is done, and Ctrl+E exports your ground truth."

    def discard_draft(self) -> None:
        """Go back to the last confirmed version, or to the proposal if there is none."""
        document = self._ready_document(needs_pixels=False)
        if document is None:
            return
        if document.own is None or document.own.status != "draft":
            self._say("This image has no draft.")
            return
        model = self._session.model
        confirmed = model.layers.entry(document.name, model.layer, confirmed=True)
        model.commit(Edit("Discard the draft", (EntryChange(document.name, model.layer, document.own, confirmed),)))

    # Starting again

    def start_again(self) -> None:
        """Clear the view only: what is stored stays until a new outline replaces it."""
        if document := self._ready_document():
            shown = document.segmentation
            self._tools.put_down()
            document.preview(Segmentation(regions=shown.regions, landmarks=shown.landmarks))
            if self._session.model.segmenter is None:
                self._tools.pick("pupil")

    def copy_previous(self) -> None:
        """Copy the annotation of the image above in the list, or else of the one that was last in view."""
        model = self._session.model
        candidates = self._session.navigation.neighbour(-1), self.last_visited
        done = [name for name in candidates if name != self._session.current.name and name in model.statuses]
        source = model.layers.entry(done[0], model.layer) if done else None
        if source is None or source.status == "unusable":
            self._say("The previous image has no annotation of yours to copy.")
        elif (gesture := self.begin("Copy from the previous image")) and gesture.document.pixels is not None:
            gesture.origin = source.origin
            gesture.finish(carried_over(source.segmentation, gesture.document.pixels.shape[:2]))
            self._say(f"Copied from {done[0]}.")

    # Help from the image

    def snap(self, *, both: bool = False) -> None:
        """Snap the selected curve to its edge, or else the pupil and the limbus."""
        selected = None if both else self._tools.selected

        def snap_all(pixels: Array, found: Segmentation) -> Segmentation:
            drawn = [part for part in PARTS if found.boundary(part)]
            curves = [selected] if selected else drawn or PARTS
            for curve in curves:
                found = snapped(pixels, found, curve)
            return found

        self._compute(f"Snap the {CURVE_NAMES[selected] if selected else 'boundaries'}", SNAP_ORIGIN, snap_all)

    def propose_mask(self) -> None:
        segmenter = self._session.model.segmenter
        if segmenter is None:
            self._say(NO_SEGMENTER)
            return

        def propose(pixels: Array, found: Segmentation) -> Segmentation:
            return propose_mask(segmenter, pixels, replace(found, base=None))

        self._compute("Propose the mask", segmenter.name, propose)

    def _compute(self, label: str, method: str, compute: Compute) -> None:
        gesture = self.begin(label)
        if gesture is None:
            return
        gesture.helped_by(method)
        start = gesture.start
        if start.base is not None and not (start.pupil or start.limbus) and gesture.document.eye:
            fitted = gesture.document.eye.segmentation  # has the boundaries that fit the imported mask
            start = replace(start, pupil=fitted.pupil, limbus=fitted.limbus)
        self._computed.conclude(gesture, lambda pixels, _: compute(pixels, start))

    # Curves and paint

    def _selected(self) -> Curve | None:
        curve = self._tools.selected
        if curve and reshape.curve_of(self._session.current.segmentation, curve):
            return curve
        self._say("Click on a boundary or an eyelid first.")
        return None

    def make_circle(self) -> None:
        def rounded(found: Segmentation) -> Segmentation:
            for part in PARTS:
                if (shape := found.boundary(part)) and self._tools.selected in (part, None):
                    found = reshape.set_by_hand(found, part, Ellipse.circle(shape.x, shape.y, shape.radius))
            return found

        self.apply("Make a circle", rounded)

    def remove(self) -> None:
        """Remove the last point of the tool in hand, or else the selected curve."""
        if self._ready_document() and not self._tools.remove_last_point() and (curve := self._selected()):
            self.apply(f"Remove the {CURVE_NAMES[curve]}", lambda found: reshape.set_by_hand(found, curve, None))

    def remove_paint(self) -> None:
        self.apply("Remove lashes and reflections", without_paint)

    def set_pupil_seen(self, is_seen: bool) -> None:
        """Remove the pupil, or add one in the middle of the iris, selected for the person to put right."""
        if is_seen:
            self.apply("Add a pupil", reshape.with_rough_pupil)
            self._tools.pick("correct")
            self._tools.correct.select("pupil")
        else:
            self.apply("Remove the pupil", lambda found: reshape.set_by_hand(found, "pupil", None))
            self._tools.correct.select(None)

    def toggle_pupil(self) -> None:
        self.set_pupil_seen(self._session.current.segmentation.pupil is None)

    # Nudging

    def nudge_commands(self) -> list[Command]:
        return [
            Command(f"{name} by {step:g} px", partial(self._nudge, dx * step, dy * step, dr * step), (shift + key,))
            for step, shift in ((1.0, ""), (0.1, "Shift+"))
            for name, (key, dx, dy, dr) in NUDGES.items()
        ]

    def _nudge(self, dx: float, dy: float, growth: float) -> None:
        """Move or resize the selected curve a little. A key that is held down is still one step of undo."""
        if not (curve := self._selected()):
            return
        self._nudging = self._nudging or self.begin(f"Nudge the {CURVE_NAMES[curve]}")
        if self._nudging is None:
            return
        found = self._nudging.now
        shape = reshape.curve_of(found, curve)
        if growth and isinstance(shape, Boundary):
            shape = reshape.grown(shape, growth)
        else:
            shape = reshape.moved_curve(found, curve, dx, dy)
        self._nudging.show(reshape.set_by_hand(found, curve, shape))
        self._arrow.hold()

    def _end_nudge(self) -> None:
        gesture = self._nudging
        self._nudging = None
        if gesture:
            gesture.finish()
