"""A seeded storm of random clicks, drags, wheel turns and keys over every workspace and dialog, on synthetic eyes.

    python benchmarks/storm.py [--steps 10000] [--seed 0] [--stalls wall|cpu|ignore]

It fails on an exception, a hang, a leaked thread or widget, memory that keeps growing, a project file that differs from
what the window shows, a strip or a distance on screen that differs from a fresh computation, or an event that keeps the
GUI thread for over 50 ms. Stalls are timed by the wall clock, which needs a quiet machine, or else by the thread's own
processor time.

Everything that it writes is in a temporary folder. It needs Linux or macOS. The seed fixes the dice but not the
workers' timing, so two runs drift apart.
"""

import argparse
import faulthandler
import gc
import os
import random
import re
import resource
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter, deque
from contextlib import chdir, closing
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QThread, QTimer, qInstallMessageHandler
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenuBar,
    QWidget,
)

from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import compare
from irisstudio.gui.model.layer_document import LayerDocument
from irisstudio.gui.model.session import Session
from irisstudio.gui.shell.help.manual import Manual
from irisstudio.gui.shell.help.shortcuts import submenu
from irisstudio.gui.shell.startup.launch import SWITCH_INTERVAL
from irisstudio.gui.shell.startup.preload import imports_ahead
from irisstudio.gui.shell.window import Window
from irisstudio.gui.shell.workspaces import WORKSPACES
from irisstudio.gui.views.picture import PictureView
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.dataset import eye_of
from irisstudio.workflows.projects.making import new_project
from irisstudio.workflows.sample import write_sample

LONGEST_STALL = 50  # ms
CLOCKS = {"wall": time.perf_counter, "cpu": time.thread_time, "ignore": lambda: 0}
CHECK_EVERY = 20  # steps between comparisons with a fresh computation
PATIENCE = 180  # s for one step; the first comparison may wait for the compiler
MOST_GROWTH = 150  # MB of peak memory in the second half, when the libraries are loaded and the caches are full
CHATTER = re.compile("This plugin does not support|occurs outside target window")
CONTROLS = QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit, QMenuBar
TYPED = "Return Return Esc Tab Space Up Down Left Right Backspace Del Home End A E 0 1 7 - & < { *".split()  # noqa: SIM905
BUTTONS = (Qt.MouseButton.LeftButton,) * 8 + (Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton)
DIRECT = Qt.FindChildOption.FindDirectChildrenOnly
PLAIN = Qt.KeyboardModifier.NoModifier
MODIFIERS = (PLAIN,) * 6 + (Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier)
# Neither these nor the typed keys hold a slash or "..", so no edit of a path field can lead out of the folder.
FOLDERS = "", "images", "masks", "masks", "empty", "empty"
FILES = "", "labels.csv", "circles.csv", "circles.csv", "work.iris", "copy.iris", "saved.npz"
NEW_FILES = "", "saved", "saved", "copy", "labels.csv"


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def commands_in(actions):
    for action in actions:
        if menu := submenu(action):
            yield from commands_in(menu.actions())
        elif action.text() and action.isEnabled():
            yield action


def fresh_eye(document, models):
    if document.pixels is None:
        return None
    eye = eye_of(document.pixels, document.segmentation, models, document.image.flags)
    return eye if isinstance(eye, Eye) else None


def arrays_of(eye):
    return eye.strip.pixels, eye.strip.mask, np.nan_to_num(eye.quality.values)


class Storm:
    """Events go in through the top-level windows, so Qt routes them as it does a user's: grabs, popups and all."""

    def __init__(self, seed, clock):
        self.clock = clock
        self.stalls = []
        self.checked = Counter()
        self.dice = random.Random(seed)
        self.faults, self.visited, self.last_steps = Counter(), Counter(), deque(maxlen=8)
        sys.excepthook = lambda kind, error, trace: self.caught(error)
        threading.excepthook = sys.unraisablehook = lambda caught: self.caught(caught.exc_value)
        QFileDialog.getExistingDirectory = lambda *_: self.dice.choice(FOLDERS)
        QFileDialog.getOpenFileName = lambda *_: (self.dice.choice(FILES), "")
        QFileDialog.getSaveFileName = lambda parent, title, start, kinds, *_: (
            self.dice.choice(NEW_FILES),
            self.dice.choice(kinds.split(";;")),
        )
        self.window = Window()
        QFileDialog.getOpenFileNames = lambda *_: (self.dice.choice(([], ["masks/001-L/001-L-01.png"])), "")
        QDesktopServices.openUrl = lambda url: True
        self.window.findChild(QAction, "quit").setEnabled(False)
        self.window.show()
        self.rescue = QTimer(interval=20, timeout=self.leave_inner_loop)
        self.rescue.start()

    def leave_inner_loop(self):
        """Some of Qt's own context menus and questions do not return until they are closed."""
        if QThread.currentThread().loopLevel() and self.front is not self.window:
            self.has_waited = True
            self.leave()

    def caught(self, error):
        if not isinstance(error, IrisError):  # the banner shows those, as it should
            self.fail("".join(traceback.format_exception(error)))

    def fail(self, fault):
        if fault not in self.faults:
            print(f"FAULT after {', '.join(self.last_steps)}\n{fault}", flush=True)
        self.faults[fault] += 1

    def timed(self, send, *arguments):
        """For whatever hands the window one event. A question that waits for its answer is no stall."""
        self.has_waited = False
        started = self.clock()
        send(*arguments)
        if (spent := 1000 * (self.clock() - started)) > LONGEST_STALL and self.last_steps and not self.has_waited:
            view = self.window.view
            self.stalls.append((spent, f"{self.last_steps[-1]} ({send.__name__}) in {view and view.title}"))

    def turn(self):
        self.timed(QApplication.processEvents)
        self.timed(QApplication.sendPostedEvents, None, QEvent.Type.DeferredDelete)

    def settle(self, seconds=PATIENCE * 2):
        end = time.monotonic() + seconds
        self.turn()
        while time.monotonic() < end and not self.window.idle:
            time.sleep(0.002)
            self.turn()

    @property
    def front(self):
        manual = next((each for each in self.window.findChildren(Manual, options=DIRECT) if each.isVisible()), None)
        return QApplication.activePopupWidget() or QApplication.activeModalWidget() or manual or self.window

    @property
    def handle(self):
        self.held = self.front  # PySide would let the handle die with a passing wrapper of its widget
        return self.held.windowHandle()

    # The moves

    def spot(self):
        """Mostly on a control or a view, because a window is largely margins."""
        front, dice = self.front, self.dice
        kinds = dice.choice((CONTROLS, QAbstractScrollArea, QWidget))
        widgets = [each for each in front.findChildren(QWidget) if isinstance(each, kinds) and each.isVisible()]
        target = dice.choice(widgets or [front])
        place = QPoint(*(int(dice.triangular(0, side)) for side in target.size().toTuple()))
        return front.mapFromGlobal(target.mapToGlobal(place))

    def click(self):
        how = self.dice.choice(BUTTONS), self.dice.choice(MODIFIERS), self.spot()
        if self.dice.random() < 0.1:
            self.timed(QTest.mouseDClick, self.handle, *how)
        else:
            self.timed(QTest.mousePress, self.handle, *how)
            self.timed(QTest.mouseRelease, self.handle, *how)

    def drag(self):
        """Now and then a key comes in the middle of it."""
        front, at, held = self.front, self.spot(), (self.dice.choice(BUTTONS), self.dice.choice(MODIFIERS))
        self.timed(QTest.mousePress, self.handle, *held, at)
        for _ in range(self.dice.randint(1, 3)):
            if self.front is not front:
                break
            at += QPoint(self.dice.randint(-40, 40), self.dice.randint(-40, 40))
            self.timed(QTest.mouseMove, self.handle, at)
            if self.dice.random() < 0.1:
                self.shortcut()
            self.timed(QApplication.processEvents)
        self.timed(QTest.mouseRelease, self.handle, *held, at)

    def wheel(self):
        front, at, angle = self.front, QPointF(self.spot()), QPoint(0, 120 * self.dice.randint(-4, 4))
        how = Qt.MouseButton.NoButton, self.dice.choice(MODIFIERS), Qt.ScrollPhase.NoScrollPhase, False
        self.timed(
            QApplication.sendEvent, front.windowHandle(), QWheelEvent(at, front.mapToGlobal(at), QPoint(), angle, *how)
        )

    def press(self, keys):
        self.last_steps[-1] += f" {keys.toString()}"
        for send in (QTest.keyPress, QTest.keyRelease):
            self.timed(send, self.handle, keys[0].key(), keys[0].keyboardModifiers())

    def key(self):
        self.press(QKeySequence(self.dice.choice(TYPED)))

    def commands(self):
        menus = self.window.menu_bar.menus
        chosen = [menus["tools"], menus["edit"]] if self.dice.random() < 0.75 else menus.values()
        return [action for menu in chosen for action in commands_in(menu.actions())]

    def shortcut(self):
        self.press(self.dice.choice([keys for action in self.commands() for keys in action.shortcuts()]))

    def command(self):
        """Straight from a menu, where a random walk would take too long to reach the deeper ones."""
        action = self.dice.choice(self.commands())
        self.last_steps[-1] += f" {action.text()}"
        self.timed(action.trigger)

    def next_tab(self):
        view = self.window.view
        if view.session.model.blind and self.dice.random() < 0.7:  # or most tabs would stay closed
            self.press(QKeySequence("Ctrl+B"))
        if self.dice.random() < 0.5:  # an unfiltered list and visible panels reach more
            view.images.search.clear()
            view.images.status.setCurrentIndex(0)
            view.reset_panels()
        self.press(QKeySequence(f"Ctrl+{(view.tabs.currentIndex() + 1) % len(WORKSPACES) + 1}"))

    def confirm(self):
        self.press(QKeySequence("Return"))

    def leave(self):
        self.front.close()

    def wait(self):
        self.settle(2)
        if self.dice.random() < 0.3:
            self.window.view.session.workers.jobs.cancel()

    def step(self):
        front = self.front
        if isinstance(front, QFileDialog):
            front.selectFile(str(Path.cwd() / self.dice.choice(NEW_FILES[1:])))
            front.accept() if self.dice.random() < 0.7 else front.reject()
            self.turn()
            return
        if front is not QApplication.activePopupWidget() and not front.isActiveWindow():
            front.activateWindow()
            self.turn()
        moves = {self.click: 25, self.drag: 18, self.wheel: 6, self.key: 12, self.wait: 2}
        if front is self.window:
            moves |= {self.shortcut: 25, self.command: 7, self.next_tab: 5}
        else:
            moves |= {self.confirm: 10, self.leave: 10}
        (move,) = self.dice.choices(list(moves), list(moves.values()))
        self.visited[self.window.view.title if front is self.window else front.windowTitle() or "A popup"] += 1
        self.last_steps.append(move.__name__)
        move()
        self.turn()

    # The verdict

    def check_screen(self):
        """Every eye and strip in view, and the distance in Match, against the same made afresh."""
        session = self.window.view.session
        workers = session.workers.loader, session.workers.editor, session.workers.matcher
        self.turn()
        while not all(worker.idle for worker in workers):
            time.sleep(0.002)
            self.turn()
        if self.window.view.session is not session:
            return
        for view in self.window.findChildren(PictureView):
            has_strip = view.document and not isinstance(view.document, LayerDocument)
            if view.isVisible() and has_strip and view.document.pixels is not None:
                self.check_eye(view.document)
        if self.window.view.workspace_id == "match" and not self.window.view.is_covered:
            self.check_distance(self.window.view.workspace.analysis)

    def check_eye(self, document):
        shown, fresh = document.eye, fresh_eye(document, document.model.models)
        self.checked["eyes"] += 1
        if (shown is None) != (fresh is None):
            self.fail("An image has a strip that it should not have, or lacks one.")
        elif fresh and not all(
            np.array_equal(*parts) for parts in zip(arrays_of(shown), arrays_of(fresh), strict=True)
        ):
            self.fail("The strip or the quality map on screen is not that of the outlines on screen.")

    def check_distance(self, analysis):
        eyes = [fresh_eye(document, analysis.models) for document in analysis.documents]
        if analysis.study is None or len(eyes) != 2 or not all(eyes):
            return
        matcher = MATCHERS.create(analysis.matcher_name, analysis.settings[analysis.matcher_name], analysis.models)
        shown, fresh = analysis.study.comparison.distance, compare(matcher, *eyes).distance
        self.checked["distances"] += 1
        if (shown is None) != (fresh is None) or abs((shown or 0) - (fresh or 0)) > 1e-6:
            self.fail(f"Match shows the {matcher.name} distance {shown}, and a fresh comparison gives {fresh}.")

    def check_stalls(self):
        for spent, step in sorted(self.stalls, reverse=True)[:15]:
            print(f"{spent:6.0f} ms  {step}")
        if self.stalls:
            self.fail(f"{len(self.stalls)} events kept the GUI thread for over {LONGEST_STALL} ms.")

    def check_project(self):
        session = self.window.view.session
        with closing(Project(session.model.path)) as stored:
            shown = [session.documents.open(name).own for name in session.model.images]
            written = [stored.entry(name, session.model.layer) for name in session.model.images]
            comparisons = {
                "entries": (
                    [each and (each.revision, each.segmentation) for each in both] for both in (shown, written)
                ),
                "statuses": (session.model.statuses, stored.statuses(session.model.layer)),
                "images": (list(session.model.images.values()), stored.images()),
                "layers": (session.model.layer, stored.own_layer),
                "patches": (
                    {(name, patch) for name, patches in both.items() for patch in patches}
                    for both in (session.model.patches, stored.patches())
                ),
            }
            for what, (in_window, in_file) in comparisons.items():
                if in_window != in_file:
                    self.fail(f"The window and the project file have different {what}.")
        if session.saver.problem:
            self.fail(f"An edit was not saved: {session.saver.problem}")

    def calm(self):
        while self.front is not self.window:
            self.leave()
        self.window.view.session.workers.jobs.cancel()
        self.settle()
        self.check_project()

    def leftovers(self):
        self.settle()
        for _ in range(3):
            self.turn()
            gc.collect()
        found = Counter(type(each).__name__ for each in QApplication.allWidgets())
        found["Session"] = sum(isinstance(each, Session) for each in gc.get_objects())
        found["thread"] = sum(not each.daemon for each in threading.enumerate())
        return found

    def run(self, steps):
        halfway = 0
        for number in range(1, steps + 1):
            faulthandler.dump_traceback_later(PATIENCE, exit=True)
            self.step()
            if number % CHECK_EVERY == 0:
                self.check_screen()
            if number % 500 == 0 or number == steps:
                self.calm()
                print(f"{number:6,} steps, {peak_megabytes():.0f} MB at most, {len(self.faults)} faults", flush=True)
            if number == steps // 2:
                halfway = peak_megabytes()
        if steps >= 5000 and (growth := peak_megabytes() - halfway) > MOST_GROWTH:
            self.fail(f"Memory grew by {growth:.0f} MB in the second half.")


def blow(steps, seed, clock):
    write_sample(".", eyes=4, samples=3, size=(320, 240))
    Path("empty").mkdir()
    for load in imports_ahead():  # as the program does behind its first window
        load()
    sys.setswitchinterval(SWITCH_INTERVAL)  # as the program does, or each call into Qt waits long for a worker
    storm = Storm(seed, clock)
    storm.window.build_ahead()
    storm.window.show_project(new_project(Path("work.iris"), Path("images")))
    for title in WORKSPACES:  # what Qt and pyqtgraph make once and keep is no leak
        storm.window.view.open_workspace(title)
    storm.window.close_project()
    before = storm.leftovers()
    storm.window.show_project(Project("work.iris"))
    storm.settle()
    gc.freeze()  # as the program does once it has imported everything
    storm.window.collector.may_freeze = True
    storm.run(steps)
    storm.window.collector.may_freeze = False
    gc.unfreeze()  # so that the search for leftovers sees every object
    storm.check_stalls()
    storm.window.close()
    if leaked := storm.leftovers() - before - Counter(QTipLabel=1):
        storm.fail(f"Left behind: {dict(leaked)}")
    print("Steps in", ", ".join(f"{where} {count}" for where, count in storm.visited.most_common()))
    print(f"Checked against a fresh computation: {dict(storm.checked)}")
    return len(storm.faults)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--stalls", choices=CLOCKS, default="wall")
    options = parser.parse_args()
    faulthandler.enable()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.environ["HOME"] = folder
        for kind in ("CACHE", "CONFIG", "DATA", "STATE"):
            os.environ[f"XDG_{kind}_HOME"] = f"{folder}/.{kind.lower()}"
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        QApplication([])
        qInstallMessageHandler(lambda kind, context, text: CHATTER.search(text) or print(text, file=sys.stderr))
        faults = blow(options.steps, options.seed, CLOCKS[options.stalls])
    print(f"{faults} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
