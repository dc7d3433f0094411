"""Setting a project up for an annotator: their layer, blind mode, and what there is to mark."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from irisstudio.core.annotate.attributes import Attribute
from irisstudio.core.annotate.categories import Category, CategoryKind, unused_colour, unused_key
from irisstudio.core.errors import IrisError
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.dataset import as_project
from irisstudio.workflows.projects.classes import check_attributes, check_categories, new_category_id
from irisstudio.workflows.projects.counterparts import join_attributes


def configure_project(
    project: str | Path | Project,
    *,
    layer: str | None = None,
    blind: bool | None = None,
    regions: Sequence[str] = (),
    hiding_regions: Sequence[str] = (),
    points: Sequence[str] = (),
    attributes: Mapping[str, Sequence[str]] | None = None,
) -> Project:
    """Choose the annotator's layer and blind mode, and add classes and attributes. What is not given stays.

    Parameters
    ----------
    project
        A project, or the path of its file.
    layer
        The layer that the window's edits go to.
    blind
        Whether the window hides proposals, distances and other layers.
    regions, hiding_regions, points
        The names of classes to add. A hiding region, such as a lens's rim, is left out of the iris mask.
    attributes
        The choices of each attribute to add, by its name. One without choices is a tick.

    Returns
    -------
    Project
        The project, open.

    Raises
    ------
    IrisError
        If the layer is a segmenter's or an import, or a name is empty or is used for something else.

    Examples
    --------
    >>> import irisstudio
    >>> project = irisstudio.new_project("for-ben.iris", "eyes/images")
    >>> _ = irisstudio.configure_project(project, layer="ben", blind=True, attributes={"gaze": ["straight", "aside"]})
    >>> project.settings.attributes[-1].choices
    ('straight', 'aside')
    """
    project = as_project(project)
    with project.transaction():
        settings = project.settings
        categories = _with_classes(settings.categories, regions, "region")
        categories = _with_classes(categories, hiding_regions, "region", hides_iris=True)
        categories = _with_classes(categories, points, "point")
        added = [Attribute(name.strip(), _choices(values)) for name, values in (attributes or {}).items()]
        check_attributes(added)
        if categories != settings.categories:
            project.configure(categories=categories)
        if added:
            joined, _ = join_attributes(settings.attributes, added)
            project.configure(attributes=tuple(joined))
        if layer is not None:
            project.configure(layer=_own_layer(project, layer.strip()))
        if blind is not None:
            project.configure(blind=blind)
    return project


def _choices(values: Sequence[str]) -> tuple[str, ...]:
    if isinstance(values, str):
        raise IrisError(f"An attribute's choices are a list, such as ['{values}'].")
    filled = [value.strip() for value in values if value.strip()]
    return tuple(dict.fromkeys(filled))


def _with_classes(
    categories: tuple[Category, ...], names: Sequence[str], kind: CategoryKind, *, hides_iris: bool = False
) -> tuple[Category, ...]:
    """A class that is there already, with the same meaning, is left as it is."""
    for name in map(str.strip, [names] if isinstance(names, str) else names):
        if any((each.name, each.kind, each.hides_iris) == (name, kind, hides_iris) for each in categories):
            continue
        added = Category(new_category_id(name, [each.id for each in categories]), name, kind, hides_iris=hides_iris)
        colour = unused_colour([each.colour for each in categories])
        key = unused_key([each.key for each in categories])
        categories = (*categories, replace(added, colour=colour, key=key))
        check_categories(categories)
    return categories


def _own_layer(project: Project, layer: str) -> str:
    if not layer:
        raise IrisError("The layer needs a name.")
    if project.layers().get(layer, "person") != "person":
        raise IrisError(f"The layer {layer} is not a person's; choose another name.")
    return layer


def describe_project(project: Project) -> dict[str, object]:
    """What a project holds and how it is set up, as JSON values."""
    settings = project.settings
    layers = {
        name: {"kind": kind, "images": len(project.statuses(name)), "drafts": project.drafts(name)}
        for name, kind in project.layers().items()
    }
    return {
        "images": project.image_count(),
        "layer": settings.layer,
        "blind": settings.blind,
        "layers": layers,
        "classes": {category.name: category.kind for category in settings.categories},
        "attributes": {attribute.name: list(attribute.choices) for attribute in settings.attributes},
    }
