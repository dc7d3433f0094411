"""Rodrigues et al., Table I."""

from itertools import compress

import numpy as np
from common import main, table

from irisstudio import make_matcher, train


def run(study):
    """Least occluded or uniform points, with or without a mask. Half of the eyes give the points, half the pairs."""
    _, eye_numbers = np.unique(study.labels, return_inverse=True)
    is_training = eye_numbers % 2 == 0
    model = train("points", study.dataset.subset(compress(study.dataset.images, is_training)))
    pairs = study.sample(study.pairs_among(~is_training))
    rows = []
    for points in ("least-occluded", "uniform"):
        for mask in (True, False):
            scores = study.scores(make_matcher("rodrigues", [model], points=points, mask=mask), pairs)
            rows.append([points, "yes" if mask else "no", scores.eer(), scores.frr(1e-3)])
    table(f"Application points, on {scores.counts()} pairs", ["Points", "Mask", "EER %", "FRR % at FAR 1e-3"], rows)


if __name__ == "__main__":
    main(run)
