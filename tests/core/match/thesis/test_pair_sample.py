from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.geometry import ParabolaLid
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Templates, compare
from irisstudio.core.match.thesis.pair_sample import PairSample, kept_of
from irisstudio.core.models import DEFAULT_MODELS, shipped

NAMES = ("cremer", "krichen", "cremer-hybrid")


@pytest.mark.parametrize("factor", [1, 0.3])
def test_a_sample_gives_the_matchers_own_distances_under_any_model(eyes, factor):
    closed = replace(eyes[2], segmentation=replace(eyes[2].segmentation, upper=ParabolaLid(0, 0, 1000)))
    turned_away = replace(eyes[1], flags=frozenset({"off-angle"}))
    four = [eyes[0], eyes[1], closed, turned_away]
    pairs = np.zeros((4, 4), bool)
    pairs[0, 1:] = True
    sample = PairSample.of(Templates.join([kept_of(eye) for eye in four]), pairs, pairs)
    arrays = shipped("quality").arrays
    model = replace(shipped("quality"), arrays={**arrays, "scale_quality": factor * arrays["scale_quality"]})
    models = DEFAULT_MODELS.using([model])
    matchers = [MATCHERS.create(name, None, models) for name in NAMES]
    first, *others = (eye.with_models(models) for eye in four)
    for matcher, found in zip(matchers, sample.distances(matchers, models), strict=True):
        expected = [compare(matcher, first, other).distance for other in (others[0], others[2])]
        assert found[np.isfinite(found)] == pytest.approx(expected, rel=1e-3), matcher.name
