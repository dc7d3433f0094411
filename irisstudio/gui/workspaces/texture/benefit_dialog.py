"""The answer to "Did it help?"."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from irisstudio.core.match import MATCHERS
from irisstudio.core.models import shipped
from irisstudio.gui.dialogs.paper import export_chart
from irisstudio.gui.model.session import Session
from irisstudio.gui.views.chart_view import ChartView
from irisstudio.gui.widgets.basic import Dialog, label
from irisstudio.gui.widgets.table import TableView
from irisstudio.workflows.provenance import provenance
from irisstudio.workflows.training.quality.benefit_result import Benefit, called

THESIS_MATCHER = "cremer"
WIDTH = 680
HEIGHT = 640
INTERVAL = "Change, 95% interval"
TIPS = {
    "Before": "With the model that you compare with, or else the shipped one.",
    INTERVAL: "Both models are scored on the same pairs. An interval that holds 0 shows no change.",
}


class BenefitDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, benefit: Benefit, note: str, test_by: Callable[[str], object]
    ) -> None:
        """`note` says what the default matcher now does, and `test_by` runs the test again with another matcher."""
        sentence = label(f"{benefit.sentence} {note}".strip())
        table = TableView({"": "", "Before": "s", "After": "s", INTERVAL: "s"}, TIPS)
        table.set_rows([each.texts() for each in benefit.changes])
        chart = benefit.chart()
        view = ChartView()
        view.set_contents({chart.title: chart})
        view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        labelling = session.model.settings.labelling if benefit.matching else ""
        details = label(f"{benefit.remedies_tried} {labelling}".strip(), "faint")
        super().__init__(parent, "Did it help?", sentence, view, table, details)
        self.benefit = benefit
        self.resize(WIDTH, HEIGHT if benefit.changes else 0)
        table.fit_height()
        details.setVisible(bool(details.text()))
        view.setVisible(bool(benefit.changes))
        table.setVisible(bool(benefit.changes))
        record = partial(provenance, dataset=session.model.sources())
        view.offer_export(lambda shown: export_chart(self, session, shown, record))
        if benefit.matching:
            other = MATCHERS.default if benefit.matching.matcher == THESIS_MATCHER else THESIS_MATCHER
            self.add_alternative(f"Test with {other}", partial(test_by, other))
        against = benefit.against
        if benefit.changes and not benefit.has_helped:
            name = None if against is shipped(against.kind) else against.name
            self.add_alternative(f"Use {called(against)}", partial(session.stored_models.use, against.kind, name))
