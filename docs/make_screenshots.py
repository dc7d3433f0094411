"""Make the manual's pictures from the real window, on the demo's synthetic eyes.

python docs/make_screenshots.py [FOLDER]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLabel

from irisstudio.gui.model.systems import SystemChoice
from irisstudio.gui.shell.messages.banners import exceptions_shown
from irisstudio.gui.shell.window import Window
from irisstudio.workflows import demo

SIZE = 1366, 768
ANIMATION_SIZE = 560, 320  # the upper part of the view, not scaled, so that the outlines stay sharp
POINTER = np.array([(0, 0), (0, 22), (5, 17), (9, 26), (13, 24), (9, 16), (16, 16)])
POINTER_STEPS = 8
LENS_ROW, CLEAR_ROW = 48, 14  # on the strip
LABELLED_COLUMNS = 270, 330, 440, 495


class Stage:
    """A window on the demo. Each scene sets up one workspace, and builds on the scenes before it."""

    def __init__(self, window: Window) -> None:
        self.window = window
        window.show_project(demo.demo_project())
        window.resize(*SIZE)
        window.show()
        window.activateWindow()
        self.view = window.view
        self.session = window.view.session
        self.settle()

    def settle(self, calm: float = 0.1) -> None:
        """Wait until the workers have been idle for `calm` seconds."""
        busy = time.monotonic()
        while time.monotonic() < busy + calm:
            QApplication.processEvents()
            time.sleep(0.01)
            if not self.window.idle:
                busy = time.monotonic()

    def keys(self, *sequences: str) -> None:
        for sequence in sequences:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(sequence))
            self.settle()

    def select(self, name: str) -> None:
        self.session.navigation.select(name)
        self.settle()

    def click(self, view, point: QPoint) -> None:
        QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=point)
        self.settle()

    def save(self, path: Path) -> None:
        self.view.tour.hide()
        self.settle(calm=0.6)
        assert self.window.banner.isHidden(), self.window.banner.text.text()
        self.window.status.clearMessage()
        picture = picture_of(self.window)
        assert picture.size == SIZE, f"{path.stem} stretched the window to {picture.size}"
        with_palette(picture).save(path, optimize=True)

    def save_click(self, path: Path) -> None:
        """An animation: the pointer goes to the true edge of the eyelid, and a click puts the outline there."""
        self.view.tour.hide()
        self.keys("Space")
        self.select(demo.NEEDS_A_CLICK)
        view = self.view.workspace.eye_view
        truth = self.session.model.layers.entry(demo.NEEDS_A_CLICK, demo.TRUTH).segmentation
        x = truth.limbus.x + 0.2 * truth.limbus.radius
        target = view.screen_point(x, truth.upper.height(np.array([x]), "upper")[0]).toPoint()
        left = (view.width() - ANIMATION_SIZE[0]) // 2
        box = left, 0, left + ANIMATION_SIZE[0], ANIMATION_SIZE[1]
        before = picture_of(view).crop(box)
        self.click(view, target)
        after = picture_of(view).crop(box)
        save_pointing(path, before, after, np.array([target.x() - left, target.y()]))

    def annotate(self) -> None:
        self.select(demo.NEEDS_A_CLICK)

    def contact_sheet(self) -> None:
        self.keys("Space", "Ctrl+5")

    def compare(self) -> None:
        self.keys("Ctrl+6")
        for chooser, layer in zip(self.view.workspace.panel.layers, (demo.TRUTH, demo.SIMULATED), strict=True):
            chooser.setCurrentText(layer)
        chooser.activated.emit(chooser.currentIndex())

    def match(self) -> None:
        self.session.requests.open_pair(*demo.FAILING_PAIR)

    def evaluate(self) -> None:
        evaluate = self.view.open_workspace("evaluate")
        evaluate.systems.set_choices([SystemChoice("cascade"), SystemChoice("daugman")])
        self.keys("F5")
        evaluate.pages.bring_up("failures")

    def texture(self) -> None:
        self.keys("Ctrl+2")
        strip = self.view.workspace.strip_view
        for name in demo.WEARING_A_LENS[2::-1]:
            self.select(name)
            for key, row in (("5", LENS_ROW), ("1", CLEAR_ROW)):
                self.keys(key)
                for column in LABELLED_COLUMNS:
                    self.click(strip, strip.screen_point(column, row).toPoint())
        self.keys("Y")
        answer = self.window.findChild(QDialog).findChild(QLabel).text()
        if not answer.startswith("Yes"):
            print(f"texture.md says that labelling helps in the demo, but the answer is now: {answer}")


def picture_of(widget) -> Image.Image:
    return Image.fromqpixmap(widget.grab()).convert("RGB")


def with_palette(picture: Image.Image) -> Image.Image:
    """256 colours make the file a third of the size."""
    return picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)


def save_pointing(path: Path, before: Image.Image, after: Image.Image, target: np.ndarray) -> None:
    def frame(picture: Image.Image, at: np.ndarray, ring: int = 0) -> Image.Image:
        shown = picture.copy()
        pen = ImageDraw.Draw(shown)
        if ring:
            pen.ellipse([*(at - ring), *(at + ring)], outline="white", width=2)
        pen.polygon([tuple(corner) for corner in POINTER + at], fill="white", outline="black")
        return shown

    away = target + np.array([110, 90])
    way = np.linspace(away, target, POINTER_STEPS)
    timed = [(frame(before, away), 900), *((frame(before, at), 50) for at in way[1:]), (frame(before, target), 350)]
    timed += [(frame(before, target, 8), 90), (frame(after, target, 16), 120)]
    timed += [*((frame(after, at), 50) for at in way[:0:-1]), (frame(after, away), 2000)]
    # One palette for all frames, so that the file holds only what changes between them.
    palette = with_palette(Image.fromarray(np.vstack([frame(before, away), after])))
    frames = [picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture, _ in timed]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=[ms for _, ms in timed], loop=0)


def main(destination: Path) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["IRISSTUDIO_CACHE_GB"] = "0"
    application = QApplication([])
    destination.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        os.environ.update(HOME=folder, USERPROFILE=folder, XDG_CONFIG_HOME=folder)
        window = Window()
        with exceptions_shown(window.banner):
            stage = Stage(window)
            stage.save_click(destination / "click.gif")
            for scene in (
                stage.annotate,
                stage.contact_sheet,
                stage.compare,
                stage.match,
                stage.evaluate,
                stage.texture,
            ):
                scene()
                stage.save(destination / f"{scene.__name__.replace('_', '-')}.png")
        window.close()
    application.quit()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "images")
