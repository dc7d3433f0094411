from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.geometry import ParabolaLid
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Templates, compare
from irisstudio.core.methods.base import settings_of

VARIANTS = [
    *(("daugman", {"variant": each}) for each in ("mask", "no-mask", "weighted", "switched")),
    ("daugman", {"mask": "both"}),
    ("cremer", {"selection": "fixed"}),
    ("krichen", {"selection": "all"}),
    ("cremer-hybrid", {"good_quality": 1}),
    ("rodrigues", {"points": "uniform", "mask": True}),
]


@pytest.fixture(params=[*((name, {}) for name in MATCHERS), *VARIANTS], ids=str)
def matcher(request):
    return MATCHERS.create(*request.param)


def test_the_same_eye_is_nearer_than_another(matcher, eyes):
    genuine, impostor = (compare(matcher, eyes[0], other, explain=True) for other in eyes[1:])
    assert genuine.distance < impostor.distance
    assert impostor.decision == "no-match"
    assert genuine.evidence


def test_a_distance_is_symmetric_and_depends_on_the_pair_alone(matcher, eyes):
    gallery = Templates.join([matcher.encode(eye) for eye in eyes])
    matrix = np.array([matcher.compare(probe, gallery)[0] for probe in gallery])
    assert np.array_equal(matrix, matrix.T)
    assert compare(matcher, eyes[2], eyes[1]).distance == matrix[1, 2]


def test_eyes_that_share_no_iris_are_undecided(matcher, eyes):
    found = eyes[0].segmentation
    top = replace(eyes[0], segmentation=replace(found, lower=ParabolaLid(0, 0, found.limbus.y - 40)))
    bottom = replace(eyes[0], segmentation=replace(found, upper=ParabolaLid(0, 0, found.limbus.y + 40)))
    assert compare(matcher, top, bottom, explain=True).decision == "undecided"


def test_blank_images_are_undecided(matcher, eyes):
    first, second = (replace(eye, image=np.full_like(eye.image, 90)) for eye in eyes[::2])
    assert compare(matcher, first, second, explain=True).decision == "undecided"


def test_the_rotation_is_found_and_changes_sign_with_the_order(matcher, eyes):
    result = compare(matcher, eyes[0], eyes[1])
    assert result.decision == "match" or matcher.name == "garza"
    assert result.rotation_deg == pytest.approx(7, abs=3 if matcher.name == "garza" else 1.5)
    assert compare(matcher, eyes[1], eyes[0]).rotation_deg == -result.rotation_deg


@pytest.mark.parametrize("name", [name for name in MATCHERS if name != "cascade"])
def test_every_setting_works_at_its_limits(name, eyes):
    for each in settings_of(MATCHERS[name]):
        for value in each.choices or ((True, False) if each.low is None else (each.low, each.high)):
            matcher = MATCHERS.create(name, {each.name: value})
            gallery = Templates.join([matcher.encode(eye) for eye in eyes[:2]])
            forth, back = (matcher.compare(probe, gallery)[0] for probe in gallery)
            assert 0 <= forth[0] < forth[1] == back[0], (each.name, value)
            assert matcher.explain(*eyes[:2])
