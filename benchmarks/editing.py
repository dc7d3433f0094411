"""Times a click, a drag frame and the step to the next image in the Annotate workspace.

    xvfb-run -a python benchmarks/editing.py FOLDER_OF_IMAGES

A frame runs from a mouse event until the eye, the strip and its heatmap are painted for that position. The large
images are the folder's first ones, enlarged to 4000 x 3000. It fails if a click takes more than 30 ms of
processor time to show its outline.
"""

import math
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QSettings, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication
from targets import Targets

from irisstudio.formats.images import read_image
from irisstudio.formats.listings.listing import list_images
from irisstudio.gui.shell.window import Window
from irisstudio.workflows.projects.making import new_project

Times = list[float]
CLOCKS = time.perf_counter, time.thread_time, time.process_time
FRAMES = 60
CLICKS = 20
PATIENCE = 120  # s; the first comparison may wait for the compiler
CLICK_TARGET_MS = 30
LEFT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


def wait(until: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not until():
        if time.monotonic() > deadline:
            raise TimeoutError("The window never showed what the benchmark waits for.")
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()


def timed(step: Callable[[], object], until: Callable[[], object]) -> Times:
    """Milliseconds on the clock, and of processor time on the window's thread and on all, reading ahead included."""
    start = [clock() for clock in CLOCKS]
    step()
    wait(until)
    return [1000 * (clock() - then) for clock, then in zip(CLOCKS, start, strict=True)]


def report(title: str, times: list[Times]) -> None:
    clock, window, every = np.array(times).T
    figures = np.median(clock), np.percentile(clock, 95), np.median(window), np.median(every)
    print(f"{title:56}", *(f"{each:11.1f}" for each in figures), flush=True)


class Bench:
    def __init__(self, window: Window) -> None:
        self.window = window
        self.session, self.workspace = window.view.session, window.view.workspace

    def rest(self) -> None:
        wait(lambda: self.window.idle)
        wait(lambda: self.window.idle and not self.workspace.panels.distances.pause.isActive())

    def _is_shown(self) -> bool:
        document = self.session.current
        return not document.is_loading and (document.eye is None or document.eye.segmentation is document.segmentation)

    def _mouse(self, kind: QEvent.Type, x: float, y: float, modifier: Qt.KeyboardModifier = PLAIN) -> None:
        view = self.workspace.eye_view
        at = view.screen_point(x, y)
        button = NONE if kind == QEvent.Type.MouseMove else LEFT
        event = QMouseEvent(kind, at, view.mapToGlobal(at), button, LEFT, modifier)
        QApplication.sendEvent(view, event)

    def drag(self, tool: str) -> list[Times]:
        self.workspace.tools.pick(tool)
        self.rest()
        limbus = self.session.current.segmentation.limbus
        x, y, reach = limbus.x + 0.7 * limbus.radius, limbus.y, 0.06 * limbus.radius
        self._mouse(QEvent.Type.MouseButtonPress, x, y)
        times = []
        for k in range(FRAMES):
            to = x + reach * math.cos(k / 4), y + reach * math.sin(k / 4)
            times.append(timed(lambda to=to: self._mouse(QEvent.Type.MouseMove, *to), self._is_shown))
        self._mouse(QEvent.Type.MouseButtonRelease, *to)
        self.session.history.undo()
        return times

    def click(self) -> list[Times]:
        """From the release of a click just outside the limbus until the new outline is painted."""
        self.workspace.tools.pick("correct")
        document = self.session.current
        limbus = document.segmentation.limbus
        times = []
        for angle in np.linspace(-0.3, 0.3, CLICKS):
            self.rest()
            x, y = limbus.resized(1.08 * limbus.radius).points(np.array([angle]))[0]
            self._mouse(QEvent.Type.MouseButtonPress, x, y, SHIFT)  # or a click on an eyelid would only select it
            release = partial(self._mouse, QEvent.Type.MouseButtonRelease, x, y)
            times.append(timed(release, lambda: document.segmentation.clicks))
            self.session.history.undo()
        return times

    def accept(self, count: int) -> list[Times]:
        times = []
        for _ in range(count):
            self.rest()
            times.append(timed(self.workspace.action("accept").trigger, self._is_shown))
        return times


def measure(title: str, folder: Path, project: Path) -> float:
    """Prints the times, and gives a click's processor time."""
    window = Window()
    window.show_project(new_project(project, folder))
    window.show()
    bench = Bench(window)
    distance = bench.workspace.panels.sections["distances"].header
    distance.setChecked(False)
    bench.rest()
    clicks = bench.click()
    report(f"{title}: click", clicks)
    report(f"{title}: drag the limbus", bench.drag("correct"))
    report(f"{title}: brush", bench.drag("brush"))
    distance.setChecked(True)
    report(f"{title}: drag the limbus, with the distance", bench.drag("correct"))
    report(f"{title}: accept and show the next", bench.accept(min(20, len(bench.session.model.images) - 1)))
    window.close()
    return float(np.median(clicks, 0)[-1])


def main(folder: Path) -> None:
    application = QApplication([])
    QTimer(application).start(100)  # so that a wait for a worker that sends no event still ends
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, name)
        print(f"{'milliseconds':56}", *(f"{each:>11}" for each in ("median", "95%", "window CPU", "all CPU")))
        click_ms = measure("As they are", folder, scratch / "own.iris")
        for kind in ("grey", "colour"):
            (eye := scratch / kind / "001" / "L").mkdir(parents=True)
            for k, image in enumerate(list_images(folder).images[:4]):
                large = cv2.resize(read_image(folder / image.path), (4000, 3000), interpolation=cv2.INTER_CUBIC)
                if kind == "colour" and large.ndim == 2:
                    large = cv2.applyColorMap(large, cv2.COLORMAP_PINK)
                cv2.imwrite(str(eye / f"{k}.jpg"), large)
            measure(f"4000 x 3000 {kind}", scratch / kind, scratch / f"{kind}.iris")
    targets = Targets()
    targets.at_most("Processor milliseconds from a click to its outline", click_ms, CLICK_TARGET_MS)
    targets.finish()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
