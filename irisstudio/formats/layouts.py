"""Which eye an image shows, from its path. A person's two eyes are different classes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from posixpath import commonpath

from irisstudio.core.errors import IrisError
from irisstudio.formats.images import SUFFIXES
from irisstudio.formats.names import SIDES

PROBED = 200
_ORDER = ("eye", "subject", "side")


@dataclass(frozen=True)
class Layout:
    name: str
    pattern: str
    """A regular expression for the end of a path without its extension; its groups, joined, name the eye."""
    caveat: str = ""

    @cached_property
    def _expression(self) -> re.Pattern[str]:
        return re.compile(f"/(?:{self.pattern})$", re.IGNORECASE)

    def eye(self, path: str) -> str | None:
        """The eye's label; empty if the path fits but does not tell; None if it does not fit."""
        if not (found := self._expression.search("/" + path.rpartition(".")[0])):
            return None
        named = found.groupdict()
        groups = [named[key] for key in _ORDER if key in named] or found.groups()
        return "-".join(SIDES.get(group.lower(), group) for group in groups)


DATABASES = (
    Layout("CASIA Interval", r"S1(\d{3})([LR])\d\d"),
    Layout("CASIA Lamp", r"S2(\d{3})([LR])\d\d"),
    Layout("CASIA Twins", r"S3(\d\d)(\d)([LR])\d\d"),
    Layout("CASIA Thousand", r"S5(\d{3})([LR])\d\d"),
    Layout("several CASIA sets", r"(S[1-6]\d{3})([LR])\d\d"),  # each set counts its people from the start
    Layout("CASIA V1", r"(\d{3})_[12]_\d"),
    Layout("IIT Delhi", r"(\d{3})/\d\d_([LR])"),
    Layout("MMU1", r"(\d+)/(left|right)/[^/]+"),
    Layout("MMU2", r"(\d{2,3})(0[12])0\d"),
    Layout("UBIRIS v1", r"Img_(\d+)_\d_\d+"),
    Layout("UBIRIS v2", r"(C\d+)_S\d+_I\d+"),
    Layout("UPOL", r"(\d{3})([LR])_\d+"),
    Layout("ND-IRIS-0405", r"\d{5}d\d+", "Its names give the person but not the side, so eye labels need a list."),
)
FOLDER_PER_EYE = Layout("a folder per eye", r"(.+)/[^/]+")
UNLABELLED = Layout(
    "no known layout", r"[^/]+", "Put each eye's images in a folder, give a pattern, or give a list with an eye column."
)


def pattern_layout(pattern: str) -> Layout:
    """A user's own layout, such as `{subject}/{side}/*` or `{eye:3}_*`."""
    pieces = re.split(r"(\{[^{}]*\}|\*+|\?)", pattern.strip().replace("\\", "/").strip("/"))
    if pieces[-1].lower().endswith(tuple(SUFFIXES)):
        pieces[-1] = pieces[-1].rpartition(".")[0]
    fields = [piece[1:-1].partition(":")[0] for piece in pieces[1::2] if piece.startswith("{")]
    expression = "".join(_wildcard(piece) if k % 2 else re.escape(piece) for k, piece in enumerate(pieces))
    if not {"eye", "subject"} & set(fields) or len(set(fields)) < len(fields):
        raise IrisError("A pattern needs {eye} or {subject}, and each field once, as in {subject}/{side}/*.")
    alone = "eye" not in fields and "side" not in fields
    return Layout(f"the pattern {pattern}", expression, "With no {side}, a person's two eyes count as one." * alone)


def _wildcard(piece: str) -> str:
    if not piece.startswith("{"):
        return "[^/]" if piece == "?" else "[^/]*"
    if not (field := re.fullmatch(r"\{(eye|subject|side)(?::([1-9]\d?))?\}", piece)):
        raise IrisError(f"A pattern has no field {piece}; use {{eye}}, {{subject}}, {{side}}, * and ?.")
    name, width = field.groups()
    text = f"[^/]{{{width}}}" if width else "left|right|[^/]+?" if name == "side" else "[^/]+?"
    return f"(?P<{name}>{text})"


def read_eyes(names: Sequence[str], parents: str = "", pattern: str | None = None) -> tuple[Layout, list[str]]:
    """The layout that most names follow, and each one's eye. `parents` is the path of the folder that holds them."""
    paths = [f"{parents}/{name}" for name in names]
    layout = pattern_layout(pattern) if pattern else _database(paths[:: max(1, len(paths) // PROBED)])
    if layout:
        return layout, [layout.eye(path) or "" for path in paths]
    folders = [name.rpartition("/")[0] for name in names]
    if len(distinct := set(folders) - {""}) < 2:
        return UNLABELLED, [""] * len(names)
    shared = commonpath([folder.lstrip("/").rpartition("/")[0] for folder in distinct])
    return FOLDER_PER_EYE, [folder.lstrip("/").removeprefix(shared).lstrip("/") for folder in folders]


def _database(probe: Sequence[str]) -> Layout | None:
    fits = [sum(layout.eye(path) is not None for path in probe) for layout in DATABASES]
    return DATABASES[fits.index(max(fits))] if 2 * max(fits) > len(probe) else None


def describe(layout: Layout, eyes: Sequence[str]) -> str:
    """How the names were read, in a sentence or two."""
    missing = eyes.count("")
    gap = f"{missing} of {len(eyes)} names do not fit, so have no eye." if 0 < missing < len(eyes) else ""
    return " ".join(filter(None, [f"Names read as {layout.name}.", layout.caveat, gap]))
