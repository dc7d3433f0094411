"""Checking a project's own classes and attributes before they are changed."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from irisstudio.core.annotate.attributes import Attribute
from irisstudio.core.annotate.categories import Category
from irisstudio.core.errors import IrisError
from irisstudio.project.store import Project
from irisstudio.workflows.runtime.jobs import Job

BUILT_IN_CLASSES = ("background", "pupil", "iris", "iris mask", "limbus", "lash", "lashes", "glint", "glints")
BUILT_IN_COLUMNS = ("image", "eye", "note", "status", "origin", "assisted")


def new_category_id(name: str, taken: Collection[str]) -> str:
    """An id that reads like the name, and that no other class has."""
    stem = re.sub(r"\W+", "_", name.casefold()).strip("_") or "class"
    candidates = [stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 2))]
    return next(each for each in candidates if each not in taken)


def check_categories(categories: Sequence[Category]) -> None:
    """Raises `IrisError` unless each class has a name, and a key if any, of its own."""
    _check_names([category.name for category in categories], "class", BUILT_IN_CLASSES)
    if key := _repeated(category.key for category in categories if category.key):
        raise IrisError(f"Two classes have the key {key}.")


def check_attributes(attributes: Sequence[Attribute]) -> None:
    _check_names([attribute.name for attribute in attributes], "attribute", BUILT_IN_COLUMNS)


def _check_names(names: Sequence[str], what: str, built_in: Collection[str]) -> None:
    for name in names:
        if not name:
            raise IrisError(f"Each {what} needs a name.")
        if name.casefold() in built_in:
            raise IrisError(f"Exports already use the name {name}; choose another.")
    if repeated := _repeated(name.casefold() for name in names):
        raise IrisError(f"The name {repeated} is used twice.")


def _repeated(values: Iterable[str]) -> str | None:
    return next((value for value, count in Counter(values).items() if count > 1), None)


def redefined(before: Sequence[Category], after: Sequence[Category]) -> list[Category]:
    """The classes that are gone, or whose annotations would mean something else. A new name or colour is harmless."""
    meanings = {category.id: (category.kind, category.hides_iris) for category in after}
    return [category for category in before if meanings.get(category.id) != (category.kind, category.hides_iris)]


def check_unused(project: Project, categories: Sequence[Category], job: Job) -> None:
    """Raises `IrisError` if any layer, in its drafts or its confirmed work, has marked one of these classes."""
    names = {category.id: category.name for category in categories}
    for layer in project.layers():
        for confirmed in (False, True):
            for image, entry in project.entries(layer, confirmed=confirmed):
                job.report("Checking where the classes are used", 0, 0)
                marked = {region.category for region in entry.segmentation.regions}
                marked |= {landmark.category for landmark in entry.segmentation.landmarks}
                if used := sorted(marked & names.keys()):
                    raise IrisError(
                        f"The classes were not changed: {names[used[0]]} is marked on {image} in the layer {layer}. "
                        "A class that is in use can get a new name, colour or key, and nothing else."
                    )
