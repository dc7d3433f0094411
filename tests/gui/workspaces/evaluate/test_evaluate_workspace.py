from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QFileDialog
from save_dialog import save

from irisstudio.gui.model.systems import SystemChoice
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.workflows.dataset import project_dataset
from irisstudio.workflows.evaluation.run import evaluate
from irisstudio.workflows.projects.making import new_project
from irisstudio.workflows.sample import write_sample

LEFT = Qt.MouseButton.LeftButton


def opened(ui):
    workspace = ui.window.view.open_workspace("evaluate")
    workspace.setup.recipes = [SystemChoice("daugman")]
    ui.settle()
    return workspace


def click_row(ui, workspace, title, row=0):
    workspace.pages.bring_up(title)
    table = workspace.pages.pages[title].table
    ui.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, 0)).center())
    ui.settle()


def accept_dialog(ui):
    QApplication.activeModalWidget().accept()
    ui.window.activateWindow()
    ui.settle()


def displaced(project, index, pixels):
    dataset = project_dataset(project)
    found = dataset.eye(image := dataset.images[index]).segmentation
    return image.name, Entry("edited", replace(found, pupil=found.pupil.moved(pixels, 0)))


def test_the_worst_pair_opens_in_match_and_a_fix_recomputes_only_its_image(ui):
    name, entry = displaced(ui.project, 4, 4)
    ui.session.model.commit(Edit("Move", (EntryChange(name, ui.session.model.layer, None, entry),)))
    workspace, requested = opened(ui), []
    ui.session.requests.pair_requested.connect(lambda pair: requested.append((pair.a, pair.b)))
    ui.keys("F5")
    result = workspace.views[0].result
    assert result.summary() == evaluate(ui.session.model.dataset(), "daugman").summary()
    *pair, distance = result.worst_genuine()[0]
    assert name in pair
    plot = workspace.charts[1].plot
    at = plot.mapFromScene(plot.item.getViewBox().mapViewToScene(QPointF(distance, 0.4)))
    ui.qtbot.mouseClick(plot.viewport(), LEFT, pos=at)
    assert ui.window.view.title == "Match"
    click_row(ui, opened(ui), "Worst genuine pairs")
    assert requested == [tuple(pair)] * 2
    ui.session.history.undo()
    ui.settle()
    assert workspace.views[0].result is result  # hidden, so it waits
    again = opened(ui).views[0].result
    assert again.compared == 12
    assert again.worst_genuine()[0][2] < distance


def test_scores_go_out_and_come_back_as_a_second_system_in_the_report(ui, tmp_path, monkeypatch):
    workspace = opened(ui)
    assert not workspace.action("report").isEnabled()
    ui.keys("F5")
    workspace.action("save_scores").trigger()
    save(ui, tmp_path / "out")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "out.npz"), ""))
    for command in ("load_scores", "report"):
        workspace.action(command).trigger()
        ui.settle()
    QApplication.activeModalWidget().accept()
    save(ui, tmp_path / "out")
    np.testing.assert_array_equal(*(view.result.distance for view in workspace.views))
    assert workspace.headline.name.text() == "out.npz"
    assert workspace.pages.currentWidget().content.rows[0][:2] == ("out.npz", "EER")
    assert "read from out.npz" in (tmp_path / "out.html").read_text()
    chart = workspace.charts[0]
    for title in [each.title for each in workspace.views[0].charts]:
        chart.choose(title)
        assert chart.chart.title == title
        assert chart.plot.item.getAxis("left").labelText == chart.chart.y.label


def test_with_no_labels_it_says_how_to_give_them(open_window, sample, tmp_path):
    ui = open_window(new_project(tmp_path / "one.iris", sample / "images" / "001-L"))
    workspace = opened(ui)
    ui.keys("F5")
    assert workspace.message.isVisible()
    assert "columns image and eye" in workspace.message.text()


def test_a_finding_opens_and_its_annotation_can_be_corrected(open_window, project):
    name, entry = displaced(project, 7, 12)
    project.apply(Edit("Import", (EntryChange(name, "theirs", None, entry, "import"),)))
    ui = open_window(project)
    workspace = opened(ui)
    ui.keys("F6")
    click_row(ui, workspace, "Audit")
    assert ui.session.current.name == name
    assert project.entry(name, ui.session.model.layer) is None
    accept_dialog(ui)
    assert ui.window.view.title == "Annotate"
    assert ui.session.current.segmentation.pupil.x == pytest.approx(entry.segmentation.pupil.x)


def test_recalibrating_changes_the_projects_threshold(open_window, tmp_path):
    images = write_sample(tmp_path / "more", eyes=11, samples=2, size=(320, 240))
    ui = open_window(new_project(tmp_path / "more.iris", images))
    workspace = opened(ui)
    workspace.action("recalibrate").trigger()
    accept_dialog(ui)
    performance = workspace.views[0].result.performance
    assert performance.threshold < performance.impostor.distance[0]
    workspace.action("shipped_thresholds").trigger()
    ui.settle()
    assert "Out of date" in workspace.notice.text()
    ui.keys("F5")
    assert workspace.views[0].result.performance.threshold != performance.threshold
