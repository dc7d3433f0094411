"""Measure simulated watermarks and printed lenses on the train sets: python recipes/shared_patterns.py DATA

The limits in `cascade/suspicion.py` are read from this table. For strangers under a pattern, and for genuine pairs with
and without one, it gives percentiles of the score, of the agreement in each band, and of the clear centre's score.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

import irisstudio
from irisstudio.core.match.cascade import spoiling, suspicion
from irisstudio.workflows.evaluation.sampling import sample_images

IMAGES, PATTERNS = 48, 3  # for each sensor
CANVAS = 160  # a stamp is drawn round an iris of radius 100, this far to each side
PERCENTILES = (1, 10, 50, 90, 99)


def stamped(eye, seed):
    """One seed puts the same stamp in the same place against every iris, as in crops that are centred on it."""
    limbus, blank = eye.segmentation.limbus, np.zeros((2 * CANVAS, 2 * CANVAS), np.float32)
    circle = irisstudio.Ellipse.circle(CANVAS, CANVAS, 100)
    on_black, on_grey = (spoiling.with_stamp(blank + level, circle, np.random.default_rng(seed)) for level in (0, 1))
    zoom = limbus.radius / 100
    placing = np.array([[zoom, 0, limbus.x - CANVAS * zoom], [0, zoom, limbus.y - CANVAS * zoom]])
    added, hidden = (cv2.warpAffine(each, placing, eye.grey.shape[::-1]) for each in (on_black, 1 - on_grey + on_black))
    return added + (1 - hidden) * eye.grey


def with_lens(eye, seed):
    return spoiling.with_printed_lens(eye.grey.astype(np.float32), eye.segmentation.limbus, np.random.default_rng(seed))


def blurred(eye, seed):
    """No pattern, but weak genuine pairs whose eyelids are alike."""
    camera = spoiling.Camera(defocus=1.5 + seed % 3 / 2, noise=3 * (seed % 3) + 2)
    return camera.take(
        eye.grey.astype(np.float32), eye.segmentation.limbus.radius, np.random.default_rng(int(eye.grey.sum()))
    )[0]


def measure(matcher, eyes, labels):
    """A row for each pair near a match: whether it is genuine, whether it is left decided, and the five measures."""
    gallery, rows = irisstudio.Templates.join([matcher.encode(eye) for eye in eyes]), []
    for k in range(1, len(eyes)):
        pair = gallery.take([k]), gallery.take(slice(k))
        looks = matcher.look(*pair)
        which = np.flatnonzero(looks.scores > suspicion.NEAR_A_MATCH)
        bands = suspicion.Bands.of(*pair, which, looks.turns, looks.leads)
        clear = suspicion.clear_scores(*pair, which, looks.turns, looks.leads)
        is_decided = suspicion.suspicions(*pair, looks.scores, looks.turns, looks.leads)[which] == 0
        measures = looks.scores[which], bands.ring, bands.beside, bands.eyelids, clear
        rows.append(np.column_stack([labels[which] == labels[k], is_decided, *measures]))
    return np.concatenate(rows)


def spoiled_copies(eyes, spoil, seed):
    """The limbus is a pixel off, as a segmenter would leave it."""
    rng = np.random.default_rng(seed)
    for eye in eyes:
        found = replace(eye.segmentation, limbus=eye.segmentation.limbus.moved(*rng.normal(0, 0.9, 2)))
        yield irisstudio.Eye(np.rint(spoil(eye, seed)).clip(0, 255).astype(np.uint8), found)


def tables(data):
    matcher, found = irisstudio.make_matcher(), {}
    for number, name in enumerate(("lamp-train", "interval-train")):
        dataset = irisstudio.open_dataset(data / name / "labels.csv")
        images = sample_images(dataset.images[::3], IMAGES, per_eye=4)
        eyes, labels = [dataset.eye(image) for image in images], np.array([image.eye for image in images])
        found.setdefault("clean", []).append(measure(matcher, eyes, labels))
        for spoil in (stamped, with_lens, blurred):
            for seed in range(number * PATTERNS, (number + 1) * PATTERNS):
                copies = list(spoiled_copies(eyes, spoil, seed))
                found.setdefault(spoil.__name__, []).append(measure(matcher, copies, labels))
    return {kind: np.concatenate(parts) for kind, parts in found.items()}


def report(found):
    for kind, rows in found.items():
        for who, chosen in (("genuine", rows[rows[:, 0] == 1]), ("strangers", rows[rows[:, 0] == 0])):
            print(f"{kind}, {who}: {len(chosen)} pairs near a match, of which {chosen[:, 1].sum():.0f} stay decided")
            for name, values in zip(("score", "ring", "beside", "eyelids", "clear"), chosen[:, 2:].T, strict=True):
                if len(values):
                    print(f"  {name:8}", *(f"{each:7.2f}" for each in np.percentile(values, PERCENTILES)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    report(tables(parser.parse_args().data))
