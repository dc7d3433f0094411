from dataclasses import replace

import pytest

from irisstudio.gui.shell.menus import layers
from irisstudio.gui.workspaces.compare.accept_all import AcceptAllDialog
from irisstudio.project.records import Details, DetailsChange, Edit, Entry, EntryChange
from irisstudio.workflows.projects.exchange import import_annotations
from irisstudio.workflows.projects.making import new_project

GLASSES = Details("", {"glasses": "yes"})


def grown(found, pixels):
    pupil, limbus = (each.resized(each.radius + pixels) for each in found.boundaries())
    return replace(found, pupil=pupil, limbus=limbus)


@pytest.fixture
def versions(project, sample, tmp_path):
    """Our version and Ben's, by image name, worst first. He alone sees glasses on the third."""
    import_annotations(project, sample / "circles.csv", "csv", "truth")
    project.configure(start_from="truth")  # which spares the test the segmenter
    ours = {name: entry.segmentation for name, entry in list(project.entries("truth"))[3::-1]}
    versions = {name: (ours[name], grown(ours[name], by)) for name, by in zip(ours, (12, 8, 2, 1), strict=True)}
    other = new_project(tmp_path / "ben.iris", sample / "images")
    for side, (each, layer) in enumerate(((project, "manual"), (other, "ben"))):
        changes = (EntryChange(name, layer, None, Entry("edited", pair[side])) for name, pair in versions.items())
        each.apply(Edit("", tuple(changes)))
    other.apply(Edit("", (DetailsChange(list(ours)[2], "ben", Details(), GLASSES),)))
    other.close()
    return versions


@pytest.fixture
def ui(open_window, project, versions, tmp_path):
    ui = open_window(project)
    layers.merge_other_project(ui.session, tmp_path / "ben.iris")
    ui.settle()
    ui.keys("Ctrl+6")
    before = [list(project.entries(layer)) for layer in ("manual", "ben")]
    yield ui
    assert [list(project.entries(layer)) for layer in ("manual", "ben")] == before, "the two are never written"


def test_versions_and_the_mean_are_taken_down_the_list(ui, versions):
    names, compare = list(versions), ui.workspace
    assert [row[:3] for row in compare.table.cells.rows] == [
        (name, "glasses" if name == names[2] else "", "open") for name in names
    ]
    ui.keys("2", "3", "3")
    assert ui.project.entry(names[0], "consensus").segmentation == versions[names[0]][1]
    mean = ui.project.entry(names[1], "consensus").segmentation
    assert mean.limbus.radius == pytest.approx(versions[names[1]][0].limbus.radius + 4, abs=0.05)
    assert (ui.session.current.name, compare.table.cells.rows[2][2]) == (names[2], "draft"), "the dispute is open"
    compare.panel.parts.buttons["glasses", "second"].click()
    ui.keys("Space")
    assert (ui.project.details("consensus"), ui.project.drafts("consensus")) == ({names[2]: GLASSES}, 0)
    assert ui.session.current.name == names[3]
    ui.keys("Ctrl+Z")
    assert (ui.session.current.name, ui.project.drafts("consensus")) == (names[2], 1)


def test_a_part_is_taken_and_the_result_is_edited_with_both_in_view(ui, versions):
    (name, (ours, theirs)), compare = next(iter(versions.items())), ui.workspace
    for part, choice in (("pupil", "second"), ("limbus", "first")):
        compare.panel.parts.buttons[part, choice].click()
        ui.settle()
    assert ui.project.entry(name, "consensus").segmentation.boundaries() == (theirs.pupil, ours.limbus)
    x, y = theirs.pupil.x, theirs.pupil.y
    ui.drag(compare.view, (x, y), (x + 3, y), (x + 6, y))
    ui.keys("Space")
    settled = ui.project.entry(name, "consensus")
    assert (settled.status, settled.segmentation.pupil.x) == ("edited", pytest.approx(x + 6))


def test_all_that_agree_are_accepted_as_one_step_of_undo(ui, versions):
    ui.keys("Ctrl+Return")
    dialog = ui.workspace.findChild(AcceptAllDialog)
    assert dialog.count.text() == "This settles 1 of 4 open images."
    dialog.accept()
    ui.settle()
    assert ui.project.statuses("consensus") == {list(versions)[3]: "accepted"}
    ui.session.history.undo()
    ui.settle()
    assert "consensus" not in ui.project.layers()


def test_the_consensus_cannot_be_one_of_the_two(ui):
    ui.workspace.panel.consensus.setText("ben")
    ui.workspace.panel.consensus.editingFinished.emit()
    ui.keys("1")
    assert len(ui.project.statuses("consensus")) == 1


def test_a_click_corrects_the_consensus_without_asking_the_segmenter(ui):
    ui.keys("Return")
    view = ui.workspace.view
    mean = view.document.segmentation
    point = mean.limbus.x + mean.limbus.radius + 15, mean.limbus.y
    ui.click(view, point)
    clicked = view.document.segmentation
    assert clicked.limbus.level(*point) == pytest.approx(1, abs=0.02)
    assert (clicked.pupil, clicked.upper, clicked.occlusion) == (mean.pupil, mean.upper, None)
