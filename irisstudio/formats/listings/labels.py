"""Eye labels as people write them."""

import re
import unicodedata
from collections.abc import Iterable

from irisstudio.core.support.words import counted
from irisstudio.formats.tables import Row

UNKNOWN = frozenset(
    {"na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "nil", "\\n", "-1", "-", "--", "–", "—", ".", "?"}
    | {"??", "???", "tbd", "unknown", "missing", "unlabelled", "unlabeled", "unsorted", "unassigned", "unidentified"}
)
"""What people, R, pandas and databases write where a label is not known."""
SIDE_WORD = re.compile(r"(?<![^\W\d_])(left|right|od|os|l|r)(?![^\W\d_])", re.IGNORECASE)
"""A side that is not part of a longer word. OD and OS are the clinic's right and left."""
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_WHOLE_NUMBER = re.compile(r"0*([0-9]+)(?:[.,]0+)?")


def clean_label(text: str) -> str:
    """A label in one spelling of its accents and spaces; empty if it says that the eye is not known."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    label = " ".join(text.split())
    return "" if label.casefold() in UNKNOWN else label


class EyeColumn:
    """Reads the eye labels of one table."""

    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}
        self._unknown: list[str] = []

    def read(self, row: Row) -> str:
        """Raises `IrisError` at a label that may be an earlier one in another spelling, such as 7 after 007."""
        label = clean_label(row["eye"])
        if not label:
            if row["eye"]:
                self._unknown.append(row["eye"])
            return ""
        number = _WHOLE_NUMBER.fullmatch(label)
        key = number[1] if number else unicodedata.normalize("NFKC", label).casefold()
        first = self._spellings.setdefault(key, label)
        if first != label:
            raise row.error(f"the eyes '{first}' and '{label}' may be one or two; spell them alike, or more unlike")
        return label

    def remarks(self) -> list[str]:
        if not self._unknown:
            return []
        return [f"'{self._unknown[0]}' means no eye, in {counted(len(self._unknown), 'row')}."]


def side_in(texts: Iterable[str]) -> str:
    """`L` or `R` if these names tell one side; else empty."""
    words = {word.lower() for text in texts for word in SIDE_WORD.findall(text)}
    sides = {"L" if word in ("l", "left", "os") else "R" for word in words}
    return sides.pop() if len(sides) == 1 else ""
