from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QFileDialog
from save_dialog import save

from irisstudio.core.models import shipped
from irisstudio.gui.model.systems import SystemChoice
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.dataset import project_dataset
from irisstudio.workflows.evaluation.run import evaluate
from irisstudio.workflows.projects.making import new_project
from irisstudio.workflows.sample import write_sample

LEFT = Qt.MouseButton.LeftButton


def opened(ui):
    workspace = ui.window.view.open_workspace("evaluate")
    if not workspace.runner.results:
        workspace.systems.set_choices([SystemChoice("daugman")])
    ui.settle()
    return workspace


def click_row(ui, workspace, key, row=0):
    workspace.pages.bring_up(key)
    table = workspace.pages.pages[key].table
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
    result = workspace.shown.evaluation
    assert result.summary() == evaluate(ui.session.model.dataset(), "daugman", quality=True).summary()
    *pair, distance = result.worst_genuine()[0]
    assert name in pair
    plot = workspace.charts[1].plot
    at = plot.mapFromScene(plot.box.mapViewToScene(QPointF(distance, 0.4)))
    ui.qtbot.mouseClick(plot.viewport(), LEFT, pos=at)
    assert ui.window.view.title == "Match"
    click_row(ui, opened(ui), "worst-genuine")
    assert requested == [tuple(pair)] * 2
    ui.session.history.undo()
    ui.settle()
    assert workspace.shown.evaluation is result  # hidden, so it waits
    again = opened(ui).shown.evaluation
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
    np.testing.assert_array_equal(*(each.distance for each in workspace.runner.results.evaluations))
    assert workspace.headline.name.text() == "out.npz"
    assert [row[0] for row in workspace.pages.currentWidget().content.rows] == ["daugman", "out.npz"]
    assert "read from out.npz" in (tmp_path / "out.html").read_text()
    view = workspace.charts[0]
    for key, chart in (workspace.runner.results.charts | workspace.shown.charts).items():
        view.choose(key)
        ui.settle()
        assert view.chart is chart
        assert view.plot.frame.axis("left").labelText == chart.y.label


def test_the_worst_pair_of_loaded_scores_opens_with_their_verdict(ui, tmp_path):
    ours = evaluate(ui.session.model.dataset(), "daugman")
    names, similarity = [image.name for image in ours.images], 100 - 100 * ours.distance
    similarity[0, 1] = similarity[1, 0] = 12.5
    np.savez(tmp_path / "theirs.npz", names=names, similarity=similarity)
    workspace = opened(ui)
    workspace.systems.set_choices([SystemChoice(scores="theirs.npz")])
    ui.settle()
    click_row(ui, workspace, "worst-genuine")
    verdict = ui.workspace.panel.verdict
    assert ui.workspace.comparison.decision == "match"
    assert verdict.title.text() == "No match"
    assert verdict.reason.text().startswith("Similarity 12.5, under the threshold")
    ui.workspace.action("leave_system").trigger()
    ui.settle()
    assert verdict.title.text() == "Match"


def test_a_failure_opens_with_the_segmentations_that_it_was_evaluated_on(open_window, project):
    entries = [displaced(project, index, 14 * (index == 1)) for index in range(12)]
    project.apply(Edit("Import", tuple(EntryChange(name, "theirs", None, entry, "import") for name, entry in entries)))
    ui = open_window(project)
    workspace = opened(ui)
    workspace.systems.set_choices([SystemChoice("daugman", {"rotation": 20.0}, ("layer", "theirs"))])
    ui.keys("F5")
    workspace.pages.bring_up("failures")
    ui.settle()
    (group,) = workspace.failures.groups
    assert (group.image, len(group.pairs)) == (entries[1][0], 2)
    item = workspace.failures.tree.topLevelItem(0)
    assert not item.icon(0).isNull()
    workspace.failures.tree.itemClicked.emit(item, 0)
    ui.settle()
    match = ui.workspace
    assert match.comparison.distance == workspace.shown.evaluation.worst_genuine()[1][2]
    limbus = match.pair.shown[1].segmentation.limbus
    ui.drag(match.view.eye_views[1], (limbus.x + limbus.radius, limbus.y), (limbus.x + limbus.radius + 9, limbus.y))
    assert not ui.session.model.statuses


def test_systems_are_named_reordered_and_kept_and_a_missing_one_runs_no_code(open_window, project, tmp_path):
    (tmp_path / "theirs.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    project.add_model(replace(shipped("points"), name="mine"))
    ui = open_window(project)
    workspace = opened(ui)
    workspace.systems.add_system()
    dialog = QApplication.activeModalWidget()
    dialog.name.setText("Ours")
    dialog.matcher.setCurrentText("rodrigues")
    dialog.models["points"].setCurrentText("mine")
    accept_dialog(ui)
    ui.keys("F5")
    assert workspace.shown.evaluation.provenance["models"]["points"]["name"] == "mine"
    performance = workspace.shown.evaluation.performance
    workspace.action("move_up").trigger()
    ui.settle()
    assert workspace.charts[0].legend.names == ["Ours", "daugman"]
    assert workspace.shown.evaluation.performance is performance
    workspace.systems.append(SystemChoice(f"{tmp_path / 'theirs.py'}:Theirs"))
    workspace.systems.append(SystemChoice(source=("segmenter", f"{tmp_path / 'theirs.py'}:Theirs")))
    ui.settle()
    choices = workspace.systems.choices
    ui.window.close()

    ui = open_window(Project(project.path))
    workspace = ui.window.view.open_workspace("evaluate")
    assert workspace.systems.choices == choices
    ui.keys("F5")
    assert [rate for _, rate in workspace.systems.table.cells.rows][1:] == ["0.00", "missing", "missing"]
    assert not (tmp_path / "ran").exists()


def test_a_plot_of_chosen_measures_and_a_table_without_folders_are_exported(ui, tmp_path):
    workspace = opened(ui)
    ui.keys("F5")
    view = workspace.charts[0]
    view.choose("discard")
    view.measures.switches["globq1"].trigger()
    view.export.click()
    QApplication.activeModalWidget().accept()
    save(ui, tmp_path / "discard.svg")
    assert ">GlobQ1 (pAUC" in (tmp_path / "discard.svg").read_text()
    workspace.pages.bring_up("worst-genuine")
    workspace.pages.export.click()
    QApplication.activeModalWidget().accept()
    save(ui, tmp_path / "worst.tex")
    text = (tmp_path / "worst.tex").read_text()
    assert ("001-L-01.png" in text, "001-L/" in text) == (True, False)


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
    click_row(ui, workspace, "audit")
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
    performance = workspace.shown.evaluation.performance
    assert performance.threshold < performance.impostor.distance[0]
    workspace.action("shipped_thresholds").trigger()
    ui.settle()
    assert "Out of date" in workspace.notice.text()
    ui.keys("F5")
    assert workspace.shown.evaluation.performance.threshold != performance.threshold
