"""How far to trust an answer of the outliner."""

import math

import numpy as np

from irisstudio.core.arrays import sigmoid
from irisstudio.core.segment.network.outliner import Answer
from irisstudio.core.segment.network.views import IS_EYE, LOG_ERROR, SHOWS_PUPIL

DOUBTFUL_ERROR = 0.076  # the foreseen shortfall of IoU at which the confidence is a half
STEEPNESS = 4.0
LEAST_PUPIL_CHANCE = 0.25
EYE_DOUBT = 3.5  # logits; real things look more like an eye than the made-up ones of the training did
HALF_SHARP = 0.55


def eye_chance(answer: Answer) -> float:
    """From 0 to 1: whether the view shows an open eye at all."""
    if answer.circle is None:
        return 0.0
    if answer.verdicts is None:  # such a model smears its maps where it sees no eye
        return float(sigmoid(np.array(15 * (answer.sharpness - HALF_SHARP))))
    return float(sigmoid(answer.verdicts[IS_EYE] - EYE_DOUBT))


def shows_pupil(answer: Answer) -> bool:
    return answer.verdicts is None or bool(sigmoid(answer.verdicts[SHOWS_PUPIL]) > LEAST_PUPIL_CHANCE)


def confidence(answer: Answer) -> float:
    """From 0 to 1: whether the mask needs no correcting."""
    if answer.verdicts is None:
        return eye_chance(answer) * answer.sharpness
    return eye_chance(answer) * float(sigmoid(STEEPNESS * (math.log(DOUBTFUL_ERROR) - answer.verdicts[LOG_ERROR])))
