"""Whose eye an image shows."""

import re

from irisstudio.formats.listings.labels import SIDE_WORD
from irisstudio.formats.listings.listing import ImageRef

PERSON_COLUMNS = ("person", "subject")


def person_of(image: ImageRef) -> str:
    """A list's `person` or `subject`; else the eye label less its side; else the file, as a person of its own."""
    for column in PERSON_COLUMNS:
        if person := image.columns.get(column):
            return person
    return _owner(image.eye) or image.eye or image.path


def _owner(eye: str) -> str:
    if ubiris := re.fullmatch(r"C([0-9]{1,9})", eye):  # its classes 1 and 2 are one person's eyes
        return f"person {(int(ubiris[1]) + 1) // 2}"
    if mmu2 := re.fullmatch(r"([0-9]+)-0[12]", eye):
        return mmu2[1]
    with_plain_side = re.sub(r"(?i)(left|right)[ _-]?eye|(?<=/)eye[ _-]?\w$", "left", eye)
    return SIDE_WORD.sub("", with_plain_side).strip(" _-/.")
