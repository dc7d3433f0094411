"""What the terms of art mean, for tooltips. One text for a term, wherever it is shown."""

import re

GLOSSARY = {
    "auc": "AUC: the chance that a patch of good texture scores above one of eyelid, lashes or reflection. 1 is best.",
    "blind": "Blind mode hides proposals, distances and other layers, for an independent second opinion.",
    "det": "DET curve: the false rejects against the false accepts, as the threshold moves. Lower left is better.",
    "distance": "How unlike two irises are. Lower is more alike; at or under the threshold, the pair matches.",
    "d_prime": "d′: the gap between the genuine and the impostor distances, in standard deviations. More is better.",
    "e1": "E1: the share of the image's pixels on which the two masks disagree. 0 is best.",
    "e2": "E2: the mean of the shares of iris that is missed and of background that is taken for iris. 0 is best.",
    "eer": "Equal error rate: the rate at the threshold where false accepts and false rejects are equally likely.",
    "f1": "F1: twice the area that two masks share, over the sum of their areas. 1 is best.",
    "far": "False accept rate: the share of pairs of different eyes that are taken for a match.",
    "frr": "False reject rate: the share of pairs of the same eye that are not taken for a match.",
    "genuine": "A genuine pair is two images of the same eye.",
    "globq": "GlobQ sums up a pair's local quality. GlobQ1 is its mean; GlobQ2, 3 and 4 are the shares of points "
    "where it is above 0.2, 0.1 and 0.05.",
    "hausdorff": "Hausdorff distance: the widest gap between two boundaries, in pixels.",
    "impostor": "An impostor pair is two images of different eyes.",
    "iou": "Intersection over union: the area that two masks share, over the area that either covers. 1 is best.",
    "kappa": "Cohen's kappa: agreement beyond what chance would give. 1 is perfect, and 0 is chance.",
    "layer": "A layer is one annotator's, one segmenter's or one import's annotations of the images.",
    "mate": "A mate is another image of the same eye.",
    "n_m": "N/M: the share of the grid's M points that are used, taking the N of best quality.",
    "q": "Q: local quality, from 0 to 1. It is high where the iris shows texture that is good for matching.",
    "threshold": "The largest distance that still counts as a match.",
}
AS_SHOWN = {
    "AUC": "auc",
    "DET": "det",
    "EER": "eer",
    "FAR": "far",
    "FRR": "frr",
    "d′": "d_prime",
    "GlobQ[1-4]?": "globq",
    "N/M": "n_m",
    "Q": "q",
    "[Gg]enuine": "genuine",
    "[Ii]mpostors?": "impostor",
    "Threshold": "threshold",
}
"""Patterns for how the terms are written in the titles of plots, tables and counts."""


def terms_in(text: str) -> str:
    """The glossary's words on the terms that a title uses; empty if it uses none."""
    return "\n".join(GLOSSARY[key] for term, key in AS_SHOWN.items() if re.search(rf"\b{term}(?!\w)", text))
