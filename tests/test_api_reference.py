"""Every name of the API has a full docstring whose example runs, and docs/api.md agrees with the signatures."""

import doctest
import inspect
import re
from pathlib import Path

import numpy as np
import pytest

import irisstudio

REFERENCE = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")
FUNCTIONS = [name for name in irisstudio.__all__ if inspect.isfunction(getattr(irisstudio, name))]


def section(name, title):
    found = re.search(rf"(?ms)^{title}\n-+\n(.*?)(?=^\w+\n-+$|\Z)", inspect.getdoc(getattr(irisstudio, name)))
    return found[1] if found else ""


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_explains_each_parameter_its_result_and_its_errors(name):
    signature = inspect.signature(getattr(irisstudio, name))
    explained = {
        word for line in re.findall(r"(?m)^\S.*", section(name, "Parameters")) for word in re.findall(r"\w+", line)
    }
    assert explained == set(signature.parameters)
    assert bool(section(name, "Returns")) == (signature.return_annotation is not None)
    assert section(name, "Raises") or name == "setting"


@pytest.mark.parametrize("name", irisstudio.__all__)
def test_the_example_runs(name, manual_eyes, monkeypatch):
    monkeypatch.chdir(manual_eyes.parent)
    names = {"irisstudio": irisstudio, "np": np, "Path": Path}
    example = doctest.DocTestParser().get_doctest(section(name, "Examples"), names, name, None, None)
    assert example.examples
    report = []
    assert not doctest.DocTestRunner(verbose=False).run(example, out=report.append).failed, "".join(report)


def test_the_reference_has_every_name():
    assert [name for name in irisstudio.__all__ if not re.search(rf"`{name}\b", REFERENCE)] == []


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_reference_gives_a_functions_true_parameters(name):
    """Those without `=` are the first ones, in order."""
    parameters = list(inspect.signature(getattr(irisstudio, name)).parameters)
    listed = re.search(rf"(?m)^\| `{name}\((.*?)\)`", REFERENCE)[1].split(", ")
    positional = [each for each in listed if each.isidentifier()]
    assert positional == parameters[: len(positional)]
    assert {each.strip("*=") for each in listed} - {"…"} <= set(parameters)
