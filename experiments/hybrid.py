"""Cremer 2012, chapter 7."""

import numpy as np
from common import main, table

from irisstudio import Eye, make_matcher

NAMES = ("cremer", "krichen", "cremer-hybrid")


def run(study):
    """Daugman against Krichen, both with selection, against the hybrid: by band, off-angle, and in time."""
    hybrid = make_matcher("cremer-hybrid")
    is_off = np.array([isinstance(eye, Eye) and hybrid.encode(eye)["off_angle"].item() for eye in study.eyes])
    groups = {f"GlobQ1 {band}": where for band, where in study.bands.items()} | {"Off-angle": ~study.both(~is_off)}
    samples = {"All": study.sample(True, 3000, 3000)}
    samples |= {group: study.sample(where, 1000, 1000) for group, where in groups.items()}
    found = {group: [study.scores(make_matcher(name), pairs) for name in NAMES] for group, pairs in samples.items()}
    rows = [[group, row[0].counts(), *(scores.eer() for scores in row)] for group, row in found.items()]
    rows.append(
        ["Milliseconds a pair", "", *(f"{1000 * each.seconds / len(each.distance):.2f}" for each in found["All"])]
    )
    table(f"EER %, with {is_off.sum()} off-angle images", ["Pairs", "Genuine + impostor", *NAMES], rows)


if __name__ == "__main__":
    main(run)
