"""An annotation's record, and a project's classes, as they stand in the JSON files that we write and read."""

from collections.abc import Mapping
from typing import Any

import msgspec

from irisstudio.core.annotate.attributes import TICKED
from irisstudio.core.annotate.categories import Category
from irisstudio.formats.annotations.shared.incoming import Record

OUR_KEY = "irisstudio"
"""Other programs pass over it, and labelme keeps it when it saves."""


class StoredRecord(msgspec.Struct):
    """What `Outgoing.record` gives."""

    item: str = ""
    status: str = "accepted"
    origin: str | None = None
    assisted: bool = False
    note: str = ""
    attributes: dict[str, str] = {}
    classes: list[Category] = []
    """In a format with no list of its own: the project's classes that this annotation uses."""

    def record(self, their_attributes: Mapping[str, Any] | None) -> Record:
        """With the attributes that the other program edits, which may be newer than ours."""
        attributes = self.attributes | {name: _value(value) for name, value in (their_attributes or {}).items()}
        return Record(self.status, self.origin, self.assisted, self.note, attributes)


def _value(value: object) -> str:
    if value is True:
        return TICKED
    return str(value) if isinstance(value, str | int | float) and value is not False else ""
