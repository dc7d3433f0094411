import os
import shutil
import threading

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["IRISSTUDIO_DEBUG"] = "1"

from irisstudio.cli import main
from irisstudio.core.eye import Eye
from irisstudio.core.synthetic.eye import Capture, render
from irisstudio.workflows.projects.making import new_project
from irisstudio.workflows.sample import write_sample

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    return home


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """Four synthetic eyes, three images each: images/, masks/, labels.csv and circles.csv. Do not write to it."""
    return write_sample(tmp_path_factory.mktemp("sample"), eyes=4, samples=3, size=(480, 360)).parent


@pytest.fixture(scope="session")
def manual_eyes(tmp_path_factory):
    """The folder that the examples of the manual and the docstrings read. Do not write to it."""
    folder = tmp_path_factory.mktemp("docs") / "eyes"
    assert main(["sample", str(folder)]) == 0
    return folder


@pytest.fixture
def own_sample(sample, tmp_path):
    return shutil.copytree(sample, tmp_path / "sample")


@pytest.fixture
def project(sample, tmp_path):
    made = new_project(tmp_path / "work.iris", sample / "images")
    yield made
    made.close()


@pytest.fixture(scope="session")
def eyes():
    """With exact ground truth: an eye, the same eye turned 7 degrees and dilated, and another eye."""
    captures = (1, Capture(seed=1)), (1, Capture(seed=2, rotation=7, dilation=0.45)), (2, Capture(seed=3))
    return [Eye(made.image, made.truth) for made in (render(*each) for each in captures)]


@pytest.fixture
def run(capsys):
    """Run the command line; gives its status, standard output and standard error."""

    def command(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return command


@pytest.fixture
def in_processes(monkeypatch):
    """Any job of several workers uses other processes, however short. Gives the names of the functions run there."""
    from irisstudio.workflows.runtime import jobs, pool, process

    def start_and_wait(thread):
        threading.Thread.start(thread)
        thread.join()

    def run(self, function, *arguments, run=process.Process.run):
        result = run(self, function, *arguments)
        names.append(function.__name__)
        return result

    names = []
    monkeypatch.setattr(pool, "Thread", type("Waited", (threading.Thread,), {"start": start_and_wait}))
    monkeypatch.setattr(pool.TaskPool, "seconds_an_item", 100.0)
    monkeypatch.setattr(jobs, "BATCHES_AHEAD", 1)
    monkeypatch.setattr(process.Process, "run", run)
    return names
