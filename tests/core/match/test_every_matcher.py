from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.geometry import ParabolaLid
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Templates, compare


@pytest.fixture(params=list(MATCHERS))
def matcher(request):
    return MATCHERS.create(request.param)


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


@pytest.mark.parametrize("name", ["daugman", "cremer"])
def test_the_rotation_is_found(name, eyes):
    result = compare(MATCHERS.create(name), eyes[0], eyes[1])
    assert result.decision == "match"
    assert result.rotation_deg == pytest.approx(7, abs=1.5)
