"""Make the manual's screenshots from the real window, on synthetic eyes.

python docs/make_screenshots.py [FOLDER]
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from irisstudio import make_segmenter
from irisstudio.core.segmentation import Segmentation
from irisstudio.core.synthetic.eye import Capture, render
from irisstudio.formats.images import encode_png
from irisstudio.formats.outputs import write_bytes
from irisstudio.gui.model.systems import SystemChoice
from irisstudio.gui.shell.status import show_exceptions
from irisstudio.gui.shell.window import Window
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.project.store import Project
from irisstudio.workflows.projects.layers import propose_all
from irisstudio.workflows.projects.making import new_project

SIZE = 1366, 768
EYES, SAMPLES, EASY_EYES = 30, 5, 8
SHOWN = "002-L/002-L-02.png"
PATCHES = (22, 270), (36, 335), (20, 440)  # row and column on its strip
FAILING_PAIR = "003-L/003-L-01.png", "003-L/003-L-03.png"


def capture(eye: int, sample: int) -> Capture:
    """The later eyes get some hard captures, so that the error curves have something to show."""
    seed = eye * SAMPLES + sample
    if eye >= EASY_EYES and sample >= 3:
        wild = Capture.wild(seed)
        return replace(wild, colour=False, openness=max(0.45, 0.65 * wild.openness), lashes=1, blur=1.5 * wild.blur)
    return Capture.typical(seed)


def draw_project(folder: Path) -> Project:
    """Synthetic eyes, with their exact boundaries as the layer `truth` and the proposals as `network`."""
    truths: dict[str, Segmentation] = {}
    for eye in range(EYES):
        label = f"{eye // 2 + 1:03}-{'LR'[eye % 2]}"
        for sample in range(SAMPLES):
            name, made = f"{label}/{label}-{sample + 1:02}.png", render(eye, capture(eye, sample))
            write_bytes(folder / "images" / name, encode_png(made.image))
            truths[name] = made.truth
    project = new_project(folder / "synthetic.iris", folder / "images")
    changes = (EntryChange(name, "truth", None, Entry("accepted", truth), "import") for name, truth in truths.items())
    project.apply(Edit("Import", tuple(changes)))
    propose_all(project, make_segmenter())
    return project


class Stage:
    """A window on the project. Each scene sets up one workspace, and builds on the scenes before it."""

    def __init__(self, project: Project) -> None:
        self.window = Window()
        show_exceptions(self.window.banner)
        self.window.show_project(project)
        self.window.resize(*SIZE)
        self.window.show()
        self.window.activateWindow()
        self.view, self.session = self.window.view, self.window.view.session
        self.settle()

    def settle(self, calm: float = 0.1) -> None:
        """Wait until the workers have been idle for `calm` seconds."""
        busy = time.monotonic()
        while time.monotonic() < busy + calm:
            QApplication.processEvents()
            time.sleep(0.01)
            if not self.session.idle:
                busy = time.monotonic()

    def keys(self, *sequences: str) -> None:
        for sequence in sequences:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(sequence))
            self.settle()

    def select(self, name: str) -> None:
        self.session.navigation.select(name)
        self.settle()

    def save(self, path: Path) -> None:
        self.settle(calm=0.6)
        assert self.window.banner.isHidden(), self.window.banner.text.text()
        self.window.statusBar().clearMessage()
        picture = Image.fromqpixmap(self.window.grab()).convert("RGB")
        assert picture.size == SIZE, f"{path.stem} stretched the window to {picture.size}"
        with_palette(picture).save(path, optimize=True)

    def annotate(self) -> None:
        self.keys(*["Space"] * self.session.navigation.order.index(SHOWN))

    def contact_sheet(self) -> None:
        self.keys("Ctrl+5", "Space", "N", "N")

    def compare(self) -> None:
        self.keys("Ctrl+6")
        for chooser, layer in zip(self.view.workspace.panel.layers, ("truth", "network"), strict=True):
            chooser.setCurrentText(layer)
        chooser.activated.emit(chooser.currentIndex())
        self.settle()

    def texture(self) -> None:
        self.select(SHOWN)
        self.keys("Ctrl+2", "Shift+S", "Return")
        texture = self.view.workspace
        texture.gallery.tabs.setCurrentIndex(0)
        for row, column in PATCHES:
            point = texture.strip_view.screen_point(column, row).toPoint()
            QTest.mouseClick(texture.strip_view.viewport(), Qt.MouseButton.LeftButton, pos=point)
            self.keys("Esc")
        self.keys("T")

    def match(self) -> None:
        document = self.session.documents.open(FAILING_PAIR[1])
        self.settle()
        found = document.segmentation
        document.commit(replace(found, pupil=found.pupil.moved(18, -6)), "Move the pupil")
        self.session.requests.open_pair(*FAILING_PAIR)

    def evaluate(self) -> None:
        self.session.history.undo()
        choices = [SystemChoice(name) for name in ("cascade", "daugman", "cremer")]
        self.view.open_workspace("evaluate").systems.set_choices(choices)
        self.keys("F5")


def with_palette(picture: Image.Image) -> Image.Image:
    """256 colours make the file a third of the size."""
    return picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)


def main(destination: Path) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["IRISSTUDIO_CACHE_GB"] = "0"
    application = QApplication([])
    destination.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        os.environ["XDG_CONFIG_HOME"] = folder
        stage = Stage(draw_project(Path(folder)))
        for scene in (stage.annotate, stage.contact_sheet, stage.compare, stage.texture, stage.match, stage.evaluate):
            scene()
            stage.save(destination / f"{scene.__name__.replace('_', '-')}.png")
        stage.window.close()
    application.quit()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "images")
