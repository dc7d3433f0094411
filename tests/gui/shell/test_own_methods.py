import pytest
from PySide6.QtWidgets import QPlainTextEdit

from irisstudio.core.segment import SEGMENTERS
from irisstudio.gui.dialogs.own_methods import OwnMethodsDialog
from irisstudio.gui.widgets.segmenter_panel import SegmenterPanel
from irisstudio.project.store import Project

SOURCE = """
from irisstudio import Ellipse, Segmentation

class Fixed:
    name = "fixed"

    def segment(self, image):
        return Segmentation(Ellipse.circle(240, 180, {radius}), Ellipse.circle(240, 180, 90))
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE.format(radius=30))
    yield tmp_path / "mine.py"
    SEGMENTERS.remove("fixed")


def test_a_segmenter_is_loaded_reloaded_traced_and_missed(ui, open_window, file):
    dialog = OwnMethodsDialog(ui.window, ui.window.own_methods)
    dialog.where.setText(f"{file}:Fixed")
    dialog.add_segmenter.click()
    ui.settle()
    assert dialog.table.cells.rows[0][1:] == ("segmenter", "fixed")
    ui.session.model.configure(segmenter="fixed")
    ui.settle()
    assert ui.session.current.segmentation.pupil.radius == 30

    file.write_text(SOURCE.format(radius=35.0))
    ui.keys("Ctrl+Shift+R")
    assert ui.session.current.segmentation.pupil.radius == 35

    file.write_text(SOURCE.format(radius="1 / 0"))
    ui.keys("Ctrl+Shift+R")
    ui.window.banner.remedy.click()
    assert any("1 / 0" in box.toPlainText() for box in ui.window.findChildren(QPlainTextEdit))

    path = ui.session.model.path
    ui.window.close()
    file.unlink()
    SEGMENTERS.remove("fixed")
    again = open_window(Project(path))
    assert "mine.py" in again.window.banner.text.text()
    assert "'fixed' is not installed" in again.window.notices.banners[0].text.text()
    panel = SegmenterPanel(again.session)
    panel.showEvent(None)
    assert panel.segmenter.currentText() == "fixed (missing)"
    assert again.session.current.proposal.origin == SEGMENTERS.default
