"""Measure the exponents in core/match/cascade/chance.py: python recipes/chance.py DATA

DATA holds the train sets, each with a labels.csv. The tail of the strangers' unweighted scores is fitted as a product
of powers of the codes' redundancy and of the iris that they share. Blurred and half-hidden copies widen both ranges.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from matching_sets import GOOD_SENSORS
from scipy.optimize import minimize

import irisstudio
from irisstudio.core.match.cascade import chance
from irisstudio.core.match.cascade.spoiling import Camera
from irisstudio.core.match.overlap import shared_share
from irisstudio.core.normalize import COLUMNS
from irisstudio.workflows.evaluation.sampling import sample_images

IMAGES = 130  # of each sensor
TAIL = 0.998


def blurred(eye, rng):
    image, _ = Camera(defocus=2.3, noise=6).take(eye.grey.astype(np.float32), eye.segmentation.limbus.radius, rng)
    return replace(eye, image=image)


def half_hidden(eye, rng):
    shown = np.arange(COLUMNS) > COLUMNS // 2 + rng.integers(COLUMNS // 6)
    return eye.with_strip(replace(eye.strip, mask=eye.strip.mask & shown))


def strangers(eyes, labels):
    """For each pair of different eyes: its unweighted score, its redundancy and the share of the iris in both."""
    matcher = irisstudio.make_matcher("cascade", gate=0.5)
    templates, rows = irisstudio.Templates.join([matcher.encode(eye) for eye in eyes]), []
    for k in range(1, len(eyes)):
        probe, gallery = templates.take([k]), templates.take(np.flatnonzero(labels[:k] != labels[k]))
        weight, shared = chance.pair_weight(probe["weight"], gallery["weight"]), shared_share(probe, gallery)
        unweighted = matcher.look(probe, gallery).scores / (weight * chance.area_weight(shared))
        rows.append(np.column_stack([unweighted, weight ** (-1 / chance.EXPONENT), shared]))
    return np.concatenate(rows)


def fit_tail(rows):
    """The two exponents, by a quantile regression on logarithms."""
    score, *causes = np.log(rows[(rows > 0).all(1)]).T
    table = np.column_stack([np.ones(len(score)), *(each - each.mean() for each in causes)])

    def loss(values):
        slope = np.where(score > table @ values, TAIL, TAIL - 1)
        return slope @ (score - table @ values), -slope @ table

    return minimize(loss, [np.quantile(score, TAIL), 0, 0], jac=True, method="L-BFGS-B").x[1:]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, rng, found = parser.parse_args().data, np.random.default_rng(0), []
    for name in GOOD_SENSORS:
        dataset = irisstudio.open_dataset(data / name / "labels.csv")
        images = sample_images(dataset.images, IMAGES, per_eye=1)
        eyes, labels = [dataset.eye(image) for image in images], np.array([image.eye for image in images])
        found.append(strangers(eyes, labels))
        found += [strangers([spoil(eye, rng) for eye in eyes], labels) for spoil in (blurred, half_hidden)]
    redundancy, area = fit_tail(np.concatenate(found))
    print(f"Redundancy: {redundancy:.2f}, against EXPONENT = {chance.EXPONENT}")
    print(f"Shared iris: {area:.2f}, against AREA_EXPONENT = {chance.AREA_EXPONENT}")
