"""One reason why a pair fails."""

from dataclasses import dataclass
from typing import Literal

from irisstudio.core.diagnosis.fixes import Fix

CauseKind = Literal[
    "boundary",
    "eyelid",
    "rotation",
    "occlusion",
    "dilation",
    "blur",
    "noise",
    "texture",
    "glare",
    "small",
    "gaze",
    "edge",
    "threshold",
    "pattern",
    "label",
    "unusable",
    "unknown",
]
TITLES: dict[CauseKind, str] = {
    "boundary": "Misplaced boundary",
    "eyelid": "Unmasked eyelid",
    "rotation": "Rotation beyond the search",
    "occlusion": "Little shared iris",
    "dilation": "Different dilation",
    "blur": "Blur",
    "noise": "Noise",
    "texture": "Weak or dark texture",
    "glare": "Reflections or lashes",
    "small": "Small iris",
    "gaze": "Off-angle gaze",
    "edge": "Doubtful boundaries",
    "threshold": "Strict threshold",
    "pattern": "Shared pattern",
    "label": "Likely wrong label",
    "unusable": "No usable iris",
    "unknown": "Cannot tell",
}


@dataclass(frozen=True)
class Cause:
    kind: CauseKind
    title: str
    text: str
    """The measurement, as a sentence."""
    weight: float
    """0 to 1: how well it explains a failure. It ranks the causes, and is no probability."""
    image: str | None = None
    """`A` or `B`, if the fault lies in one of them."""
    fix: Fix | None = None


def cause_of(
    kind: CauseKind, text: str, weight: float, image: str | None = None, fix: Fix | None = None, title: str = ""
) -> Cause:
    """Titled after its kind unless a `title` is given, and after its image if it has one."""
    title = title or TITLES[kind]
    return Cause(kind, f"{title} in {image}" if image else title, text, weight, image, fix)
