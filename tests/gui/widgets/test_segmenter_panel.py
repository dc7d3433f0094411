from dataclasses import replace
from importlib.util import find_spec

import pytest

from irisstudio.core.geometry import Contour
from irisstudio.core.models import shipped
from irisstudio.gui.widgets import segmenter_panel
from irisstudio.gui.widgets.basic import Dialog
from irisstudio.gui.widgets.segmenter_panel import SegmenterPanel
from irisstudio.workflows.projects.exchange import import_annotations
from irisstudio.workflows.training.segmenter import Recipe

needs_torch = pytest.mark.skipif(not (find_spec("torch") and find_spec("onnx")), reason="needs the train extra")


@pytest.fixture
def panel(ui, qtbot):
    made = SegmenterPanel(ui.session)
    qtbot.addWidget(made)
    made.show()
    return made


def pick(ui, box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())
    ui.settle()


def test_the_segmenter_and_its_settings_change_the_proposal(ui, panel):
    pick(ui, panel.segmenter, "kim-cho")
    assert isinstance(ui.session.current.segmentation.pupil, Contour)
    assert not panel.train_button.isVisible()
    panel.settings.fields["eyelids"].setChecked(False)
    ui.settle()
    assert ui.session.current.segmentation.upper is None
    pick(ui, panel.segmenter, "lefevre")
    assert ui.project.settings.segmenter_settings == {}
    assert "circles" in panel.settings.fields


def test_a_model_can_be_chosen_and_given_up(ui, panel):
    ui.project.add_model(replace(shipped("segmenter"), name="Shipped too"))
    ui.session.model.reload()
    ui.settle()
    pick(ui, panel.model, "Shipped too")
    assert ui.session.model.models["segmenter"].name == "Shipped too"
    pick(ui, panel.model, "Shipped")
    assert ui.session.model.models["segmenter"] is shipped("segmenter")


def test_the_dialog_says_why_training_cannot_start(panel, monkeypatch):
    monkeypatch.setattr(segmenter_panel, "check_installed", lambda: None)
    panel.train_button.click()
    dialog = panel.findChild(Dialog)
    dialog.accept()
    assert "no accepted or edited images" in dialog.problem.text()


@needs_torch
def test_fine_tuning_can_be_stopped_and_shows_before_and_after(ui, panel, sample):
    project = ui.project
    import_annotations(project, sample / "masks", "masks", "truth")
    panel.start("truth", Recipe())
    ui.qtbot.wait(50)
    panel.train_button.click()
    ui.settle()
    assert project.model_names("segmenter") == []
    panel.start("truth", Recipe(steps=2, locator_steps=0, synthetic=1))
    ui.settle()
    assert project.model_names("segmenter") == ["segmenter 1"]
    assert panel.scores.isVisible()
    assert panel.scores.cells.rows[0][0] == "Mean IoU"
    assert panel.train_button.text() == "Fine-tune…"
