import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_wheel_holds_every_package_and_names_none_that_is_missing():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    folders = {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "irisstudio").rglob("__init__.py")}
    assert set(settings["packages"]) == folders | set(settings["package-dir"])
