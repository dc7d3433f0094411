"""The window's speed and memory, on synthetic 640 x 480 eyes.

    xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/window.py [--images 20000] [--viewed 2000] [PART ...]

The parts are first-run, start, work, every-tab and large; with none named, all run. It fails if a target is missed.

Each figure comes from a new `irisstudio` process with a home folder of its own, driven by real key and mouse events.
Times are wall-clock, so run it on a quiet machine; on a busy one, --cpu-time counts the GUI thread's own time instead,
and every thread's for the start and the drag. It needs Linux or macOS.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path

IMAGES_AN_EYE = 10
FRAME = 1 / 60
IS_CPU_TIME = bool(os.environ.get("CPU_TIME"))
clock = time.thread_time if IS_CPU_TIME else time.perf_counter
whole_clock = time.process_time if IS_CPU_TIME else time.perf_counter


TAB_JOBS = {
    "Annotate": ["Space"] * 8 + ["C", "Ctrl+R"],
    "Texture": ["Ctrl+2", "Shift+S", "Return", "T"],
    "Match": ["Ctrl+3", "M", "I"],
    "Evaluate": ["Ctrl+4", "F5", "F6"],
    "Contact sheet": ["Ctrl+5", "Space"],
    "Compare": ["Ctrl+6", "N"],
}
LARGE_JOBS = {
    "Annotate": ["Space", "Space", "Z", "D", "A", "A", "C", "Ctrl+R"],
    "Texture": ["Ctrl+2", "D", "Shift+S"],
    "Match": ["Ctrl+3", "D", "A"],
    "Search all": ["Shift+F", "N"],
    "Evaluate": ["Ctrl+4", "F5", "F6"],
    "Contact sheet": ["Ctrl+5"],
    "Compare": ["Ctrl+6", "N"],
}


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


class Driver:
    """Runs inside the window's process, in place of its event loop."""

    def __init__(self, application, started):
        from irisstudio.gui.shell.window import Window

        self.application, self.started = application, started
        self.window = next(each for each in application.topLevelWidgets() if isinstance(each, Window))
        self.longest_stall = 0.0
        self.until(self.window.windowHandle().isExposed)
        self.window.activateWindow()

    @property
    def session(self):
        return self.window.view.session

    def turn(self, action=lambda: None):
        """One turn of the event loop, which paints whatever changed."""
        before = clock()
        action()
        self.application.processEvents()
        self.longest_stall = max(self.longest_stall, clock() - before)

    def until(self, condition):
        self.turn()
        while not condition():
            time.sleep(0.005 if IS_CPU_TIME else 0.0005)
            self.turn()
        self.turn()

    def wait(self, seconds):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def key(self, sequence):
        from PySide6.QtGui import QKeySequence
        from PySide6.QtTest import QTest

        self.turn(lambda: QTest.keySequence(self.application.focusWidget() or self.window, QKeySequence(sequence)))

    def mouse(self, view, kind, x, y):
        from PySide6.QtCore import QEvent, Qt
        from PySide6.QtGui import QMouseEvent

        at, left, none = view.screen_point(x, y), Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
        buttons = none if kind == "MouseMove" else left, none if kind == "MouseButtonRelease" else left
        event = QMouseEvent(QEvent.Type[kind], at, view.mapToGlobal(at), *buttons, Qt.KeyboardModifier.NoModifier)
        self.application.sendEvent(view, event)

    def until_shown(self):
        """The image, its proposal and its strip are on screen."""
        self.until(lambda: self.window.view and self.session.current.eye)

    def settle(self):
        self.until(lambda: self.window.idle)

    def start(self):
        return {"seconds": whole_clock() if IS_CPU_TIME else time.time() - self.started}

    def open(self):
        self.until_shown()
        return self.start()

    def first_run(self):
        """The longest that the window is deaf while every tab is opened for the first time."""
        self.until_shown()
        stalls = {}
        for name, key in {"waiting": "", "Texture": 2, "Match": 3, "Evaluate": 4, "sheet": 5, "Compare": 6}.items():
            self.longest_stall = 0.0
            self.key(f"Ctrl+{key}") if key else self.wait(3)
            self.settle()
            stalls[name] = 1000 * self.longest_stall
        return stalls

    def work(self):
        self.until_shown()
        self.wait(3)
        figures = {"next": self.time_key("D"), "accept": self.time_key("Space")}
        self.window.view.images.status.setCurrentText("To do")
        figures |= {"filtered": self.time_key("Space"), "drag": self.time_drag()}
        for _ in range(int(os.environ["VIEWED"])):
            self.key("D")
            self.until_shown()
        return figures | {"megabytes": peak_megabytes()}

    def press(self, *keys):
        for key in keys:
            self.key(key)
            self.wait(0.3)
            self.settle()

    def every_tab(self):
        """Each tab does its job, and the peak memory is noted after each."""
        self.until_shown()
        self.wait(3)
        peaks = {}
        for name, keys in TAB_JOBS.items():
            self.press(*keys)
            peaks[name] = peak_megabytes()
        model = self.session.model
        assert model.settings.models and len(model.layers.kinds()) > 1 and not self.window.banner.isVisible()
        return peaks

    def large(self):
        self.until_shown()
        peaks = {"first image": peak_megabytes()}
        for name, keys in LARGE_JOBS.items():
            self.press(*keys)
            peaks[name] = peak_megabytes()
        return peaks

    def time_key(self, key):
        times = []
        for _ in range(40):
            self.settle()
            name, before = self.session.current.name, clock()
            self.key(key)
            self.until_shown()
            times.append(1000 * (clock() - before))
            assert self.session.current.name != name
        return times

    def time_drag(self):
        """From a move of the mouse until the circle, the strip and the heatmap are painted for it."""
        view, strip = self.window.view.workspace.eye_view, self.window.view.workspace.strip_view
        document, times = self.session.current, []
        if strip.heatmap.image is None:
            self.key("Q")
        self.settle()
        assert strip.heatmap.image is not None
        pupil = document.segmentation.pupil
        self.mouse(view, "MouseButtonPress", pupil.x, pupil.y)
        for step in range(120):
            before = whole_clock()
            self.mouse(view, "MouseMove", pupil.x + 10 + step % 7, pupil.y + step % 5)
            self.until(lambda: document.eye.segmentation == document.segmentation)
            times.append(1000 * (whole_clock() - before))
            assert document.is_dragging
            self.wait(FRAME - times[-1] / 1000)
        self.mouse(view, "MouseButtonRelease", pupil.x, pupil.y)
        return times


def child(scenario, started, *arguments):
    from irisstudio.cli import main

    class Hook:
        """Takes over the event loop once the program has imported Qt itself, so that its start is its own."""

        def find_spec(self, name, *_):
            if name == "irisstudio.gui.shell.window":
                application = sys.modules["PySide6.QtWidgets"].QApplication.instance()
                application.exec = lambda: drive(application)

    def drive(application):
        driver = Driver(application, float(started))
        print(json.dumps(getattr(driver, scenario)()), flush=True)
        driver.window.close()

    sys.meta_path.insert(0, Hook())
    sys.exit(main(arguments))


def make_images(folder, count):
    """Hard links to a few drawn eyes."""
    from irisstudio.workflows.sample import write_sample

    write_sample(folder / "drawn", eyes=2, samples=IMAGES_AN_EYE)
    drawn = sorted((folder / "drawn/images").rglob("*.png"))
    for index in range(count):
        eye = f"{index // IMAGES_AN_EYE + 1:04}-L"
        (folder / "images" / eye).mkdir(parents=True, exist_ok=True)
        os.link(drawn[index % len(drawn)], folder / "images" / eye / f"{eye}-{index % IMAGES_AN_EYE + 1:02}.png")
    return folder / "images"


def make_large_images(folder):
    """In a process of its own, since a child would start with this one's peak memory as its own."""
    script = """
import os
import cv2
import numpy as np
from PIL import ExifTags, Image
from irisstudio.core.synthetic.eye import Capture, render
for k in range(5):
    eye = 1 + k // 3
    small = render(eye, Capture(seed=k, colour=True, radius=70)).image
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6 if k % 2 else 1  # every other is stored on its side, as phones do
    stored = np.rot90(cv2.resize(small, (9248, 6944)), k % 2)
    os.makedirs(f"00{eye}/L", exist_ok=True)
    Image.fromarray(stored).save(f"00{eye}/L/{k}.jpg", exif=exif, quality=95)
"""
    folder.mkdir(parents=True)
    subprocess.run([sys.executable, "-c", script], cwd=folder, check=True)


class Bench:
    def __init__(self, folder, options):
        self.folder = folder
        self.options = options
        self.missed = 0
        self.environment = os.environ | {"HOME": str(folder), "VIEWED": str(options.viewed)}
        self.environment["XDG_CONFIG_HOME"] = str(folder / "config")
        self.environment["CPU_TIME"] = "1" if options.cpu_time else ""

    def run(self, scenario, *arguments, **variables):
        command = [sys.executable, __file__, "child", scenario, str(time.time()), *map(str, arguments)]
        done = subprocess.run(command, env=self.environment | variables, check=True, stdout=subprocess.PIPE)
        return json.loads(done.stdout)

    def report(self, what, values, unit, target):
        median = statistics.median(values)
        figure = f"{median:.3g} {unit}" if median < 1000 else f"{median:.0f} {unit}"
        if len(values) >= 20:
            figure += f", 95% within {statistics.quantiles(values, n=20)[-1]:.3g}"
        self.missed += median > target
        print(f"{what:56} {figure:28} target {target} {unit}{'  MISSED' if median > target else ''}", flush=True)

    def warm_up(self):
        script = "from irisstudio.workflows.runtime.warmup import ensure_compiled; ensure_compiled()"
        subprocess.run([sys.executable, "-c", script], env=self.environment, check=True)

    @cached_property
    def images(self):
        return make_images(self.folder / "many", self.options.images)

    def first_run(self):
        empty = {"NUMBA_CACHE_DIR": str(self.folder / "numba"), "XDG_CACHE_HOME": str(self.folder / "cache")}
        for tab, stall in self.run("first_run", make_images(self.folder / "few", 20), **empty).items():
            self.report(f"Longest stall on the first run: {tab}", [stall], "ms", 100)

    def start(self):
        repeats = range(self.options.repeats)
        self.report("First window", [self.run("start")["seconds"] for _ in repeats], "s", 1.0)
        projects = [self.folder / f"{number}.iris" for number in repeats]
        for how in ("new project", "opened again"):
            times = [self.run("open", self.images, "--project", each)["seconds"] for each in projects]
            self.report(f"{self.options.images:,} images usable, {how}", times, "s", 1.3)

    def work(self):
        work = self.run("work", self.images, "--project", self.folder / "work.iris")
        self.report("Next image", work["next"], "ms", 20)
        self.report("Accept and next", work["accept"], "ms", 20)
        self.report("Accept and next, list filtered to To do", work["filtered"], "ms", 20)
        self.report("Drag frame, with strip and heatmap", work["drag"], "ms", 16)
        self.report(f"Peak memory after {self.options.viewed:,} images", [work["megabytes"]], "MB", 400)

    def every_tab(self):
        images = make_images(self.folder / "some", self.options.tab_images)
        for tab, peak in self.run("every_tab", images, "--project", self.folder / "tabs.iris").items():
            self.report(f"Peak memory with every tab in use, up to {tab}", [peak], "MB", 500)

    def large(self):
        make_large_images(self.folder / "large")
        for step, peak in self.run("large", self.folder / "large").items():
            self.report(f"Peak memory at 64 megapixels in colour, up to {step}", [peak], "MB", 1000)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["first-run", "start", "work", "every-tab", "large"])
    parser.add_argument("--images", type=int, default=20_000)
    parser.add_argument("--viewed", type=int, default=2_000)
    parser.add_argument("--tab-images", type=int, default=200, help="images for the part every-tab")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--cpu-time", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        bench = Bench(Path(name), options)
        bench.warm_up()
        for part in options.parts:
            getattr(bench, part.replace("-", "_"))()
    sys.exit(bench.missed > 0)


if __name__ == "__main__":
    child(*sys.argv[2:]) if sys.argv[1:2] == ["child"] else main()
