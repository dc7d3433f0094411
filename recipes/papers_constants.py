"""Fit the constants of the papers' segmenters, and print them.

    python recipes/papers_constants.py DATA

They are `BIAS` and `WEIGHTS` in core/segment/papers/plausibility.py, and `WEIGHTS` in core/segment/eyelids.py.
"""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from irisstudio.core.arrays import to_grey
from irisstudio.core.geometry import SIDES, Side
from irisstudio.core.segment import eyelids
from irisstudio.core.segment.from_mask import outline_mask
from irisstudio.core.segment.network.segmenter import Network
from irisstudio.core.segment.network.training.examples import synthetic_example
from irisstudio.core.segment.network.training.scenery import CLUTTER_SIZE, clutter
from irisstudio.core.segment.papers.classic import prepared
from irisstudio.core.segment.papers.daugman import circles
from irisstudio.core.segment.papers.plausibility import is_ring, signs_of
from irisstudio.core.segmentation import Segmentation
from irisstudio.formats.images import read_image
from irisstudio.workflows.datasets.dataset import open_dataset

IMAGES_A_SOURCE = 200
CANDIDATES = 4  # rings of each image
RIGHT, WRONG = 0.12, 0.3  # the worst gap to the true rims, in iris radii
Case = tuple[np.ndarray, Segmentation | None]


def real_cases(folder: Path) -> Iterator[Case]:
    """Images with the curves of people's masks, or else with the network's."""
    dataset = open_dataset(folder / "labels.csv")
    for image in dataset.images[:: len(dataset.images) // IMAGES_A_SOURCE]:
        grey = to_grey(dataset.read(image))
        mask = folder / "masks" / Path(image.name).relative_to("images").with_suffix(".png")
        truth = outline_mask(to_grey(read_image(mask)) > 127) if mask.exists() else Network().segment(grey)
        if isinstance(truth, Segmentation) and not truth.problem():
            yield grey, truth


def made_cases() -> Iterator[Case]:
    """Synthetic eyes, some closed, and pictures of no eye."""
    rng = np.random.default_rng(0)
    for number in range(0, 2 * IMAGES_A_SOURCE, 2):
        example = synthetic_example(number)
        yield to_grey(example.image), example.label.curves if example.label.is_open else None
        yield clutter(CLUTTER_SIZE, rng).astype(np.uint8), None


def gap_between(ring: tuple, truth: Segmentation | None) -> float:
    if truth is None:
        return np.inf
    pairs = zip(ring, truth.boundaries(), strict=True)
    return max(np.hypot(a.x - b.x, a.y - b.y) + abs(a.radius - b.radius) for a, b in pairs) / truth.limbus.radius


def fit_plausibility(cases: list[Case]) -> None:
    signs, is_right = [], []
    for grey, truth in cases:
        for ring in itertools.islice(circles(prepared(grey)), CANDIDATES):
            gap = gap_between(ring, truth)
            if is_ring(*ring) and not RIGHT < gap < WRONG:
                signs.append(signs_of(grey, *ring))
                is_right.append(gap <= RIGHT)
    # Refusing an eye costs more than taking a wrong ring, which a better candidate usually beats.
    regression = LogisticRegression(C=0.3, class_weight={True: 10, False: 1}, max_iter=1000)
    fitted = regression.fit([list(each.values()) for each in signs], is_right)
    print(f"Plausibility, from {sum(is_right)} right rings of {len(is_right)}: BIAS = {fitted.intercept_[0]:.1f}")
    print({name: round(float(weight), 1) for name, weight in zip(signs[0], fitted.coef_[0], strict=True)})


def fit_eyelid(cases: list[Case], side: Side) -> dict[str, int]:
    """The weights under which each true eyelid most surely beats the parabolas that lie away from it."""
    rng = np.random.default_rng(0)
    advantages = []
    for grey, truth in cases:
        if truth is None or truth.lid(side) is None:
            continue
        cues = eyelids.cues_for(grey, *truth.boundaries(), side)
        true_knots = eyelids.knots_of(truth.lid(side), truth.limbus, side)
        away = eyelids.PARABOLAS[np.abs(eyelids.PARABOLAS - true_knots)[:, 1:-1].mean(1) > 0.06]
        curves = np.vstack([true_knots, rng.choice(away, 60)])
        merits = np.stack([eyelids.merit_along(cue, curves) for cue in cues.values()], 1)
        advantages.append(merits[0] - merits[1:])
    both_ways = np.concatenate([*advantages, *(-each for each in advantages)])
    is_true_first = np.arange(len(both_ways)) < len(both_ways) / 2
    fitted = LogisticRegression(C=1, fit_intercept=False, max_iter=1000).fit(both_ways, is_true_first)
    return {name: round(weight) for name, weight in zip(cues, fitted.coef_[0], strict=True)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    masked = [*real_cases(data / "interval-train"), *real_cases(data / "iitd-train")]
    fit_plausibility([*masked, *real_cases(data / "lamp-train"), *made_cases()])
    upper, lower = (fit_eyelid(masked, side) for side in SIDES)
    print("Eyelids:", {name: (upper[name], lower[name]) for name in upper})
