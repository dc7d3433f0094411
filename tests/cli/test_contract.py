"""What holds for every command: help, one plain sentence when it cannot run, and what it says of its options."""

import csv
import inspect
import io
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from irisstudio.cli import prepare_stream
from irisstudio.cli.app import app
from irisstudio.core.models import shipped
from irisstudio.workflows import sample as sampling

FIRST, MATE = "images/001-L/001-L-01.png", "images/001-L/001-L-02.png"


@pytest.fixture(autouse=True)
def in_sample(own_sample, monkeypatch):
    monkeypatch.chdir(own_sample)
    (own_sample / "pairs.csv").write_text("image1,image2\n001-L/001-L-01.png,001-L/001-L-02.png\n")
    for kind in ("quality", "code", "segmenter"):
        (own_sample / f"{kind}.npz").write_bytes(replace(shipped(kind), name="mine").to_bytes())


def test_help_shows_every_option_with_an_explanation(run):
    run("--version")
    for words in [[name] for name in app] + [["train", name] for name in app["train"]]:
        if words == ["train"] or words[-1].startswith("-"):
            continue
        command = app[words[0]] if len(words) == 1 else app["train"][words[1]]
        status, out, _ = run(*words, "--help")
        assert (status, "[default: ()]" in out) == (0, False)
        assert inspect.getdoc(command.default_command)
        for argument in command.assemble_argument_collection():
            if not argument.children:
                assert argument.parameter.help, argument.name
                assert argument.name.startswith("--") <= (argument.name in out), argument.name


def test_help_loads_no_heavy_library():
    code = "import sys; from irisstudio.cli import main; main(['--help']); print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stderr.split()
    assert "cyclopts" in loaded
    assert not {"numpy", "cv2", "numba", "PySide6"} & set(loaded)


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("segmnt images", "did you mean segment?"),
        ("absent", "no command, file or folder named absent"),
        ("segment images more", "'more' was not expected"),
        ("segment images --set rotation", "--set takes KEY=VALUE"),
        ("segment images --layer x", "Only a project has layers"),
        ("new images work.iris", "images is no name for a project"),
        ("new found.csv images", "found.csv is no name for a project"),
        ("evaluate images/001-L", "give --scores FILE"),
        ("evaluate images --pairs pairs.csv", "both genuine and impostor pairs"),
        ("quality images --model quality.npz --csv quality.npz --overwrite", "never overwritten"),
        ("train points images --out a --osiris a", "Two outputs"),
        ("train points images --jobs 1", "give --out FILE"),
    ],
)
def test_a_mistake_gets_one_sentence_and_writes_nothing(run, own_sample, words, problem):
    before = set(own_sample.iterdir())
    status, out, err = run(*words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert problem in err
    assert set(own_sample.iterdir()) == before


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [(KeyboardInterrupt, 130, "Stopped."), (MemoryError, 2, "not enough memory"), (KeyError, 2, "IRISSTUDIO_DEBUG")],
)
def test_an_interrupt_or_a_fault_shows_no_traceback(run, monkeypatch, fault, status, words):
    def render(*_):
        raise fault

    monkeypatch.setattr(sampling, "render", render)
    monkeypatch.delenv("IRISSTUDIO_DEBUG")
    found, out, err = run("sample", "more")
    assert (found, out, err.count("\n")) == (status, "", 1)
    assert words in err


@pytest.mark.parametrize(("is_terminal", "written"), [(False, "é虹".encode()), (True, b"\xe9\\u8679")])
def test_output_that_windows_redirects_keeps_every_letter(is_terminal, written, monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252")
    stream.isatty = lambda: is_terminal
    prepare_stream(stream)
    print("é虹", end="", file=stream, flush=True)
    assert stream.buffer.getvalue() == written


def test_a_console_without_unicode_still_gets_the_result():
    words = sys.executable, "-m", "irisstudio", "new", "虹彩.iris", FIRST
    done = subprocess.run(words, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"with 1 image" in done.stdout


@pytest.mark.parametrize(
    ("words", "is_used"),
    [
        (f"match {FIRST} {MATE} --model quality.npz", False),
        (f"match {FIRST} {MATE} --model code.npz --model segmenter.npz", True),
        (f"segment {FIRST} --model segmenter.npz --segmenter daugman", False),
        (f"quality {FIRST} --model quality.npz", True),
        ("evaluate images --matcher daugman --versus model=code.npz", False),
        ("evaluate images --matcher cremer --model quality.npz", True),
    ],
)
def test_a_model_that_changes_nothing_is_pointed_out(run, words, is_used):
    status, _, err = run(*words.split())
    assert (status, ".npz changes nothing" not in err) == (0, is_used)


def test_a_damaged_image_is_named_as_the_list_wrote_it(run, own_sample):
    (own_sample / "bad.png").write_text("no image")
    (own_sample / "bad.csv").write_text("image\nbad.png\n")
    for command in ("segment", "quality", "audit"):
        _, out, err = run(command, "bad.csv")
        assert err.startswith("bad.png: The file is damaged")
        assert str(own_sample) not in out + err


def test_a_layer_of_bare_masks_is_listed_with_the_circles_that_fit_them(run, own_sample):
    run("new", "p.iris", "images")
    run("import", "p.iris", "masks", "--format", "masks", "--layer", "masks")
    texts = run("segment", "p.iris", "--layer", "masks")[1], (own_sample / "circles.csv").read_text()
    found, truth = ([float(row["limbus_r"]) for row in csv.DictReader(text.splitlines())] for text in texts)
    assert found == pytest.approx(truth, abs=2)


def test_a_project_whose_images_moved_says_so_rather_than_failing_them_all(run, own_sample):
    run("new", "p.iris", "images")
    (own_sample / "images").rename("moved")
    status, out, err = run("evaluate", "p.iris")
    assert (status, out, "irisstudio relink" in err) == (2, "", True)
    assert run("relink", "p.iris", "moved")[0] == 0
    assert run("segment", "p.iris")[::2] == (0, "")
