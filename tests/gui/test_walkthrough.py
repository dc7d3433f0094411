import numpy as np
import pytest
from opening import project_for
from PySide6.QtCore import Qt


def test_from_a_folder_to_a_match_and_back_after_quitting(open_window, sample):
    ui = open_window(project_for(sample / "images"))
    assert ui.session.model.mates("001-L/001-L-01.png") == ["001-L/001-L-02.png", "001-L/001-L-03.png"]
    document, view = ui.session.current, ui.workspace.eye_view
    proposed, strip = document.segmentation.pupil, ui.workspace.strip_view.picture.image
    assert document.entry.status == "proposed"
    assert document.segmentation.upper

    ui.press(view, (proposed.x, proposed.y))
    ui.move(view, (proposed.x + 4, proposed.y - 2))
    ui.settle()
    assert not np.array_equal(ui.workspace.strip_view.picture.image, strip), "the strip follows the drag"
    ui.release(view, (proposed.x + 4, proposed.y - 2))
    moved = document.segmentation.pupil
    assert (moved.x, moved.y, moved.radius) == pytest.approx((proposed.x + 4, proposed.y - 2, proposed.radius))
    ui.keys("Ctrl+Z")
    assert document.segmentation.pupil == proposed
    ui.keys("Ctrl+Shift+Z")
    assert document.segmentation.pupil == moved

    ui.keys("Ctrl+2")
    shipped_map = ui.workspace.strip_view.heatmap.image.copy()
    for row, column in [(14, 290), (14, 350), (14, 410), (30, 290), (30, 350), (30, 470)]:
        ui.click(ui.workspace.strip_view, (column, row))
    ui.keys("T")
    assert ui.session.model.models["quality"].info["patches"]["high"] == 6
    assert not np.allclose(ui.workspace.strip_view.heatmap.image, shipped_map)
    assert np.nanmax(ui.workspace.eye_view.heatmap.image) > 0.5

    ui.keys("Ctrl+3", "O")
    for other, decision in (("001-L/001-L-02.png", "match"), ("001-R/001-R-01.png", "no-match")):
        ui.session.requests.open_pair(document.name, other)
        for matcher in ("daugman", "cremer"):
            ui.workspace.panel.matcher.setCurrentText(matcher)
            ui.settle()
            assert (ui.workspace.comparison.matcher, ui.workspace.comparison.decision) == (matcher, decision)
            assert "points" in ui.workspace.view.strip_views[0].overlays

    assert ui.window.save_status.text.text() == "Saved"
    ui.window.close()
    again = open_window(project_for(sample / "images"))
    again.session.navigation.select(document.name)
    again.settle()
    assert again.session.current.segmentation.pupil == moved
    assert len(again.session.model.patches[document.name]) == 6
    assert again.session.model.models["quality"].name == "quality 1"


def test_the_start_screen_opens_the_demo(open_window, qtbot):
    ui = open_window()
    qtbot.mouseClick(ui.window.start.demo, Qt.MouseButton.LeftButton)
    ui.settle()
    assert ui.session.current.eye
    ui.window.view.tour.remedy.click()
    ui.settle()
    truth = ui.project.entry(ui.session.current.name, "truth").segmentation
    x = np.array([truth.limbus.x])
    true_y = truth.upper.height(x, "upper")[0]
    assert abs(ui.session.current.segmentation.upper.height(x, "upper")[0] - true_y) > 20
    ui.click(ui.workspace.eye_view, (x[0], true_y))
    assert ui.session.current.segmentation.upper.height(x, "upper")[0] == pytest.approx(true_y, abs=2)


def test_an_empty_folder_gets_a_sentence_and_the_open_project_stays(ui, tmp_path):
    (tmp_path / "empty").mkdir()
    ui.window.opener.open(tmp_path / "empty")
    ui.settle()
    assert ui.window.banner.text.text() == f"{tmp_path / 'empty'} holds no images."
    assert len(ui.session.model.images) == 12


def test_an_unreadable_image_says_so_and_the_next_one_opens(open_window, own_sample):
    (own_sample / "images/001-L/001-L-01.png").write_bytes(b"not a picture")
    ui = open_window(project_for(own_sample / "images"))
    assert ui.workspace.eye_view.message.endswith("001-L-01.png is damaged or is not an image.")
    ui.keys("PgDown")
    assert ui.session.current.eye
