"""The command tree, and the options that are spelled alike on every command."""

from collections.abc import Sequence
from difflib import get_close_matches
from os.path import lexists
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import App, Group, Parameter

from irisstudio import __version__
from irisstudio.core.errors import IrisError

IMAGES, PROJECTS, OTHER = (Group.create_ordered(name) for name in ("Images", "Projects", "More"))

app = App(
    name="irisstudio",
    version=__version__,
    help="Iris annotation and analysis. With no command, opens the window.",
    usage="Usage: irisstudio [INPUT] [OPTIONS]\n       irisstudio COMMAND [--help]",
    help_format="plaintext",
    group_commands=OTHER,
    default_parameter=Parameter(negative=()),
    suppress_keyboard_interrupt=False,
)


def check_command(words: Sequence[str]) -> None:
    """Refuse a first word that is neither a command nor a path.

    A mistyped command would otherwise be taken for the folder to open.
    """
    if words and not words[0].startswith("-") and words[0] not in app and not lexists(words[0]):
        likely = get_close_matches(words[0], list(app), 1)
        hint = f"did you mean {likely[0]}?" if likely else "see irisstudio --help."
        raise IrisError(f"There is no command, file or folder named {words[0]}; {hint}")


def option(help: str, **more: Any) -> Parameter:
    """A switch, or an option that may repeat: neither has a default worth showing."""
    return Parameter(help=help, show_default=False, **more)


Names = tuple[str, ...]
Input = Annotated[Path, Parameter(name="INPUT", help="A folder, an image, a project file, or a list as CSV or .xlsx.")]
ProjectFile = Annotated[Path, Parameter(name="PROJECT", help="A project file (.iris).")]
Settings = Annotated[Names, option("KEY=VALUE for a segmenter's or matcher's parameter. May repeat.", name="--set")]
ModelFiles = Annotated[tuple[Path, ...], option("A model's file, from irisstudio train. May repeat.", name="--model")]
OWN_METHOD = "Your own is FILE.py:CLASS, MODULE:CLASS, or an ONNX network's FILE.toml."
MatcherName = Annotated[str | None, Parameter(name="--matcher", help=f"cascade unless given. {OWN_METHOD}")]
SegmenterName = Annotated[str | None, Parameter(name="--segmenter", help=f"network unless given. {OWN_METHOD}")]
LayerName = Annotated[str | None, Parameter(name="--layer", help="Take segmentations from this layer of a project.")]
MaskOption = Annotated[
    Literal["iris", "usable"], Parameter(help="iris is all between the eyelids; usable takes out lashes and glints.")
]
TableFile = Annotated[Path | None, Parameter(name="--csv", help="Write the table here instead of printing it.")]
Overwrite = Annotated[bool, option("Replace outputs that exist.")]
AsJson = Annotated[bool, option("Print the result as JSON.", name="--json")]
Cores = Annotated[int | None, Parameter(help="Cores to use; all unless given.")]
