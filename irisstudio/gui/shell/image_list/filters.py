"""Which images the list shows."""

from collections.abc import Iterable
from dataclasses import dataclass

from irisstudio.core.annotate.attributes import TICKED, Attribute
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.gui.model.project_model import TO_DO
from irisstudio.project.records import CONFIRMED, Status


@dataclass(frozen=True)
class RowFilter:
    """One item of the drop-down list. The default lets every image pass."""

    statuses: tuple[Status | None, ...] | None = None
    attribute: tuple[str, str] | None = None
    """A name and the value that it must have; an empty value asks for images that have none."""
    needs_details: bool = False

    def holds(self, image: ImageRef, status: Status | None) -> bool:
        if self.statuses is not None and status not in self.statuses:
            return False
        if self.attribute and image.attributes.get(self.attribute[0], "") != self.attribute[1]:
            return False
        return not self.needs_details or bool(image.attributes or image.note)


BY_STATUS = {
    RowFilter(): "Any status",
    RowFilter(TO_DO): "To do",
    RowFilter(("draft", "proposed")): "Drafts",
    RowFilter(CONFIRMED): "Done",
    RowFilter(("accepted",)): "Accepted",
    RowFilter(("edited",)): "Edited",
    RowFilter(("unusable",)): "Unusable",
    RowFilter(needs_details=True): "Any attribute or note",
}


def by_attribute(attributes: Iterable[Attribute]) -> dict[RowFilter, str]:
    """A condition, with its title, for each value of a project's attributes."""
    titles: dict[RowFilter, str] = {}
    for attribute in attributes:
        name = attribute.name[:1].upper() + attribute.name[1:]
        values = {TICKED: name, "": f"Not {attribute.name}"}
        if not attribute.is_tick:
            values = {value: f"{name}: {value or 'not set'}" for value in (*attribute.choices, "")}
        titles |= {RowFilter(attribute=(attribute.name, value)): title for value, title in values.items()}
    return titles


def attribute_words(image: ImageRef) -> list[str]:
    """A tick by its name, and a choice with its value."""
    return [name if value == TICKED else f"{name}: {value}" for name, value in sorted(image.attributes.items())]


@dataclass(frozen=True)
class Filter:
    condition: RowFilter = RowFilter()
    eye: str | None = None
    words: tuple[str, ...] = ()
    """Each must be in the image's name, eye label, note or attributes."""

    def passes(self, image: ImageRef, status: Status | None) -> bool:
        if self.eye not in (None, image.eye) or not self.condition.holds(image, status):
            return False
        if not self.words:
            return True
        text = f"{image.name} {image.eye} {image.note}"
        if image.attributes:
            text = " ".join([text, *attribute_words(image)])
        return all(map(text.casefold().__contains__, self.words))
