"""`irisstudio configure`."""

from typing import Annotated, Any

from cyclopts import Parameter

from irisstudio.cli.app import PROJECTS, AsJson, Names, ProjectFile, app, option
from irisstudio.cli.common import show
from irisstudio.core.support.words import counted


@app.command(group=PROJECTS)
def configure(
    project: ProjectFile,
    /,
    *,
    layer: Annotated[str | None, Parameter(help="The layer that the window's edits go to.")] = None,
    blind: Annotated[
        bool | None, option("Hide proposals, distances and other layers in the window.", negative="--no-blind")
    ] = None,
    regions: Annotated[Names, option("Add a class of regions, such as sclera. May repeat.", name="--region")] = (),
    hiding_regions: Annotated[
        Names, option("Add a class of regions that hide iris. May repeat.", name="--hiding-region")
    ] = (),
    points: Annotated[Names, option("Add a class of points, such as corner. May repeat.", name="--point")] = (),
    attributes: Annotated[
        Names, option("Add a tick, NAME, or a choice, NAME=ONE,OTHER. May repeat.", name="--attribute")
    ] = (),
    json: AsJson = False,
) -> None:
    """Set a project up for an annotator, and show its layers, classes and attributes."""
    from irisstudio.workflows.projects.setup import configure_project, describe_project

    choices: dict[str, list[str]] = {}
    for attribute in attributes:
        name, _, values = attribute.partition("=")
        choices.setdefault(name, []).extend(values.split(","))
    opened = configure_project(
        project,
        layer=layer,
        blind=blind,
        regions=regions,
        hiding_regions=hiding_regions,
        points=points,
        attributes=choices,
    )
    described = describe_project(opened)
    show(described if json else _in_words(described), json)


def _in_words(described: dict[str, Any]) -> dict[str, object]:
    layers = [
        f"{name} ({each['kind']}, {counted(each['images'], 'image')}, {counted(each['drafts'], 'draft')})"
        for name, each in described["layers"].items()
    ]
    classes = [f"{name} ({kind})" for name, kind in described["classes"].items()]
    attributes = [f"{name} ({', '.join(each)})" if each else name for name, each in described["attributes"].items()]
    lists = {"layers": layers, "classes": classes, "attributes": attributes}
    words = {key: ", ".join(values) or "none" for key, values in lists.items()}
    return described | words | {"blind": "yes" if described["blind"] else "no"}
