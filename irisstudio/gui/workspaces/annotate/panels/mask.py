"""The two things about the mask that a click does not settle: whether there is a pupil, and how much is lash."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QSlider, QWidget

from irisstudio.core.annotate.strokes import with_lashes_of
from irisstudio.core.arrays import Array
from irisstudio.core.segment.proposals import propose_mask
from irisstudio.core.segmentation import Segmentation
from irisstudio.gui.model.session import Session
from irisstudio.gui.views.tools.computed import Compute, ComputedEdits
from irisstudio.gui.views.tools.editing import Gesture
from irisstudio.gui.widgets.basic import column, label, panel, row
from irisstudio.gui.workspaces.annotate.key_edits import KeyEdits

LASH_STEPS = 20
KEY_STEP = 2
USUAL_STEP = LASH_STEPS // 2


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the inspector must not edit the mask


class MaskPanel(QWidget):
    def __init__(self, session: Session, edits: KeyEdits, computed: ComputedEdits) -> None:
        super().__init__()
        self._session = session
        self._edits = edits
        self._computed = computed
        self._gesture: Gesture | None = None
        self._image = ""
        self.pupil_seen = QCheckBox("The pupil can be seen")
        self.pupil_seen.setToolTip(
            "Untick it where the pupil is lost in a dark iris: the mask is then the whole disc. (U)"
        )
        self.pupil_seen.clicked.connect(self._set_pupil_seen)
        self.lashes = _Slider(Qt.Orientation.Horizontal)
        self.lashes.setRange(0, LASH_STEPS)
        self.lashes.setValue(USUAL_STEP)
        self.lashes.setPageStep(KEY_STEP)
        self.lashes.setToolTip("How much of the iris counts as lash. It replaces the lashes that are marked now.")
        self.lashes.valueChanged.connect(self._slide)
        self.lashes.sliderReleased.connect(self._store)
        for control in (self.pupil_seen, self.lashes):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Space and the arrows stay with the eye
        ends = [label(text, "faint", wrap=False) for text in ("fewer", "more")]
        self._lash_line = panel(row(label("Lashes", wrap=False), ends[0], self.lashes, ends[1]))
        self.setLayout(column(self.pupil_seen, self._lash_line))

    def follow(self) -> None:
        document = self._session.current
        shown = document.segmentation
        self.pupil_seen.setChecked(shown.pupil is not None)
        self.pupil_seen.setEnabled(shown.limbus is not None)
        self._lash_line.setEnabled(shown.limbus is not None)
        self._lash_line.setVisible(self._session.model.segmenter is not None)
        if document.name != self._image:
            self._image = document.name
            self._gesture = None
            self.lashes.blockSignals(True)
            self.lashes.setValue(USUAL_STEP)
            self.lashes.blockSignals(False)

    def _set_pupil_seen(self, is_seen: bool) -> None:
        self._edits.set_pupil_seen(is_seen)
        self.follow()

    def step_lashes(self, steps: int) -> None:
        if self._lash_line.isEnabled():
            self.lashes.setValue(self.lashes.value() + steps * KEY_STEP)

    def _slide(self) -> None:
        """Follow the lash slider.

        A drag is one edit. So is each key, and one that comes before the last is answered waits its turn.
        """
        if not self.lashes.isSliderDown():
            self._computed.add(partial(self._plan, self._image, self.lashes.value()))
            return
        self._gesture = self._gesture or self._begin()
        if self._gesture:
            self._computed.preview(self._gesture, self._compute(self.lashes.value()))

    def _store(self) -> None:
        gesture = self._gesture
        self._gesture = None
        if gesture:
            self._computed.conclude(gesture, self._compute(self.lashes.value()))

    def _plan(self, image: str, position: int) -> tuple[Gesture, Compute] | None:
        gesture = self._begin() if image == self._session.current.name else None
        return (gesture, self._compute(position)) if gesture else None

    def _begin(self) -> Gesture | None:
        segmenter = self._session.model.segmenter
        gesture = self._edits.begin("Set the lashes") if segmenter else None
        if gesture and segmenter:
            gesture.helped_by(segmenter.name)
        return gesture

    def _compute(self, position: int) -> Compute:
        segmenter = self._session.model.segmenter

        def compute(pixels: Array, found: Segmentation) -> Segmentation:
            if segmenter is None:
                return found
            return with_lashes_of(found, propose_mask(segmenter, pixels, found, position / LASH_STEPS))

        return compute
