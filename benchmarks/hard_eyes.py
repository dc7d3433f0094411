"""The default segmenter on hard images, with and without clicks: python benchmarks/hard_eyes.py DATA

DATA holds the bench sets of docs/data.md. Times are CPU times on one core.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from sklearn.datasets import load_sample_images
from targets import Targets
from truth import mask_kind, mask_like, overlap, plane_of

import irisstudio
from irisstudio.core.metrics.overlap import mask_scores
from irisstudio.core.segment.from_mask import convex_hull
from irisstudio.core.segment.proposals import find_eyes, propose_near, with_clicks
from irisstudio.core.segmentation import DOUBTFUL, Failure, Segmentation
from irisstudio.core.synthetic.eye import Capture, render

LEAST_IOU = {"dim": 0.91, "inp": 0.90, "ubiris2": 0.935, "mmu1": 0.925, "interval": 0.9615, "iitd": 0.9485}
LEAST_IOU_AFTER_CLICKS = {"dim": 0.95, "inp": 0.94, "mmu1": 0.95}
CLICKS, CLICKED_IMAGES = 3, 150
POOR, GOOD, MISSED = 0.8, 0.9, 0.3  # IoU
PUPIL_CLASS = 3
NEGATIVES = 200  # of each kind


def images_of(folder, most=None):
    dataset = irisstudio.open_dataset(folder / "labels.csv")
    for image in dataset.images[:: -(-len(dataset.images) // most) if most else 1]:
        yield image, dataset.read(image), plane_of(folder, "masks", image) > 127


def pupil_overlap(found, classes):
    """Of the pupil's visible part."""
    if isinstance(found, Failure) or found.pupil is None:
        return 0.0
    ours = Segmentation(limbus=found.pupil).mask(classes.shape) & (classes > 0)
    return mask_scores(classes == PUPIL_CLASS, ours)["iou"]


def measure_proposals(name, folder, segmenter, targets):
    """Returns each image's IoU and confidence."""
    scored, counts, pupils, seconds = [], [], [], []
    for image, pixels, truth in images_of(folder):
        started = time.process_time()
        eyes = find_eyes(segmenter, pixels)
        seconds.append(time.process_time() - started)
        found = eyes if isinstance(eyes, Failure) else eyes[0]
        counts.append(0 if isinstance(eyes, Failure) else len(eyes))
        scored.append((overlap(found, truth, mask_kind(folder)), found.confidence if counts[-1] else 0))
        classes = plane_of(folder, "classes", image)
        if classes is not None and (classes == PUPIL_CLASS).any():
            pupils.append(pupil_overlap(found, classes))
    targets.at_least(f"{name}, mean IoU", np.mean(scored, 0)[0], LEAST_IOU[name])
    targets.at_most(f"{name}, refused, %", 100 * np.mean(np.equal(counts, 0)), 1)
    targets.at_most(f"{name}, with an extra eye, %", 100 * np.mean(np.greater(counts, 1)), 0.2)
    targets.at_most(f"{name}, median ms", 1000 * np.median(seconds), 9)
    if pupils:
        targets.at_least(f"{name}, pupil IoU", np.mean(pupils), 0.75)
    return scored


def farthest(distances, among):
    row, column = np.unravel_index(np.where(among, distances, -1).argmax(), among.shape)
    return float(column), float(row)


def rim_of(mask):
    return mask & ~cv2.erode(mask.astype(np.uint8), np.ones((3, 3), np.uint8)).astype(bool)


def distance_from(mask):
    return cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 5)


def filled_in(mask, kind):
    """Clicks move curves, so the notches of lashes and glints are filled. A ring keeps its deepest hole, the pupil."""
    if not mask.any():
        return mask
    hull = convex_hull(mask)
    holes = cv2.morphologyEx((hull & ~mask).astype(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    if kind == "disc" or not holes.any():
        return hull
    _, numbers = cv2.connectedComponents(holes)
    column, row = map(int, farthest(distance_from(holes == 0), hull))
    return hull & (numbers != numbers[row, column])


def correct(pixels, truth, kind, segmenter, seconds):
    """The IoU after each click of an annotator who always clicks where the true edge is farthest from ours."""
    found, clicks, overlaps = segmenter.segment(pixels), [], []
    for _ in range(CLICKS):
        mask = filled_in(mask_like(found, kind, truth.shape), kind)
        overlaps.append(mask_scores(truth, mask)["iou"])
        if isinstance(found, Failure) or (overlaps[-1] < MISSED and len(overlaps) == 1):
            found = propose_near(segmenter, pixels, farthest(distance_from(~convex_hull(truth)), truth))
            continue
        clicks.append(farthest(distance_from(rim_of(mask)), rim_of(truth)))
        started = time.process_time()
        found = with_clicks(segmenter, pixels, found, clicks)
        seconds.append(time.process_time() - started)
    mask = filled_in(mask_like(found, kind, truth.shape), kind)
    return [*overlaps, mask_scores(truth, mask)["iou"]]


def measure_clicks(name, folder, segmenter, targets):
    kind = "disc" if mask_kind(folder) == "disc" else "iris"
    overlaps, seconds = [], []
    for _, pixels, marked in images_of(folder, CLICKED_IMAGES):
        overlaps.append(correct(pixels, filled_in(marked, kind), kind, segmenter, seconds))
    print(f"{name}, mean IoU by clicks:", np.mean(overlaps, 0).round(3))
    targets.at_least(f"{name}, after {CLICKS} clicks", np.mean(overlaps, 0)[-1], LEAST_IOU_AFTER_CLICKS[name])
    targets.at_most(f"{name}, clicks that cost over 0.01, %", 100 * np.mean(np.diff(overlaps) < -0.01), 5)
    targets.at_most(f"{name}, median ms a click", 1000 * np.median(seconds), 30)


def closed_eyes():
    for number in range(NEGATIVES):
        yield render(number, replace(Capture.wild(2**20 + number, 400, 300), openness=0.0)).image


def photographs():
    """Parts of scikit-learn's two sample photographs, a temple and a flower, which no training saw."""
    rng = np.random.default_rng(0)
    for photograph in load_sample_images().images * (NEGATIVES // 2):
        height = rng.integers(100, len(photograph))
        top, left = (
            rng.integers(size - side + 1)
            for size, side in zip(photograph.shape, (height, height * 4 // 3), strict=False)
        )
        yield np.rot90(photograph[top : top + height, left : left + height * 4 // 3], rng.integers(4)).copy()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    cv2.setNumThreads(1)
    segmenter, targets = irisstudio.make_segmenter(), Targets()

    scored = [measure_proposals(name, data / f"{name}-bench", segmenter, targets) for name in LEAST_IOU]
    iou, confidence = np.concatenate(scored).T
    targets.at_least("Poor proposals held back, %", 100 * np.mean(confidence[(iou > 0) & (iou < POOR)] < DOUBTFUL), 90)
    targets.at_most("Good proposals held back, %", 100 * np.mean(confidence[iou > GOOD] < DOUBTFUL), 10)
    for name in LEAST_IOU_AFTER_CLICKS:
        measure_clicks(name, data / f"{name}-bench", segmenter, targets)
    for title, pictures in (("Closed synthetic eyes", closed_eyes()), ("Photographs of no eye", photographs())):
        refused = [isinstance(segmenter.segment(picture), Failure) for picture in pictures]
        targets.at_least(f"{title} refused, %", 100 * np.mean(refused), 98)
    targets.finish()
