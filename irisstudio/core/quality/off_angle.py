"""How far the eye looks away from the camera, by where the lamp's reflection falls (Cremer 2012, 7.2)."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np

from irisstudio.core.arrays import Array, sample
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.models import Model

FLAG = KIND = "off-angle"
THESIS_THRESHOLD = 1.0
FALSE_POSITIVES = 0.015
FEWEST_STRAIGHT = 10

RADIUS = 80  # pixels of the view to the iris's radius, so that no size below depends on the sensor
WIDEST_SPOT = 21
LEAST_CONTRAST = 50  # grey levels above the surroundings
LEAST_ROUNDNESS = 0.3


@dataclass(frozen=True)
class OffAngle:
    score: float
    """The distance from the reflection to the pupil's centre, in pupil radii."""
    x: float
    y: float
    radius: float
    """The reflection that was used, in image pixels."""


def off_angle(eye: Eye) -> OffAngle | None:
    """The score of the brightest, roundest and sharpest spot on the cornea; None if there is no such spot."""
    pupil, limbus = eye.segmentation.boundaries()
    scale = limbus.radius / RADIUS
    steps = np.arange(-1.1 * RADIUS, 1.1 * RADIUS) * scale
    x, y = np.meshgrid(limbus.x + steps, limbus.y + steps)
    view = sample(eye.grey, x, y)
    raised = cv2.morphologyEx(view, cv2.MORPH_TOPHAT, np.ones((WIDEST_SPOT, WIDEST_SPOT), np.uint8))
    grid = x[:1], y[:, :1]
    on_cornea = (limbus.level(*grid) <= 0.9) & eye.segmentation.between_lids(*grid)
    raised[~on_cornea] = 0

    # A spot stands well above its surroundings, and is nearly as bright as the brightest.
    stands_out = raised > max(LEAST_CONTRAST, raised.max() / 2)
    brightest = view[raised > 0].max(initial=0)
    spots = stands_out & (view > 0.6 * brightest)
    _, labels, boxes, centres = cv2.connectedComponentsWithStats(spots.view(np.uint8))
    merits = []
    for label, (left, top, width, height, _) in enumerate(boxes[1:], 1):  # 0 is the background
        box = np.s_[top : top + height, left : left + width]
        merits.append(_merit(labels[box] == label, view[box], raised[box]))
    if not any(merits):
        return None

    main = 1 + int(np.argmax(merits))
    at_x, at_y = (centres[main] * scale + (x[0, 0], y[0, 0])).tolist()
    score = math.hypot(at_x - pupil.x, at_y - pupil.y) / pupil.radius
    radius = scale * math.sqrt(boxes[main, cv2.CC_STAT_AREA] / math.pi)
    return OffAngle(score, at_x, at_y, radius)


def _merit(spot: Array, grey: Array, raised: Array) -> float:
    """How much a bright spot looks like the lamp's reflection, by its roundness, its size and its brightness."""
    points = np.argwhere(spot)
    if len(points) < 2:
        return 0.0
    narrow, wide = np.linalg.eigvalsh(np.cov(points.T, bias=True)) + 1 / 12
    roundness = math.sqrt(narrow / wide)
    if roundness < LEAST_ROUNDNESS:
        return 0.0
    return float(roundness * len(points) ** 0.25 * grey[spot].mean() * raised[spot].mean() ** 2)


def threshold(model: Model) -> float:
    return float(model.checked(threshold=())[0])


def is_off_angle(eye: Eye) -> bool:
    """Whether a person flagged the image, or its score is past the threshold of the model in use."""
    if FLAG in eye.flags:
        return True
    found = off_angle(eye)
    return found is not None and found.score > threshold(eye.models[KIND])


def calibrate(
    straight: Sequence[float], flagged: Sequence[float], name: str, false_positives: float = FALSE_POSITIVES
) -> Model:
    """The threshold that this share of the unflagged images' scores pass, with the ROC of Figure 7.1.

    With nothing flagged there is no ROC, and no reason to go below the thesis's one pupil radius.
    """
    if not 0 <= false_positives < 1:
        raise IrisError(f"The share of false positives is a fraction from 0 to under 1, not {false_positives:g}.")
    if len(straight) < FEWEST_STRAIGHT:
        raise IrisError(
            f"Calibration needs at least {FEWEST_STRAIGHT} unflagged images with a reflection, "
            f"and there are {len(straight)}."
        )
    limit = float(np.quantile(straight, 1 - false_positives, method="higher"))
    limit = limit if flagged else max(limit, THESIS_THRESHOLD)
    arrays = {"threshold": np.array(limit)}
    info = {
        "straight": len(straight),
        "flagged": len(flagged),
        "false_positives": float(np.mean(np.array(straight) > limit)),
    }
    if flagged:
        cuts = np.unique([-1, *straight, *flagged])
        arrays["false_positives"] = 1 - np.searchsorted(np.sort(straight), cuts, "right") / len(straight)
        arrays["false_negatives"] = np.searchsorted(np.sort(flagged), cuts, "right") / len(flagged)
        info["false_negatives"] = float(np.mean(np.array(flagged) <= limit))
    return Model(KIND, name, arrays, info)


def describe(model: Model) -> str:
    info = model.info
    text = f"Off-angle starts at {threshold(model):.2f} pupil radii"
    with suppress(KeyError, TypeError, ValueError):  # with nothing flagged there are no false negatives
        text += f", which marks {info['false_positives']:.1%} of {info['straight']} unflagged images"
        text += f" and misses {info['false_negatives']:.0%} of {info['flagged']} flagged ones"
    return f"{text}."
