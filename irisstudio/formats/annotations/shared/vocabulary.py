"""What other people's labels mean: one of our own parts of an eye, or a class of the project."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from irisstudio.core.annotate.categories import Category, CategoryKind, unused_colour
from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Occlusion
from irisstudio.core.support.words import free_name

Role = Literal["pupil", "iris", "iris mask", "upper", "lower", "lash", "glint", "occlusion", "background"]

BUILT_IN = {"iris": "#2e9e6b", "pupil": "#3b6fd4", "lash": "#e8883a", "glint": "#f2d43f", "occlusion": "#c2418f"}
"""The areas that every project has, with their colours, in the order in which formats number them."""
PAINTS = {"lash": Occlusion.LASH, "glint": Occlusion.GLINT, "occlusion": Occlusion.OTHER}
_SPELLINGS: dict[Role, str] = {
    "pupil": "pupils?|inner(boundary|circle)?",
    "iris": "limbus|iris(es)?|outer(boundary|circle)?",
    "iris mask": "(iris)?mask",
    "upper": "(upper|top)((eye)?lid)?|(eye)?lid(upper|top)",
    "lower": "(lower|bottom)((eye)?lid)?|(eye)?lid(lower|bottom)",
    "lash": "(eye)?lash(es)?",
    "glint": "glints?|(specular)?reflections?|specularit(y|ies)",
    "occlusion": "occlusions?|noise",
    "background": "background|bg",
}
_SIDE = r"(left|right)?"  # in an image of both eyes


def _key(label: str) -> str:
    return unicodedata.normalize("NFC", label).strip().casefold()


def built_in_role(label: str) -> Role | None:
    """The part of an eye that a label is a spelling of."""
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", label).casefold())
    roles = (role for role, spelling in _SPELLINGS.items() if re.fullmatch(f"{_SIDE}({spelling}){_SIDE}", letters))
    return next(roles, None)


def names_limbus(label: str) -> bool:
    """Whether a label for the iris means its whole rim, and not the part that can be seen."""
    return "limbus" in label.casefold() or "outer" in label.casefold()


def outward_name(category: Category) -> str:
    """A class's name in an export, where it must not be taken for one of ours."""
    return f"{category.name} (own)" if _key(category.name) in BUILT_IN else category.name


class Vocabulary:
    """A project's classes during an import. A label that means nothing yet becomes a new class."""

    def __init__(self, categories: Iterable[Category] = ()) -> None:
        self.categories = list(categories)
        self._declared: dict[tuple[str, CategoryKind], Category] = {}

    def declare(self, category: Category) -> None:
        """Note how the source describes a class, should the project have to add it."""
        self._declared[_key(category.name), category.kind] = category

    def role_of(self, label: str) -> Role | None:
        """The part of an eye that a label names; None if it is for a class of the project, old or new."""
        own = (_key(each.name) for each in (*self.categories, *self._declared.values()))
        if _key(label) not in BUILT_IN and _key(label) in own:
            return None
        return built_in_role(label)

    def category(self, label: str, kind: CategoryKind) -> Category:
        """The class of that name and kind, which is added if need be."""
        visible = "".join(letter if letter.isprintable() else " " for letter in label)
        name = " ".join(visible.split()) or "unnamed"
        namesakes = [each for each in self.categories if _key(outward_name(each)) == _key(name)]
        for category in namesakes:
            if category.kind == kind:
                return category
        if namesakes or self.role_of(name):
            return self.category(f"{name} {kind}", kind)
        self.categories.append(self._new(name, kind))
        return self.categories[-1]

    def _new(self, name: str, kind: CategoryKind) -> Category:
        """A new class, as the file declared it if it did, with a valid colour and an id and a key that are free."""
        colour = unused_colour([each.colour for each in self.categories])
        category = self._declared.get((_key(name), kind)) or Category("", name, kind, colour)
        if not re.fullmatch("#[0-9a-fA-F]{6}", category.colour):
            category = replace(category, colour=colour)
        if category.key in (each.key for each in self.categories):
            category = replace(category, key="")
        return replace(category, id=free_name(category.id or _key(name), {each.id for each in self.categories}))


def parse_class_names(text: str) -> dict[str, str]:
    """`1=sclera, 2=iris, #ff0000=pupil` as names by number or colour."""
    names = {}
    for pair in filter(str.strip, re.split("[,;]", text)):
        found = re.fullmatch(r"\s*([0-9]{1,5}|#[0-9a-fA-F]{6})\s*[=:]\s*(\S.*?)\s*", pair)
        if not found:
            raise IrisError(f"Classes are given as in 1=sclera,2=iris,3=pupil, not as '{pair.strip()}'.")
        value, name = found.groups()
        spelling = value.lower() if value.startswith("#") else str(int(value))
        names[spelling] = name
    return names
