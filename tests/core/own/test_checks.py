import functools
import itertools
import time
from pathlib import Path

import numpy as np
import pytest

from irisstudio import Ellipse, MethodError, Segmentation, Templates, make_matcher, make_segmenter, match
from irisstudio.core.own import checks
from irisstudio.core.own.checks import check_matcher, check_segmenter

CALLS = itertools.count()
RENDER = functools.cache(checks.render)
EXAMPLE = Path(__file__).parents[3] / "examples" / "plugin" / "iris_example.py"


@pytest.fixture(autouse=True)
def render_once(monkeypatch):
    monkeypatch.setattr(checks, "render", RENDER)


class Rings:
    threshold = 4.0

    def encode(self, eye):
        return Templates.single(rings=eye.strip.pixels.mean(axis=1))

    def compare(self, probe, gallery):
        return self.distance(gallery["rings"] - probe["rings"]), np.zeros(len(gallery))

    def distance(self, difference):
        return np.abs(difference).mean(axis=1)


def rings_with(**changes):
    return make_matcher(type("Faulty", (Rings,), changes))


def through_shared_state(self, eye):
    self.strip = eye.strip
    time.sleep(0.01)
    return Templates.single(rings=self.strip.pixels.mean(axis=1))


@pytest.mark.parametrize("threshold", [0.3, 0.7])
def test_a_distance_at_the_threshold_is_a_match(eyes, threshold):
    matcher = rings_with(threshold=threshold, distance=lambda self, difference: np.full(len(difference), threshold))
    found = match(eyes[0].image, eyes[1].image, matcher=matcher)
    assert (found.decision, found.distance) == ("match", threshold)


def test_our_methods_and_the_examples_keep_the_contract():
    for matcher in (None, EXAMPLE, Rings):
        check_matcher(make_matcher(matcher))
    for segmenter in (None, EXAMPLE):
        check_segmenter(make_segmenter(segmenter))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"distance": lambda _, difference: difference.max(axis=1)}, "symmetric"),
        ({"distance": lambda _, difference: 1 / (1 + np.abs(difference).mean(axis=1))}, "similarity"),
        ({"distance": lambda _, difference: np.abs(difference).mean(axis=1) / len(difference)}, "pair alone"),
        ({"encode": lambda _, eye: Templates.single(rings=eye.strip.pixels[eye.strip.mask])}, "same names, shapes"),
        ({"encode": lambda _, eye: Templates.single(rings=np.random.default_rng().random(4))}, "every time"),
        ({"encode": lambda _, eye: Templates.single(rings=[eye.strip.pixels[eye.strip.mask].max()])}, "wholly hidden"),
        ({"encode": lambda _, eye: eye.strip.pixels}, "must return Templates.single"),
        ({"encode": through_shared_state}, "several threads"),
        ({"compare": lambda _, probe, gallery: np.zeros(len(gallery))}, "two arrays"),
        ({"explain": lambda _, a, b: ["fine"]}, "list of StripMap"),
    ],
)
def test_each_broken_rule_of_a_matcher_is_named(changes, words):
    with pytest.raises(MethodError, match=words):
        check_matcher(rings_with(**changes))


def test_a_rotation_of_the_wrong_sign_is_named():
    example = make_matcher(EXAMPLE)

    def mirrored(_, probe, gallery):
        distance, rotation = example.compare(probe, gallery)
        return distance, -rotation

    with pytest.raises(MethodError, match="counter-clockwise"):
        check_matcher(rings_with(encode=lambda _, eye: example.encode(eye), compare=mirrored))


def ring(x=100, pupil=20, **more):
    return Segmentation(Ellipse.circle(x, 100, pupil), Ellipse.circle(x, 100, 60), **more)


@pytest.mark.parametrize(
    ("segment", "words"),
    [
        (lambda _, image: ring(pupil=80), "not inside the limbus"),
        (lambda _, image: ring(x=5000), "lie in the image"),
        (lambda _, image: ring(confidence=80), "from 0 to 1"),
        (lambda _, image: ring(x=100 + next(CALLS)), "every time"),
        (lambda _, image: ring(x=image[100, 100].max()), "raised IndexError"),
        (lambda _, image: image > 9, "must return a Segmentation"),
    ],
)
def test_each_broken_rule_of_a_segmenter_is_named(segment, words):
    with pytest.raises(MethodError, match=words):
        check_segmenter(make_segmenter(type("Faulty", (), {"segment": segment})))
