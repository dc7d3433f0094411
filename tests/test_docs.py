"""The manual's examples run, and its links lead somewhere.

`sh` and `python` blocks run top to bottom, page by page, in a folder where `irisstudio sample eyes` has been run.
A block whose first line is a comment with a file's name is saved as that file.
`console` blocks need real data, a display or a cluster, so their commands are only parsed.
"""

import pkgutil
import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pytest

from irisstudio import cli
from irisstudio.cli.app import app

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").glob("*.md"))
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")

every_page = pytest.mark.parametrize("page", [README, *MANUAL], ids=lambda page: page.stem)


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return BLOCK.sub("", text_of(page))


def commands(block):
    lines = block.replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def examples(page):
    """All but the README's commands that install the program."""
    blocks = BLOCK.findall(text_of(page))
    return [(kind, code) for kind, code in blocks if kind in ("sh", "python") and "python3 -m venv" not in code]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in (README, *MANUAL) if examples(page)], ids=lambda page: page.stem)
def test_the_examples_run(page, manual_eyes, tmp_path, monkeypatch, run):
    shutil.copytree(manual_eyes, tmp_path / "eyes")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for kind, code in examples(page):
        if saved_as := re.match(r"# (\w+\.py)\n", code):
            Path(saved_as[1]).write_text(code, encoding="utf-8")
            continue
        if kind == "python":
            exec(compile(code, f"an example in {page.name}", "exec"), names)
            continue
        for program, *arguments in commands(code):
            assert program == "irisstudio", "fence other programs as console"
            if arguments != ["sample", "eyes"]:
                status, _, complaint = run(*arguments)
                assert status == 0, f"{shlex.join(arguments)}: {complaint}"


@every_page
def test_the_commands_that_cannot_run_here_parse(page):
    for module in pkgutil.iter_modules(cli.__path__):
        import_module(f"{cli.__name__}.{module.name}")
    for kind, code in BLOCK.findall(text_of(page)):
        for program, *arguments in commands(code) if kind == "console" else ():
            if program == "irisstudio":
                app.parse_args(arguments, exit_on_error=False, print_error=False)


@every_page
def test_links_and_the_files_that_are_named_exist(page):
    for path, anchor in LINK.findall(prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
    for script in re.findall(r"\b(?:benchmarks|experiments|docs|tests)/[\w/]+\.py", text_of(page)):
        assert (ROOT / script).exists()
    for module in re.findall(r"`((?:cli|gui|workflows|figures|project|formats|core)/[\w/]+\.py)`", text_of(page)):
        assert (ROOT / "irisstudio" / module).exists()


def test_the_readme_lists_every_page():
    table = "\n".join(line for line in prose(README).splitlines() if line.startswith("|"))
    assert {page.name for page in MANUAL if f"(docs/{page.name})" not in table} == set()


def test_every_screenshot_is_shown():
    shown = {page.parent / path for page in (README, *MANUAL) for path, _ in LINK.findall(prose(page))}
    assert set((ROOT / "docs" / "images").iterdir()) <= shown
