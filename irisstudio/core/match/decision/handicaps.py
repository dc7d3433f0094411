"""What can keep two images of one eye apart: how each thing is measured, and how it is put into words."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from irisstudio.core.match.decision.condition import Condition

HandicapKind = Literal[
    "small", "unsure", "closed", "wide-pupil", "texture", "noise", "blur", "glare", "occlusion", "dilation", "gaze"
]
ROUNDING = 0.7  # grey levels; in a smooth image the steps between 8-bit levels would otherwise pass for noise
AMPLE_RADIUS = 100  # pixels; more add nothing to the strip


@dataclass(frozen=True)
class ImageHandicap:
    kind: HandicapKind
    measure: Callable[[Condition], float]
    """Higher is worse."""


@dataclass(frozen=True)
class PairHandicap:
    kind: HandicapKind
    measure: Callable[[Condition, Condition, float], float]
    """Of both images, and the share of the strip that is usable in both. Higher is worse."""


def _doubt(image: Condition) -> float:
    """Boundaries that come with no confidence, such as a person's, are believed."""
    return 0.0 if image.confidence is None else 1 - image.confidence


# The fitted model holds a row for each of these, in this order: run recipes/outlook.py after any change.
OF_AN_IMAGE = (
    ImageHandicap("small", lambda image: math.log(max(AMPLE_RADIUS / image.radius, 1))),
    ImageHandicap("unsure", _doubt),
    ImageHandicap("closed", lambda image: image.pupil_hidden),
    ImageHandicap("closed", lambda image: image.limbus_hidden * image.dilation),
    ImageHandicap("wide-pupil", lambda image: image.dilation),
    ImageHandicap("texture", lambda image: -math.log(image.contrast[2])),
    ImageHandicap("texture", lambda image: -math.log(image.brightness + 8)),
    ImageHandicap("noise", lambda image: math.log(image.contrast[0] / (image.contrast[2] + ROUNDING) ** 1.5)),
    ImageHandicap("blur", lambda image: math.log(image.contrast[3] / image.contrast[1])),
    ImageHandicap("blur", lambda image: math.log(image.contrast[3] / image.contrast[2])),
    ImageHandicap("glare", lambda image: math.log(image.glare)),
)
OF_A_PAIR = (
    PairHandicap("occlusion", lambda a, b, shared: -math.log(shared + 0.02)),
    PairHandicap("dilation", lambda a, b, shared: abs(a.dilation - b.dilation)),
    PairHandicap("gaze", lambda a, b, shared: abs(a.pupil_offset - b.pupil_offset)),
    PairHandicap("gaze", lambda a, b, shared: abs(a.pupil_shape - b.pupil_shape)),
)


def about_image(kind: HandicapKind, name: str, image: Condition) -> str:
    """The measurement behind a handicap of the image called `name`, as a sentence."""
    finest, fine, middle, coarse = image.contrast
    return {
        "small": f"The iris in {name} is only {2 * image.radius:.0f} pixels across.",
        "unsure": f"The segmenter is unsure of the boundaries in {name} (confidence {1 - _doubt(image):.2f}).",
        "closed": (
            f"The eyelids in {name} hide {image.limbus_hidden:.0%} of the iris's rim and {image.pupil_hidden:.0%} of "
            f"the pupil's, which spans {image.dilation:.0%} of the iris; hidden rims are guesses."
        ),
        "wide-pupil": f"The pupil in {name} spans {image.dilation:.0%} of the iris, which leaves a narrow ring.",
        "texture": (
            f"The texture in {name} is weak: it varies by {middle:.1f} grey levels, at a brightness of "
            f"{image.brightness:.0f} of 255."
        ),
        "noise": f"The iris in {name} is noisy: its grain has {finest / coarse:.0%} of the coarse texture's contrast.",
        "blur": f"The iris in {name} is blurred: fine detail has {fine / coarse:.0%} of the coarse texture's contrast.",
        "glare": (
            f"Reflections or lashes lie over the iris in {name}, with {image.glare:.0f} times the texture's contrast."
        ),
    }[kind]


def about_pair(kind: HandicapKind, a: Condition, b: Condition, shared: float) -> str:
    return {
        "occlusion": (
            f"Only {shared:.0%} of the iris is usable in both images: {a.usable:.0%} in A and {b.usable:.0%} in B."
        ),
        "dilation": (
            f"The pupil spans {a.dilation:.0%} of the iris in A and {b.dilation:.0%} in B, and the iris stretches "
            "unevenly."
        ),
        "gaze": (
            f"The pupil's place differs by {abs(a.pupil_offset - b.pupil_offset):.0%} of the iris's radius and its "
            f"shape by {abs(a.pupil_shape - b.pupil_shape):.0%}, as when the gaze differs or a boundary is off."
        ),
    }[kind]
