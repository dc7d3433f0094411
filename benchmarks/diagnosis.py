"""How often "Why did it fail?" puts a planted fault first, and whether its suggestions let impostors in.

    python benchmarks/diagnosis.py DATA [--sets interval-bench lamp-bench] [--matcher NAME]

Each fault is planted in one image of genuine pairs that match, and made worse in steps until the pair fails.
A pair that survives the worst step is diagnosed there. A cause is right if it names the fault and, where it names
an image, the spoiled one.
"""

import argparse
import itertools
import time
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

import irisstudio
from irisstudio.core.arrays import blur, sample
from irisstudio.core.diagnosis.reasoning import diagnose
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import ParabolaLid
from irisstudio.core.match.base import compare
from irisstudio.core.normalize import ROWS, to_strip
from irisstudio.workflows.runtime.threads import single_threaded_libraries

STEPS = np.linspace(0, 1, 5)


def pixel_grid(eye):
    return np.meshgrid(*(np.arange(size, dtype=np.float32) for size in eye.grey.shape[::-1]))


def segmented_again(pixels):
    found = irisstudio.segment(pixels)
    return None if isinstance(found, irisstudio.Failure) else Eye(pixels, found)


def with_geometry(eye, pixels=None, **changes):
    found = replace(eye.segmentation, **changes)
    return None if found.problem() else Eye(eye.grey if pixels is None else pixels, found)


def misplace(part, eye, step, rng):
    """By 8 to 20% of the iris's radius, shared at random between x, y and the radius."""
    way = rng.normal(size=3)
    dx, dy, growth = way / np.linalg.norm(way) * (0.08 + 0.12 * step) * eye.segmentation.limbus.radius
    boundary = eye.segmentation.boundary(part)
    return with_geometry(eye, **{part: boundary.moved(dx, dy).resized(max(boundary.radius + growth, 3))})


def turn(eye, step, rng):
    """By 30 to 90 degrees; the image is then segmented again."""
    limbus = eye.segmentation.limbus
    matrix = cv2.getRotationMatrix2D((limbus.x, limbus.y), rng.choice([-1, 1]) * (30 + 60 * step), 1)
    return segmented_again(cv2.warpAffine(eye.grey, matrix, eye.grey.shape[::-1], borderMode=cv2.BORDER_REPLICATE))


def close(eye, step, rng):
    """The upper eyelid slides down to between the pupil's centre and 0.7 iris radii below it, and is masked."""
    limbus, (x, y) = eye.segmentation.limbus, pixel_grid(eye)
    bend, lowest = 0.15 / limbus.radius, limbus.y + 0.7 * step * limbus.radius
    lid = ParabolaLid(bend, -2 * bend * limbus.x, bend * limbus.x**2 + lowest)
    drop = lid.height(x, "upper") - eye.segmentation.upper.height(x, "upper")
    return with_geometry(eye, sample(eye.grey, x, np.where(y < lid.height(x, "upper"), y - drop, y)), upper=lid)


def dilate(eye, step, rng):
    """The pupil grows by 18 to 36% of the iris's radius. The tissue next to it gives most, as in a real iris."""
    pupil, limbus = eye.segmentation.boundaries()
    growth = 0.18 + 0.18 * step
    wider = with_geometry(eye, pupil=pupil.resized(min(pupil.radius + growth * limbus.radius, 0.8 * limbus.radius)))
    if wider is None:
        return None
    x, y = pixel_grid(eye)
    rows, columns = to_strip(wider.segmentation, x, y)
    depth, theta = (rows + 0.5) / ROWS, columns * (2 * np.pi / 512)
    source = np.clip(depth, 0, 1)[..., None] ** (1 / (1 + 2 * growth))
    ring = pupil.points(theta) * (1 - source) + limbus.points(theta) * source
    shrunk = (np.stack([x, y], -1) - (pupil.x, pupil.y)) * pupil.radius / wider.segmentation.pupil.radius
    inside = wider.segmentation.pupil.level(x, y)[..., None] < 1
    places = np.where(inside, shrunk + np.array([pupil.x, pupil.y]), ring)
    changes = (limbus.level(x, y) < 1) & eye.segmentation.between_lids(x, y)
    return segmented_again(np.where(changes, sample(eye.grey, places[..., 0], places[..., 1]), eye.grey))


def defocus(eye, step, rng):
    """A Gaussian of 3 to 9% of the iris's radius, then the sensor's noise; the image is then segmented again."""
    soft = blur(eye.grey.astype(np.float32), (0.03 + 0.06 * step) * eye.segmentation.limbus.radius)
    return segmented_again(np.clip(soft + rng.normal(0, 1.5, soft.shape), 0, 255).astype(np.uint8))


def look_aside(eye, step, rng):
    """By 35 to 55 degrees: foreshortened, with the pupil displaced as the cornea does; then segmented again."""
    limbus, (x, y) = eye.segmentation.limbus, pixel_grid(eye)
    gaze = np.radians(35 + 20 * step)
    flat = limbus.x + (x - limbus.x) / np.cos(gaze)
    recess = 0.2 * limbus.radius * np.clip(1.5 * (1 - limbus.level(flat, y)), 0, 1)
    return segmented_again(sample(eye.grey, flat + rng.choice([-1, 1]) * recess * np.tan(gaze), y))


FAULTS = {
    "pupil misplaced": ("boundary", partial(misplace, "pupil")),
    "limbus misplaced": ("boundary", partial(misplace, "limbus")),
    "rotation": ("rotation", turn),
    "little shared iris": ("occlusion", close),
    "dilation": ("dilation", dilate),
    "blur": ("blur", defocus),
    "off-angle gaze": ("gaze", look_aside),
    "wrong label": ("label", None),
}


class Pairs:
    """Random pairs, from each set in turn. Impostors are of different people or sides."""

    def __init__(self, folders, seed):
        self.rng = np.random.default_rng(seed)
        self.sets = []
        for folder in folders:
            dataset, by_eye = irisstudio.open_dataset(folder / "labels.csv"), defaultdict(list)
            for image in dataset.images:
                by_eye[image.eye].append(image)
            self.sets.append((dataset, [images for images in by_eye.values() if len(images) > 1]))
        self._eye = cache(lambda k, eye, sample: self.sets[k][0].eye(self.sets[k][1][eye][sample]))

    def draw(self, genuine):
        for k in itertools.cycle(range(len(self.sets))):
            eyes = self.sets[k][1]
            first, second = self.rng.choice(len(eyes), 2, replace=False)
            if genuine:
                chosen = [(first, sample) for sample in self.rng.choice(len(eyes[first]), 2, replace=False)]
            else:
                chosen = [(eye, self.rng.integers(len(eyes[eye]))) for eye in (first, second)]
            pair = [self._eye(k, *each) for each in chosen]
            if all(isinstance(eye, Eye) for eye in pair):
                yield [replace(eye) for eye in pair]  # copies, so that the cache keeps no strips


def spoiled(pairs, matcher, plant):
    """Pairs with the fault, and the name of the image that has it."""
    if plant is None:
        yield from ((pair, None) for pair in pairs.draw(genuine=False))
    for pair in pairs.draw(genuine=True):
        side, seed, worst = pairs.rng.integers(2), pairs.rng.integers(2**32), None
        for step in STEPS if compare(matcher, *pair).decision == "match" else ():
            if eye := plant(pair[side], step, np.random.default_rng(seed)):
                worst = [pair[0], eye] if side else [eye, pair[1]]
                if compare(matcher, *worst).decision != "match":
                    break
        if worst:
            yield worst, "AB"[side]


def measure_fault(pairs, matcher, name, count):
    kind, plant = FAULTS[name]
    failed, wrong = 0, Counter()
    for pair, image in itertools.islice(spoiled(pairs, matcher, plant), count):
        found = diagnose(matcher, *pair, same_eye=True)
        failed += found.comparison.decision != "match"
        first = found.causes[0] if found.causes else None
        if first is None or first.kind != kind or first.image not in (None, image):
            wrong[first.title if first else "no cause"] += 1
        elif kind == "boundary" and name.split()[0] not in first.text:
            wrong["the other boundary"] += 1
    print(f"| {name} | {failed} | {count - wrong.total()} of {count} | {dict(wrong) or ''} |", flush=True)


def measure_impostors(pairs, matcher, count):
    matched = offered = admitted = 0
    start = time.process_time()
    for pair in itertools.islice(pairs.draw(genuine=False), count):
        found = diagnose(matcher, *pair, same_eye=True)
        fixes = [cause.fix for cause in found.causes if cause.fix]
        matched += found.comparison.decision == "match"
        offered += bool(fixes)
        admitted += found.comparison.decision != "match" and any(fix.comparison.decision == "match" for fix in fixes)
    print(f"\n{count} impostor pairs: {matched} match as they are, {offered} get a suggestion, and it makes")
    print(f"{admitted} of them match. {1000 * (time.process_time() - start) / count:.0f} ms of CPU time a pair.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder of sets, each with labels.csv and images/")
    parser.add_argument("--sets", nargs="+", default=["interval-bench", "iitd-bench", "lamp-bench", "mmu1-bench"])
    parser.add_argument("--matcher")
    parser.add_argument("--faults", nargs="*", default=list(FAULTS), choices=list(FAULTS))
    parser.add_argument("--pairs", type=int, default=30, help="genuine pairs for each fault")
    parser.add_argument("--impostors", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    single_threaded_libraries()
    matcher = irisstudio.make_matcher(options.matcher)
    pairs = Pairs([options.data / name for name in options.sets], options.seed)
    print(f"| Fault | Pairs that {matcher.name} fails | First cause right | Instead |\n|---|---|---|---|")
    for name in options.faults:
        measure_fault(pairs, matcher, name, options.pairs)
    if options.impostors:
        measure_impostors(pairs, matcher, options.impostors)


if __name__ == "__main__":
    main()
