"""Cremer 2012, Appendix A, Table 1. The marked circles come from a circles.csv beside the list, if there is one."""

from dataclasses import replace

import numpy as np
from common import main, table

from irisstudio import Eye, Failure, make_matcher, make_segmenter
from irisstudio.formats.annotations.circles_csv import segmentations_in

ARMS = {"Hough": {"circles": 1, "refine": False}, "One refined circle": {"circles": 1}, "Ten refined circles": {}}


def with_circles(eye, circles):
    """Marked circles with the eyelids that the segmenter found, so that the arms differ in their circles alone."""
    if not isinstance(eye, Eye) or not circles:
        return Failure("There is no segmentation.")
    marked = replace(eye.segmentation, pupil=circles.pupil, limbus=circles.limbus)
    problem = marked.problem()
    return Failure(problem) if problem else replace(eye, segmentation=marked)


def run(study):
    """Lefèvre's four ways to the circles, by the FRR of a masked iris code."""
    dataset = study.dataset
    arms = {}
    for arm, settings in ARMS.items():
        segmented = replace(dataset, segmenter=make_segmenter("lefevre", **settings), layers=())
        arms[arm] = [eye for _, eye in segmented.map_eyes(arm, lambda eye: eye)]
    pairs = study.sample()
    if (path := dataset.listing.root / "circles.csv").exists():
        circles = segmentations_in(path, dataset.listing)
        marks = [circles.get(image.name) for image in dataset.images]
        arms = {"Marked circles": list(map(with_circles, arms["Ten refined circles"], marks)), **arms}
        is_marked = np.array([bool(each and each.pupil) for each in marks])
        pairs = study.sample(study.pairs_among(is_marked))
    found = {arm: study.scores(make_matcher("daugman", variant="mask"), pairs, eyes) for arm, eyes in arms.items()}
    rows = [[arm, scores.eer(), scores.frr(1e-3), scores.frr(1e-4)] for arm, scores in found.items()]
    table(f"Circles, on {found['Hough'].counts()} pairs", ["Circles", "EER %", "FRR % at FAR 1e-3", "at 1e-4"], rows)


if __name__ == "__main__":
    main(run)
