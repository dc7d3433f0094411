"""Whose eye an image shows."""

import re

from irisstudio.formats.listing import ImageRef

PERSON_COLUMNS = ("person", "subject")
_SIDE_AT_END = re.compile(r"(?:[ _/-]|(?<=\d))(?:l|r|left|right)$", re.IGNORECASE)


def person_of(image: ImageRef) -> str:
    """A list's `person` or `subject`; else the eye label less its side; else the file, as a person of its own."""
    for column in PERSON_COLUMNS:
        if person := image.columns.get(column):
            return person
    return _SIDE_AT_END.sub("", image.eye) or image.eye or image.path
