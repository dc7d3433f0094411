import json

import numpy as np
from PIL import Image

from irisstudio.formats.annotations.finder import Found
from irisstudio.gui.dialogs.exchange.exporting import ExportDialog
from irisstudio.gui.dialogs.exchange.importing import ImportDialog
from irisstudio.gui.widgets.basic import Dialog

FIRST = "001-L/001-L-01.png"


def accept(ui, dialog):
    """Press its main button, and give the dialog that follows, if one does."""
    dialog.accept()
    ui.settle()
    return next((each for each in ui.window.findChildren(Dialog) if each.isVisible()), None)


def test_an_import_that_lacks_class_names_asks_again_and_undo_takes_its_classes_back(ui, sample, tmp_path):
    values = 2 * (np.array(Image.open(sample / "masks" / FIRST)) > 0).astype(np.uint8)
    values[:9, :9] = 1
    Image.fromarray(values).save(path := tmp_path / "001-L-01.png")
    again = accept(ui, ImportDialog(ui.window, ui.session, Found(path, "classes")))
    assert "nothing says which is the iris" in again.problem.text()
    again.classes.setText("1=sclera, 2=iris")
    accept(ui, accept(ui, again))
    assert [each.name for each in ui.project.settings.categories] == ["sclera"]
    assert ui.project.statuses("001-L-01") == {FIRST: "accepted"}
    ui.session.history.undo()
    ui.settle()
    assert (ui.project.settings.categories, ui.project.statuses("001-L-01")) == ((), {})


def test_an_export_is_split_with_a_seed(ui, sample, tmp_path):
    accept(ui, ImportDialog(ui.window, ui.session, Found(sample / "circles.csv", "csv")))
    dialog = ExportDialog(ui.window, ui.session)
    dialog.format.setCurrentIndex(dialog.format.findData("coco"))
    dialog.destination.setText(str(tmp_path / "out"))
    dialog.is_split.setChecked(True)
    dialog.shares.setText("50/60")
    dialog.accept()
    assert "as in 70/15/15" in dialog.problem.text()
    dialog.shares.setText("50/50")
    dialog.seed.setValue(4)
    accept(ui, dialog)
    split = json.loads((tmp_path / "out/manifest.json").read_text())["split"]
    assert (split["seed"], split["images"]) == (4, {"train": 6, "val": 6})
