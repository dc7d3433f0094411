"""What an audit reports."""

from dataclasses import dataclass
from typing import Literal

FindingKind = Literal[
    "same-eye", "wrong-eye", "wrong-side", "shared-pattern", "duplicate", "annotation", "changed-file"
]
TITLES: dict[FindingKind, str] = {
    "same-eye": "One eye, two labels",
    "wrong-eye": "Wrong eye",
    "wrong-side": "Wrong side",
    "shared-pattern": "Shared pattern",
    "duplicate": "Duplicate",
    "annotation": "Annotation",
    "changed-file": "Changed file",
}


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    images: tuple[str, ...]
    """The images that are in question."""
    reason: str
    pair: tuple[str, str] | None = None
    """Two images whose comparison shows it."""
    layer: str = ""
    """Where the annotation is, if the finding is about one."""
