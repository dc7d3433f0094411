"""What images can be grouped by: a list's other columns, and a project's attributes."""

from collections.abc import Sequence
from itertools import chain

from irisstudio.core.annotate.attributes import TICKED, UNTICKED
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.tables import column_name


def columns_of(images: Sequence[ImageRef]) -> list[str]:
    """The columns and attributes that any of the images has, spelled as a table's header is read."""
    names = dict.fromkeys(chain.from_iterable(chain(image.columns, image.attributes) for image in images))
    return list(dict.fromkeys(map(column_name, names)))


def column_values(images: Sequence[ImageRef], name: str) -> list[str]:
    """Each image's value in a list's column, or else of the attribute of that name; empty where it has none."""
    column = column_name(name)
    if any(column in image.columns for image in images):
        return [image.columns.get(column, "") for image in images]
    values = [_attribute_value(image, column) for image in images]
    is_tick = set(values) - {""} == {TICKED}
    return [value or UNTICKED for value in values] if is_tick else values


def _attribute_value(image: ImageRef, column: str) -> str:
    return next((value for name, value in image.attributes.items() if column_name(name) == column), "")
