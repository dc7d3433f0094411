"""The dialog that settles, at once, every image on which two layers agree."""

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from irisstudio.core.support.words import counted
from irisstudio.gui.glossary import GLOSSARY
from irisstudio.gui.model.session import Session
from irisstudio.gui.widgets.basic import Dialog, choice, form, label, plain_tip
from irisstudio.workflows.projects.compare.adjudicate import (
    Adjudication,
    HowToSettle,
    check_consensus,
    plan_adjudication,
)
from irisstudio.workflows.projects.compare.result import LayerComparison
from irisstudio.workflows.projects.compare.rivals import Choice
from irisstudio.workflows.runtime.jobs import Job

USUAL_LIMIT = 0.9
RULE = (
    "The iris and every region must reach the limit, and the two must agree on usability and on every attribute. "
    "An image that has a consensus keeps it."
)


class AcceptAllDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, comparison: LayerComparison) -> None:
        self._session = session
        self._comparison = comparison
        self._into = session.model.settings.consensus
        settled = session.model.layers.statuses(self._into)
        self._overlaps = [comparison.agreement(name) for name in comparison.names if name not in settled]
        self.limit = QDoubleSpinBox(minimum=0, maximum=1, singleStep=0.01, decimals=3, value=USUAL_LIMIT)
        self.limit.setToolTip(plain_tip(GLOSSARY["iou"]))
        self.take = choice()
        for text, taken in (("The mean", "mean"), (comparison.first, "first"), (comparison.second, "second")):
            self.take.addItem(text, taken)
        self.count = label()
        fields = form({"Lowest IoU": self.limit, "Take": self.take})
        super().__init__(
            parent, "Accept all that agree", fields, self.count, label(RULE, "faint"), action="Accept", run=self._start
        )
        self.limit.valueChanged.connect(self._show_count)
        self._show_count()

    def _show_count(self) -> None:
        limit = self.limit.value()
        agreeing = sum(overlap is not None and overlap >= limit for overlap in self._overlaps)
        self.count.setText(f"This settles {agreeing:,} of {counted(len(self._overlaps), 'open image')}.")

    def _start(self) -> None:
        """Settle every image on which the two layers agree above the limit, as a job."""
        model = self._session.model
        comparison = self._comparison
        into = self._into
        check_consensus(into, comparison.first, comparison.second, model.layers.kinds())
        self.limit.interpretText()
        limit = self.limit.value()
        take: Choice = self.take.currentData()

        layers = comparison.first, comparison.second
        kind = comparison.mask_kind
        plan = model.reading(
            lambda project, job: plan_adjudication(
                project, *layers, into, HowToSettle(above=limit, take=take, mask_kind=kind), job
            )
        )

        def task(job: Job) -> Adjudication:
            model.check_saved("the consensus")
            return plan(job)

        def commit(planned: Adjudication) -> None:
            settled_meanwhile = model.layers.statuses(into)
            model.commit(planned.edit.without(settled_meanwhile))
            model.said.emit(planned.summary)

        self._session.workers.jobs.start("Adjudicating", task, commit)
