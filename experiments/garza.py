"""Garza Castañón et al., Table 3. The paper does not say how it ranked its images: here it is by mean local quality."""

import numpy as np
from common import main, table

from irisstudio import Eye, make_matcher

ARMS = {f"{cell} x {cell}": make_matcher("garza", cell=cell) for cell in (4, 5, 8, 10)}
ARMS["4 x 4, equalised by tiles"] = make_matcher("garza", equalise="tiles")
KEPT = (100, 90, 80, 70, 60, 50)


def accuracy(scores):
    if not scores.curve:
        return "-"
    eer, _ = scores.curve.equal_error()
    return f"{100 * (1 - eer):.1f}"


def run(study):
    """ARX cell sizes, and accuracy as the worst images are dropped."""
    quality = np.array([eye.thesis_quality.values.mean() if isinstance(eye, Eye) else 0 for eye in study.eyes])
    pairs = study.sample(impostor=50_000)
    rows = []
    for arm, matcher in ARMS.items():
        scores = study.scores(matcher, pairs)
        row = [arm]
        for share in KEPT:
            is_kept = quality >= np.percentile(quality, 100 - share)
            row.append(accuracy(scores.where(study.pairs_among(is_kept)[pairs])))
        rows.append(row)
    title = f"Accuracy % (100 - EER) by the share of images kept, from {scores.counts()} pairs"
    table(title, ["Cell", *(f"{share}%" for share in KEPT)], rows)


if __name__ == "__main__":
    main(run)
