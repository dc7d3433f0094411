"""Whose eye an image shows."""

import re

from irisstudio.formats.listings.labels import SIDE_WORD, clean_label
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.names import printable

PERSON_COLUMNS = ("person", "subject")


def listed_person(image: ImageRef) -> str:
    """A list's `person` or `subject`; empty if it names none."""
    for column in PERSON_COLUMNS:
        if column in image.columns and (person := clean_label(image.columns[column])):
            return person
    return ""


def person_of(image: ImageRef) -> str:
    """The listed person; else the eye label less its side; else the file, as a person of its own."""
    return listed_person(image) or _owner(image.eye) or printable(image.path)


def _owner(eye: str) -> str:
    """An eye label less its side."""
    if ubiris := re.fullmatch(r"C([0-9]{1,9})", eye):  # its classes 1 and 2 are one person's eyes
        return f"person {(int(ubiris[1]) + 1) // 2}"
    if mmu2 := re.fullmatch(r"([0-9]+)-0[12]", eye):
        return mmu2[1]
    with_plain_side = re.sub(r"(?i)(left|right)[ _-]?eye|(?<=/)eye[ _-]?\w$", "left", eye)
    return SIDE_WORD.sub("", with_plain_side).strip(" _-/.") or eye
