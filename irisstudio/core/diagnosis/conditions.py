"""The causes that lie in how the images were taken. The fitted outlook says what each costs; this names them."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from irisstudio.core.diagnosis.cause import Cause, CauseKind, cause_of
from irisstudio.core.match.decision.condition import Condition
from irisstudio.core.match.decision.handicaps import HandicapKind, about_image, about_pair
from irisstudio.core.match.decision.outlook import NAMES, Outlook

KINDS: dict[HandicapKind, tuple[CauseKind, str]] = {
    "small": ("small", ""),
    "unsure": ("edge", ""),
    "closed": ("occlusion", "Half-closed eye"),
    "wide-pupil": ("dilation", "Wide pupil"),
    "texture": ("texture", ""),
    "noise": ("noise", ""),
    "blur": ("blur", ""),
    "glare": ("glare", ""),
    "occlusion": ("occlusion", ""),
    "dilation": ("dilation", ""),
    "gaze": ("gaze", "Different gaze, or a boundary that is off"),
}
"""Each handicap's kind of cause, and its title if that is not the kind's."""

# Where a person would use these words. They choose among names, and change no verdict.
HALF_CLOSED = 0.6  # of the iris's rim is hidden
PUPIL_TOUCHED = 0.05  # of the pupil's rim
WIDE_PUPIL = 0.45  # of the iris
DILATION_GAP = 0.12
SMALL_RADIUS = 60  # pixels
LESS_DETAIL = 0.7  # of the other image's fine detail
LESS_TEXTURE = 0.4  # of the other image's, in like light
LITTLE_SHARED = 0.3  # of the strip
# Where each is taken to be enough to fail a pair alone.
FATAL_DILATION_GAP = 0.36
FATAL_DETAIL = 0.3
FATAL_SHARED = 0.1
HEAVIEST = 0.9  # a fix that is shown to work comes before any condition


def condition_causes(outlook: Outlook, images: tuple[Condition, Condition], shared: float) -> Iterator[Cause]:
    """The causes that lie in the state of the images, such as blur or a wide pupil.

    One fault shows in several measures, so their costs are first gathered under the name of that fault.
    """
    shares: defaultdict[tuple[HandicapKind, str | None], float] = defaultdict(float)
    for handicap in outlook.handicaps:
        shares[_root(handicap.kind, handicap.image, images)] += handicap.share
    for key, share in _beyond_the_train_sets(images, shared).items():
        if share:
            shares[key] = max(shares[key], share)
    for (root, name), share in shares.items():
        kind, title = KINDS[root]
        if name is None:
            text = about_pair(root, *images, shared)
        else:
            image = images[NAMES.index(name)]
            text = about_image(root, name, image)
            if root == "closed" and image.dilation > WIDE_PUPIL:
                title += " with a wide pupil"
        yield cause_of(kind, text, HEAVIEST * min(share, 1), name, title=title)


def _beyond_the_train_sets(
    images: tuple[Condition, Condition], shared: float
) -> dict[tuple[HandicapKind, str | None], float]:
    """The train sets hold few pairs that differ much in dilation or sharpness, or that share little iris.

    So the outlook underrates those.
    """
    gap = abs(images[0].dilation - images[1].dilation)
    details = [_fine_detail(image) for image in images]
    return {
        _root("occlusion", None, images): float(np.interp(shared, (FATAL_SHARED, LITTLE_SHARED), (1, 0))),
        ("dilation", None): float(np.interp(gap, (DILATION_GAP, FATAL_DILATION_GAP), (0, 1))),
        ("blur", NAMES[details[1] < details[0]]): float(
            np.interp(min(details) / max(details), (FATAL_DETAIL, LESS_DETAIL), (1, 0))
        ),
    }


def _root(kind: HandicapKind, name: str | None, images: tuple[Condition, Condition]) -> tuple[HandicapKind, str | None]:
    """The fault, and the image, that a handicap most likely comes from."""
    side = NAMES.index(name) if name else int(images[1].usable < images[0].usable)
    image = images[side]
    other = images[1 - side]
    is_half_closed = image.limbus_hidden > HALF_CLOSED or image.pupil_hidden > PUPIL_TOUCHED
    if kind in ("closed", "wide-pupil", "occlusion") and is_half_closed:
        return "closed", NAMES[side]
    if kind in ("closed", "wide-pupil") and image.dilation - other.dilation > DILATION_GAP:
        return "dilation", None
    if kind == "closed":
        return "occlusion", None
    if kind in ("blur", "texture") and image.radius < SMALL_RADIUS:
        return "small", NAMES[side]
    if kind in ("texture", "glare") and _fine_detail(image) < LESS_DETAIL * _fine_detail(other):
        return "blur", NAMES[side]
    # In a strong blur the finest detail is all noise. But an eye does not lose its texture between two images.
    if kind == "texture" and _texture(image) < LESS_TEXTURE * _texture(other):
        return "blur", NAMES[side]
    return kind, name


def _texture(image: Condition) -> float:
    return image.contrast[2] / (image.brightness + 1)


def _fine_detail(image: Condition) -> float:
    return image.contrast[1] / image.contrast[3]
