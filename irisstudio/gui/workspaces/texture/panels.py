"""The inspector's panel for each kind of model other than the quality model."""

from dataclasses import replace

import numpy as np

from irisstudio.core.annotate.attributes import TICKED
from irisstudio.core.models import Model
from irisstudio.core.quality import off_angle, points
from irisstudio.core.quality.noise import classifier as noise
from irisstudio.core.segmentation import Segmentation
from irisstudio.core.support.repeatable import LARGEST_SEED
from irisstudio.figures.chart import Axis, Chart, Series
from irisstudio.formats.osiris_points import format_points
from irisstudio.formats.outputs import write_bytes
from irisstudio.gui.dialogs.destination import save_as
from irisstudio.gui.dialogs.paper import export_chart
from irisstudio.gui.model.session import Session
from irisstudio.gui.views.chart_view import ChartView
from irisstudio.gui.widgets.basic import button, label, row
from irisstudio.gui.widgets.table import TableView
from irisstudio.gui.workspaces.texture.model_panel import Fields, ModelPanel, fraction, whole
from irisstudio.project.records import Details
from irisstudio.workflows.quality import calibrate_off_angle
from irisstudio.workflows.training.noise import train_noise
from irisstudio.workflows.training.points import train_points


class NoisePanel(ModelPanel):
    kind = "noise"
    noun = "the noise classifier"
    fit = staticmethod(train_noise)
    source = "It learns the masks and painted occlusions of the accepted and edited images."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TableView({"Rule": "", "Error": ".1f", "FP": ".1f", "FN": ".1f"})
        self.table.setToolTip("Wrong pixels; clean pixels marked as noise (FP); noisy pixels missed (FN)")
        buttons = row(self.train_button, button("Add to the mask", self.add_to_mask))
        self.lay_out(self.table, label("% of pixels, on eyes held out of training.", "faint"), buttons)

    def fields(self) -> Fields:
        return {
            "hidden": ("Hidden units", whole(noise.HIDDEN_UNITS, 1, noise.MOST_HIDDEN_UNITS)),
            "stopping_error": ("Stopping error (fraction)", fraction(noise.STOPPING_ERROR, 0, 0.49, 0.01)),
            "seed": ("Seed", whole(0, 0, LARGEST_SEED)),
        }

    def check(self, model: Model) -> None:
        noise.check(model)

    def refresh(self) -> None:
        errors = self.model.info.get("errors", {})
        self.table.set_rows(
            [
                (rule[:1].upper() + rule[1:].replace("congruency", "congr."), *rates.values())
                for rule, rates in errors.items()
            ]
        )
        self.table.fit_height()

    def add_to_mask(self) -> None:
        """Add the classifier's noise to the mask, as one step of undo. A proposal does not become ground truth."""
        document = self.session.current
        eye = document.eye
        before = document.segmentation
        if eye is None:
            return

        def propose() -> Segmentation:
            noisy = noise.noise_map(eye.strip, eye.models[self.kind]) > 0.5
            return replace(before, occlusion=noise.with_noise(eye.segmentation, noisy, eye.grey.shape).occlusion)

        def commit(proposed: Segmentation) -> None:
            if document is self.session.current and document.segmentation == before != proposed:
                document.commit(proposed, "Add noise to the mask")
                self.session.said.emit("Added the classifier's noise to the mask.")

        self.session.workers.background.run(propose, commit)


class PointsPanel(ModelPanel):
    kind = "points"
    noun = "the least occluded points"
    fit = staticmethod(train_points)
    source = "It counts how often each strip pixel is occluded, over every image of the project."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.summary = label(role="faint")
        self.lay_out(self.summary, row(self.train_button, button("Export for OSIRIS…", self.export_points)))

    def fields(self) -> Fields:
        return {
            "count": ("Points", whole(points.COUNT, 1, 5000)),
            "spacing": ("Least spacing (strip pixels)", fraction(points.SPACING, 1, 64, 1)),
        }

    def check(self, model: Model) -> None:
        points.stored_points(model)

    def refresh(self) -> None:
        self.summary.setText(points.describe(self.model))

    def export_points(self) -> None:
        data = format_points(*points.stored_points(self.model)[:2])
        kinds = {"txt": "OSIRIS application points"}
        save_as(self, self.session, "Export the points", "points", kinds, lambda path, job: write_bytes(path, data))


class OffAnglePanel(ModelPanel):
    kind = off_angle.KIND
    noun = "the off-angle threshold"
    fit = staticmethod(calibrate_off_angle)
    source = "Flag the off-angle images first. Every other image counts as looking straight."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.summary = label(role="faint")
        self.roc = ChartView()
        self.roc.setFixedHeight(240)
        self.roc.offer_export(lambda chart: export_chart(self, session, chart, self.provenance()))
        self.flag = button("Flag this image", self.toggle_flag)
        self.flag.setCheckable(True)
        self.lay_out(self.summary, self.roc, row(self.train_button, self.flag))
        session.model.edited.connect(self._show_flag)
        session.navigation.current_changed.connect(self._show_flag)

    def fields(self) -> Fields:
        return {"false_positives": ("False positives (fraction)", fraction(off_angle.FALSE_POSITIVES, 0, 0.5, 0.005))}

    def check(self, model: Model) -> None:
        off_angle.threshold(model)

    def refresh(self) -> None:
        model = self.model
        self.summary.setText(off_angle.describe(model))
        has_curve = "false_negatives" in model.arrays
        self.roc.setVisible(has_curve)
        if has_curve:
            curve = Series("ROC", 100 * model.arrays["false_positives"], 100 * model.arrays["false_negatives"])
            x, y = 100 * np.array([[model.info["false_positives"]], [model.info["false_negatives"]]])
            series = curve, Series("threshold", x, y, 1, is_dots=True)
            across = Axis.around("False positives (%)", [curve.x])
            up = Axis.around("False negatives (%)", [curve.y])
            self.roc.set_contents({"ROC": Chart("ROC", across, up, series)})
        self._show_flag()

    def _show_flag(self) -> None:
        self.flag.setChecked(is_flagged := off_angle.FLAG in self.session.current.image.flags)
        self.flag.setText("Flagged off-angle" if is_flagged else "Flag this image")

    def toggle_flag(self) -> None:
        image = self.session.current.image
        details = Details.of(image).with_value(off_angle.FLAG, "" if off_angle.FLAG in image.flags else TICKED)
        self.session.model.set_details(image.name, details, "Change the off-angle flag")
