"""A simulated annotator, who clicks on the true edge where the outliner's last answer was most wrong."""

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.segment.network.training.samples import Sample
from irisstudio.core.segment.network.training.shots import enlarged
from irisstudio.core.segment.network.views import PUPIL, STRIDE, VISIBLE, click_input

AIM = 0.6  # view pixels by which a click misses the edge
ATTENTION = 3.0  # how much more the loss weighs at a click


def _worst_point(sample: Sample, logits: Array, part: int, rng: np.random.Generator) -> tuple[float, Array]:
    """How wrong an answer is near its worst point on one true edge, and that point in view pixels."""
    truth, weights = sample["maps"], sample["weights"]
    seen = (weights[part] > 0.9) & ((truth[VISIBLE] > 0.8) | (part == VISIBLE))
    wrong = np.abs((logits[part] > 0) - truth[part]) > 0.6
    mistakes = cv2.GaussianBlur((wrong & seen).astype(np.float32), (0, 0), 2.5)
    on_edge = (np.abs(enlarged(truth[part]) - 0.5) < 0.05) & (enlarged(seen.astype(np.float32)) > 0.9)
    rows, columns = np.nonzero(on_edge)
    if not len(rows):
        return -1.0, np.zeros(2)
    merits = (mistakes[rows // STRIDE, columns // STRIDE] + 0.01) * rng.uniform(0.6, 1, len(rows))
    best = merits.argmax()
    return float(merits[best]), np.array([columns[best], rows[best]]) + rng.normal(0, AIM, 2)


def with_click(sample: Sample, logits: Array, rng: np.random.Generator) -> Sample:
    """The sample with one more click, given the outliner's `logits` for it."""
    points = (_worst_point(sample, logits, part, rng) for part in (PUPIL, VISIBLE))
    merit, click = max(points, key=lambda point: point[0])
    if merit < 0:
        return sample
    image = sample["image"].copy()
    image[2:] = np.maximum(image[2:], click_input(click[None], image.shape[1]))
    return sample | {"image": image}
