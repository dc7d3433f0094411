"""Fit the model that tells one eye from strangers who share a pattern: python recipes/shared_patterns.py DATA

DATA holds the train sets, each with a labels.csv. Each trial takes a few eyes of one sensor, and gives them all one
simulated watermark or printed lens, or else spoils them in a way that must raise no suspicion.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from matching_sets import RESOURCES, TEXTURED
from scipy.optimize import minimize
from scipy.special import expit

import irisstudio
from irisstudio.core.match.cascade import spoiling, suspicion
from irisstudio.core.match.cascade.suspicion import MEASURES, PATTERNS, Clues, Suspicion
from irisstudio.core.models import Model
from irisstudio.core.segmentation import Occlusion, Raster

ROUNDS = {"lamp-train": 12, "interval-train": 5, "iitd-train": 3, "upol-train": 1, "ubiris2-train": 3}
EYES, IMAGES_AN_EYE = 7, 4  # in a trial
STRANGERS_AN_IMAGE = 8
CANVAS = 170  # a stamp is drawn round an iris of radius 100, this far to each side
SHRINKAGE = 0.05
# Which way each measure may count: 1 for suspicion, and -1 against it. The rest do not count.
FOR_EITHER = {"score": -1, "clear": -1, "ring": 1, "eyelids": -1, "contrast": 1}
DIRECTIONS = {Suspicion.LENS: FOR_EITHER | {"centre": -1, "beside": -1}, Suspicion.WATERMARK: FOR_EITHER | {"turn": -1}}
# What an error costs, where to doubt one eye with no pattern costs 1: to accept strangers, and to doubt one eye under a
# pattern. Most watermarks are painted over, so few strangers are left under one, and each counts for more.
COSTS = {Suspicion.LENS: (0.5, 0.3), Suspicion.WATERMARK: (1, 0.1)}
PLAIN, UNDER_A_PATTERN = "one eye", "one eye under a pattern"


def stamped(eye, seed, rng):
    """One seed puts the same stamp in the same place against every iris, as in crops that are centred on it."""
    limbus, blank = eye.segmentation.limbus, np.zeros((2 * CANVAS, 2 * CANVAS), np.float32)
    circle = irisstudio.Ellipse.circle(CANVAS, CANVAS, 100)
    on_black, on_grey = (spoiling.with_stamp(blank + level, circle, np.random.default_rng(seed)) for level in (0, 1))
    zoom = limbus.radius / 100
    placing = np.array([[zoom, 0, limbus.x - CANVAS * zoom], [0, zoom, limbus.y - CANVAS * zoom]])
    added, hidden = (cv2.warpAffine(each, placing, eye.grey.shape[::-1]) for each in (on_black, 1 - on_grey + on_black))
    return segmented_again(eye, added + (1 - hidden) * eye.grey, rng)


def with_lens(eye, seed, rng):
    picture = eye.grey.astype(np.float32)
    printed = spoiling.with_printed_lens(picture, eye.segmentation.limbus, np.random.default_rng(seed))
    return segmented_again(eye, printed, rng)


def poorly_taken(eye, seed, rng):
    camera = replace(spoiling.Camera.random(np.random.default_rng(seed)), radius=np.inf)
    return segmented_again(eye, camera.take(eye.grey.astype(np.float32), eye.segmentation.limbus.radius, rng)[0], rng)


def with_misplaced_pupil(eye, seed, rng):
    """Its ring agrees while its centre does not, as under a lens."""
    pupil, limbus = eye.segmentation.boundaries()
    offset = (rng.normal(0, 0.05, 2).clip(-0.1, 0.1) * limbus.radius).tolist()
    return replace(eye, segmentation=replace(eye.segmentation, pupil=pupil.moved(*offset)))


def half_closed(eye, seed, rng):
    """The upper half is hidden, and lashes hang over the rest."""
    limbus, (y, _) = eye.segmentation.limbus, np.indices(eye.grey.shape)
    lid = limbus.y + rng.uniform(-0.3, 0.1) * limbus.radius
    roots = np.column_stack([limbus.x + rng.uniform(-1, 1, 20) * limbus.radius, np.full(20, lid)])
    picture = spoiling.with_lashes(eye.grey.astype(np.float32), roots, limbus, rng)
    hidden = Raster.of((y < lid) * Occlusion.OTHER)
    return segmented_again(replace(eye, segmentation=replace(eye.segmentation, occlusion=hidden)), picture, rng)


def segmented_again(eye, picture, rng):
    """The limbus is about a pixel off, as a segmenter would leave it."""
    limbus = eye.segmentation.limbus
    found = replace(eye.segmentation, limbus=limbus.moved(*rng.normal(0, 0.007 * limbus.radius, 2)))
    return irisstudio.Eye(np.rint(picture).clip(0, 255).astype(np.uint8), found)


TRIALS = (
    (stamped, Suspicion.WATERMARK),
    (stamped, Suspicion.WATERMARK),
    (with_lens, Suspicion.LENS),
    (poorly_taken, Suspicion.NONE),
    (with_misplaced_pupil, Suspicion.NONE),
    (half_closed, Suspicion.NONE),
)


def measure(eyes, labels, rng):
    """The measures of the pairs that are open to doubt, and whether each is of one eye."""
    matcher, labels = irisstudio.make_matcher(), np.array(labels)
    templates, rows, is_genuine = irisstudio.Templates.join([matcher.encode(eye) for eye in eyes]), [], []
    for k in range(1, len(labels)):
        mates, strangers = (np.flatnonzero((labels[:k] == labels[k]) == same) for same in (True, False))
        others = np.concatenate([mates, rng.permutation(strangers)[:STRANGERS_AN_IMAGE]])
        pair = templates.take([k]), templates.take(others)
        looks = matcher.look(*pair)
        which = suspicion.open_to_doubt(looks.scores)
        clues = Clues.of(*pair, which, looks.scores, looks.turns, looks.leads)
        clues.clear[:] = suspicion.clear_scores(*pair, which, looks.turns, looks.leads)
        rows.append(np.column_stack([getattr(clues, name) for name in MEASURES]))
        is_genuine.append(which < len(mates))
    return np.concatenate(rows), np.concatenate(is_genuine)


def examples(data):
    """The measures of the genuine pairs, plain and under a pattern, and of the strangers under each pattern."""
    rng, found = np.random.default_rng(0), defaultdict(list)

    def add(pattern, eyes, labels):
        rows, is_genuine = measure(eyes, labels, rng)
        found[UNDER_A_PATTERN if pattern else PLAIN].append(rows[is_genuine])
        if pattern:
            found[pattern].append(rows[~is_genuine])

    for name in TEXTURED:
        by_label = eyes_by_label(irisstudio.open_dataset(data / name / "labels.csv"))
        labels, eyes = zip(*((label, eye) for label, eyes in by_label.items() for eye in eyes), strict=True)
        add(Suspicion.NONE, eyes, labels)
        for spoil, pattern in TRIALS * ROUNDS[name]:
            seed = int(rng.integers(2**31))
            chosen = [
                (label, by_label[label][k])
                for label in rng.choice(list(by_label), EYES, replace=False)
                for k in rng.permutation(len(by_label[label]))[:IMAGES_AN_EYE]
            ]
            add(pattern, [spoil(eye, seed, rng) for _, eye in chosen], [label for label, _ in chosen])
    return {key: np.concatenate(blocks) for key, blocks in found.items()}


def eyes_by_label(dataset):
    found = defaultdict(list)
    for image in dataset.images:
        if isinstance(eye := dataset.eye(image), irisstudio.Eye):
            found[image.eye].append(eye)
    return found


def fit_one(kind, found):
    """A logistic regression whose weights keep their `DIRECTIONS`."""
    blocks = found[kind], found[UNDER_A_PATTERN], found[PLAIN]
    sizes, clues = [len(block) for block in blocks], Clues(*np.concatenate(blocks).T)
    is_stranger = np.repeat([1, 0, 0], sizes)
    costs = np.repeat([*COSTS[kind], 1], sizes) * clues.allow(kind)
    table = clues.table()
    mean, spread = table.mean(0), table.std(0)
    scaled = np.column_stack([(table - mean) / spread, np.ones(len(table))])

    def loss(values):
        odds, weights = scaled @ values, np.r_[values[:-1], 0]
        gradient = (costs * (expit(odds) - is_stranger)) @ scaled + 2 * SHRINKAGE * weights
        return costs @ (np.logaddexp(0, odds) - is_stranger * odds) + SHRINKAGE * weights @ weights, gradient

    bounds = [{1: (0, None), -1: (None, 0), None: (0, 0)}[DIRECTIONS[kind].get(name)] for name in MEASURES]
    *weights, bias = minimize(loss, np.zeros(len(bounds) + 1), jac=True, bounds=[*bounds, (None, None)]).x
    return weights / spread, bias - weights @ (mean / spread)


def fit(found):
    weights, biases = map(np.array, zip(*(fit_one(kind, found) for kind in PATTERNS), strict=True))
    model = Model(suspicion.KIND, "shipped", {"weights": weights, "biases": biases})
    (RESOURCES / f"{suspicion.KIND}.npz").write_bytes(model.to_bytes())
    for who, rows in found.items():
        title = f"strangers under a {who.name.lower()}" if who in PATTERNS else who
        print(f"{title}: {np.count_nonzero(Clues(*rows.T).suspicions())} of {len(rows)} pairs are doubted")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    fit(examples(parser.parse_args().data))
