"""Cremer 2012, chapter 7."""

import numpy as np
from common import eer_row, main, table

from irisstudio import Eye, make_matcher

NAMES = ("cremer", "krichen", "cremer-hybrid")


def run(study):
    """Daugman against Krichen, both with selection, against the hybrid: by band, off-angle, and in time."""
    hybrid = make_matcher("cremer-hybrid")
    is_off = np.array([isinstance(eye, Eye) and hybrid.encode(eye)["off_angle"].item() for eye in study.eyes])
    groups = {f"GlobQ1 {band}": where for band, where in study.bands.items()}
    groups["Off-angle"] = ~study.pairs_among(~is_off)
    samples = {group: study.sample(where, genuine=1000, impostor=1000) for group, where in groups.items()}
    matchers = [make_matcher(name) for name in NAMES]
    by_matcher = [study.scores_by_group(matcher, samples) for matcher in matchers]
    rows = [eer_row(group, by_matcher) for group in groups]

    timed_pairs = study.sample(genuine=500, impostor=500)
    timed = [study.scores(matcher, timed_pairs) for matcher in matchers]
    milliseconds = [f"{1000 * scores.seconds / len(timed_pairs):.2f}" for scores in timed]
    rows.append(["Milliseconds a pair", timed[0].counts(), *milliseconds])
    table(f"EER %, with {is_off.sum()} off-angle images", ["Pairs", "Genuine + impostor", *NAMES], rows)


if __name__ == "__main__":
    main(run)
