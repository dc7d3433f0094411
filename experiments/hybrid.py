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
    matchers = list(map(make_matcher, NAMES))
    samples = {group: study.sample(where, 1000, 1000) for group, where in groups.items()}
    found = [study.scores_by_group(matcher, samples) for matcher in matchers]
    rows = [[group, found[0][group].counts(), *(each[group].eer() for each in found)] for group in groups]
    timed = [study.scores(matcher, study.sample(True, 500, 500)) for matcher in matchers]
    rows.append(
        ["Milliseconds a pair", timed[0].counts(), *(f"{1000 * s.seconds / len(s.distance):.2f}" for s in timed)]
    )
    table(f"EER %, with {is_off.sum()} off-angle images", ["Pairs", "Genuine + impostor", *NAMES], rows)


if __name__ == "__main__":
    main(run)
