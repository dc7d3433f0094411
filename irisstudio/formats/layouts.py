"""Which eye an image shows, from its path. A person's two eyes are different classes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath


@dataclass(frozen=True)
class Layout:
    name: str
    pattern: str
    """A regular expression for the end of a path without its extension; its groups, joined, name the eye."""
    caveat: str = ""

    def eye(self, path: str) -> str | None:
        """The eye's label; empty if the path fits but does not tell; None if it does not fit."""
        found = re.search(f"(?:^|/)(?:{self.pattern})$", path.rpartition(".")[0], re.IGNORECASE)
        return found and "-".join(_SIDES.get(group.lower(), group) for group in found.groups() if group)


_SIDES = {"l": "L", "left": "L", "r": "R", "right": "R"}

DATABASES = (
    Layout("CASIA Twins", r"S3(\d\d)(\d)([LR])\d\d"),
    Layout("CASIA Interval, Lamp or Thousand", r"S[125](\d{3})([LR])\d\d"),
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
    "no known layout", r"[^/]+", "Put each eye's images in a folder, or give a list with an eye column."
)


def read_eyes(names: Sequence[str], parents: str = "") -> tuple[Layout, list[str]]:
    """The layout that most names follow, and each one's eye. `parents` is the path of the folder that holds them."""
    paths = [str(PurePosixPath(parents, name)) for name in names]
    probe = paths[:: max(1, len(paths) // 50)]
    for layout in DATABASES:
        if 2 * sum(layout.eye(path) is not None for path in probe) > len(probe):
            return layout, [layout.eye(path) or "" for path in paths]
    eyes = [name.rpartition("/")[0] for name in names]
    return (FOLDER_PER_EYE, eyes) if len(set(eyes)) > 1 else (UNLABELLED, [""] * len(names))
