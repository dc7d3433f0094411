"""The current image's quality measures, with those out of range flagged."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from irisstudio.core.arrays import to_grey
from irisstudio.core.quality.measures import MEASURES, measure, measure_outline
from irisstudio.gui.model.document import Document, rewire
from irisstudio.gui.model.session import Session
from irisstudio.gui.widgets.basic import label, set_role

SETTLE_MS = 60  # so that paging through images or nudging a circle is never held up


class MeasuresPanel(QWidget):
    """Follows `session.current`, and does no work while hidden or during a drag."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.values = {name: label("–", wrap=False) for name in MEASURES}
        self._ranges = {name: label("", "faint", wrap=False) for name in MEASURES}
        self._document: Document | None = None
        self._settled = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settled.timeout.connect(self._measure)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(0, 1)
        for line, (name, each) in enumerate(MEASURES.items()):
            title = label(each.title, "faint", wrap=False)
            title.setToolTip(each.help)
            self._ranges[name].setToolTip("The good range")
            grid.addWidget(title, line, 0)
            grid.addWidget(self.values[name], line, 1, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(self._ranges[name], line, 2, Qt.AlignmentFlag.AlignRight)
        session.navigation.current_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        if self._document is not self.session.current:
            self._document = rewire(self._document, self.session.current, analysed=self._settled.start)
            self.session.workers.background.forget(self)
            self._show({})
        self._settled.start()

    def _measure(self) -> None:
        document = self.session.current
        if not self.isVisible() or document.is_dragging:
            return
        if eye := document.eye:
            self.session.workers.background.run(lambda: measure(eye), self._show, key=self)
        elif document.segmentation.lacks_pupil and document.pixels is not None:
            pixels = document.pixels
            outline = document.segmentation
            self.session.workers.background.run(lambda: measure_outline(to_grey(pixels), outline), self._show, key=self)
        else:
            self.session.workers.background.forget(self)
            self._show({})

    def _show(self, values: dict[str, float]) -> None:
        for name, each in MEASURES.items():
            bad = name in values and not each.is_good(values[name], self.session.model.models)
            self.values[name].setText("⚠ " * bad + each.text(values[name]) if name in values else "–")
            set_role(self.values[name], "bad" if bad else "")
            self._ranges[name].setText(each.range_text(self.session.model.models))
