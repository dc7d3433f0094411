"""What the JSON formats share: reading a file, and our record of an annotation within it."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from irisstudio.core.annotate.attributes import TICKED
from irisstudio.core.annotate.categories import Category
from irisstudio.core.errors import IrisError
from irisstudio.formats.annotations.shared.incoming import Record

OUR_KEY = "irisstudio"
"""Other programs pass over it, and labelme keeps it when it saves."""


@contextmanager
def reading_json(path: Path, format_name: str) -> Iterator[None]:
    """Turn an error from parsing or converting a file's JSON into a sentence."""
    try:
        yield
    except msgspec.ValidationError as error:
        raise IrisError(f"{path} is not a {format_name} file: {error}.") from error
    except (ValueError, RecursionError) as error:
        place = f": line {error.lineno} is not JSON" if isinstance(error, json.JSONDecodeError) else ""
        raise IrisError(f"{path} is damaged or is not a {format_name} file{place}.") from error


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
        """The record to import. Attributes that the other program edits may be newer than ours, and win."""
        theirs = {name: _value(value) for name, value in (their_attributes or {}).items()}
        return Record(self.status, self.origin, self.assisted, self.note, self.attributes | theirs)


def _value(value: object) -> str:
    if isinstance(value, bool):
        return TICKED if value else ""
    return str(value) if isinstance(value, str | int | float) else ""
