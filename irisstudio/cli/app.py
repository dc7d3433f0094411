"""The command tree, and the options that are spelled alike on every command."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

app = App(
    name="irisstudio",
    help="Iris annotation and analysis. With no command, opens the window.",
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
)
train = App(name="train", help="Train a model, into a project or a file.", help_format="plaintext")
app.command(train)

Input = Annotated[Path, Parameter(name="INPUT", help="A folder, an image, a project file or a CSV list.")]
ProjectFile = Annotated[Path, Parameter(name="PROJECT", help="A project file (.iris).")]
Settings = Annotated[
    tuple[str, ...], Parameter(name="--set", show_default=False, help="KEY=VALUE for a method's parameter; may repeat.")
]
ModelFiles = Annotated[
    tuple[Path, ...], Parameter(name="--model", show_default=False, help="A trained model's file; may repeat.")
]
SegmenterName = Annotated[str | None, Parameter(name="--segmenter", help="The segmenter; network unless given.")]
LayerName = Annotated[str | None, Parameter(name="--layer", help="Take segmentations from this layer of a project.")]
Overwrite = Annotated[bool, Parameter(help="Replace outputs that exist.")]
Json = Annotated[bool, Parameter(name="--json", help="Print the result as JSON.")]
Jobs = Annotated[int | None, Parameter(help="Cores to use; all unless given.")]
ModelOut = Annotated[Path | None, Parameter(name="--out", help="Write the model to this file.")]
ModelName = Annotated[str | None, Parameter(name="--name", help="The model's name.")]
