"""The inspector's panel for each kind of model."""

from dataclasses import replace
from importlib import import_module

import numpy as np
from PySide6.QtCore import Signal

from irisstudio.core.arrays import Array
from irisstudio.core.attributes import TICKED
from irisstudio.core.models import Model, shipped
from irisstudio.core.quality import gmm, off_angle, points
from irisstudio.core.quality.checks import LARGEST_SEED
from irisstudio.core.quality.noise import classifier as noise
from irisstudio.core.segmentation import Segmentation
from irisstudio.figures.chart import Axis, Chart, Series
from irisstudio.formats.osiris_points import format_points
from irisstudio.formats.outputs import write_bytes
from irisstudio.gui.dialogs.destination import save_as
from irisstudio.gui.model.session import Session
from irisstudio.gui.views.chart_view import ChartView
from irisstudio.gui.widgets.basic import button, choice, label, row
from irisstudio.gui.widgets.model_chooser import list_models
from irisstudio.gui.widgets.table import Table
from irisstudio.gui.workspaces.texture.library import Library
from irisstudio.gui.workspaces.texture.model_panel import Fields, ModelPanel, fraction, whole
from irisstudio.project.records import Details
from irisstudio.workflows.quality import calibrate_off_angle
from irisstudio.workflows.training.noise import train_noise
from irisstudio.workflows.training.points import train_points
from irisstudio.workflows.training.quality import quality_by_class, separation, train_quality, unseen_quality

HELD_OUT = "On patches held out of training."
ABOUT_AUC = " An AUC of 1 ranks all texture above all eyelids, lashes and reflections."


class QualityPanel(ModelPanel):
    kind, noun, fit = "quality", "a quality model", staticmethod(train_quality)
    source = "The mixture learns the high-texture patches. The other classes set the scale of Q."
    rival_changed = Signal()

    def __init__(self, session: Session, library: Library) -> None:
        super().__init__(session)
        self._library = library
        self.rival: Model | None = None
        self.rivals = choice()
        self.rivals.activated.connect(self._choose_rival)
        self.table = Table({"Class": "", "n": "d", "Q ± SD": "s", "Other": ".2f"})
        self.table.setToolTip(
            "Mean Q on labelled patches that the model did not train on. Other is the compared model."
        )
        self._note = label(role="faint")
        self._is_ready = False
        library.changed.connect(self._show_table)
        library.changed.connect(self._get_ready)
        self.lay_out(self.table, self._note, self.train_button, fields={"Compare": self.rivals})

    def fields(self) -> Fields:
        return {
            "components": ("Components", whole(10, 1, gmm.MOST_COMPONENTS)),
            "seed": ("Seed", whole(0, 0, LARGEST_SEED)),
        }

    def check(self, model: Model) -> None:
        gmm.patch_quality(model, [np.zeros((len(gmm.FEATURES), 1, 1))])

    def refresh(self) -> None:
        was_comparing = self.rivals.currentIndex() > 0
        list_models(self.rivals, self.session, self.kind, self.rivals.currentData())
        self.rivals.insertItem(0, "Nothing")
        if not was_comparing:
            self.rivals.setCurrentIndex(0)
        self._show_table()

    def _get_ready(self) -> None:
        """Loading scikit-learn takes longer than training does, so load it while the person is still labelling."""
        if self._library.cutouts and not self._is_ready:
            self._is_ready = True
            self.session.workers.jobs.worker.run(lambda: import_module("sklearn.mixture"))

    def _choose_rival(self) -> None:
        name = self.rivals.currentData()
        chosen = self.session.model.stored_model(self.kind, name) if name is not None else shipped(self.kind)
        self.rival = chosen if self.rivals.currentIndex() else None
        self._show_table()
        self.rival_changed.emit()

    def toggle_comparison(self) -> None:
        """Compare with the shipped model, or with the newest if the shipped one is in use."""
        if self.chooser.count() == 1 and not self.rival:
            self.session.said.emit("There is no second model yet: label some patches, and press T to train one.")
            return
        other = 1 if self.chooser.currentIndex() else self.rivals.count() - 1
        self.rivals.setCurrentIndex(0 if self.rival else other)
        self._choose_rival()

    def _show_table(self) -> None:
        cutouts, qualities, rival = self._library.cutouts, self._library.qualities, self.rival
        own, auc = quality_by_class(cutouts, qualities), separation(cutouts, qualities)

        def show(others: Array | None) -> None:
            other = {} if others is None else {name: q.mean for name, q in quality_by_class(cutouts, others).items()}
            rows: list[tuple[object, ...]] = [
                (name.capitalize(), q.count, f"{q.mean:.2f} ± {q.spread:.2f}", other.get(name))
                for name, q in own.items()
            ]
            if auc is not None:
                other_auc = None if others is None else f"{separation(cutouts, others):.3f}"
                rows.append(("AUC", len(cutouts), f"{auc:.3f}", other_auc))
            self.table.set_rows(rows)
            self.table.setColumnHidden(3, rival is None)
            self.table.fit_height()
            self.table.setVisible(bool(own))

        show(None)
        self._note.setText(
            HELD_OUT + ABOUT_AUC * (auc is not None) if own else "Label about 50 high-texture patches, then train."
        )
        self.session.workers.background.forget(self)
        if rival:
            self.session.workers.background.run(lambda: unseen_quality(rival, cutouts), show, key=self)


class NoisePanel(ModelPanel):
    kind, noun, fit = "noise", "the noise classifier", staticmethod(train_noise)
    source = "It learns the masks and painted occlusions of the accepted and edited images."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = Table({"Rule": "", "Error": ".1f", "FP": ".1f", "FN": ".1f"})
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
        """One step of undo. It never turns a proposal into ground truth."""
        document = self.session.current
        eye, before = document.eye, document.segmentation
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
    kind, noun, fit = "points", "the least occluded points", staticmethod(train_points)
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
    kind, noun, fit = off_angle.KIND, "the off-angle threshold", staticmethod(calibrate_off_angle)
    source = "Flag the off-angle images first. Every other image counts as looking straight."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.summary, self.roc = label(role="faint"), ChartView()
        self.roc.setFixedHeight(210)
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
        self.roc.setVisible(has_curve := "false_negatives" in model.arrays)
        if has_curve:
            curve, chosen = (
                tuple(100 * np.atleast_1d(source[key]) for key in ("false_positives", "false_negatives"))
                for source in (model.arrays, model.info)
            )
            across, up = Axis.around("False positives (%)", curve[:1]), Axis.around("False negatives (%)", curve[1:])
            series = Series("ROC", curve[0], curve[1]), Series("threshold", chosen[0], chosen[1], 1, is_dots=True)
            self.roc.set_contents({"ROC": Chart("ROC", across, up, series)})
        self._show_flag()

    def _show_flag(self) -> None:
        self.flag.setChecked(is_flagged := off_angle.FLAG in self.session.current.image.flags)
        self.flag.setText("Flagged off-angle" if is_flagged else "Flag this image")

    def toggle_flag(self) -> None:
        image = self.session.current.image
        details = Details.of(image).with_value(off_angle.FLAG, "" if off_angle.FLAG in image.flags else TICKED)
        self.session.model.set_details(image.name, details, "Change the off-angle flag")
