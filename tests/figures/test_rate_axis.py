import numpy as np
import pytest

from irisstudio.figures.rate_axis import RateScale, probit


@pytest.mark.parametrize("transform", [probit, np.log10])
@pytest.mark.parametrize("trials", [1, 54, 900, 916_793, 2_100_000_000])
@pytest.mark.parametrize("reach", [0, 0.004, 0.5, 1.2])
def test_a_rate_axis_has_plain_ticks_at_their_true_places_and_ends_near_the_data(transform, trials, reach):
    scale = RateScale(trials, transform)
    axis = scale.axis("FRR (%)", reach)
    places, texts = zip(*axis.ticks, strict=True)
    rates = np.array([float(text) / 100 for text in texts])
    assert len(rates) >= 2
    assert rates.min() > 0
    assert "e" not in "".join(texts)
    assert scale(rates) == pytest.approx(places)
    assert axis.limits[0] < scale(np.array([0]))[0] < scale(np.array([min(reach, 0.99)]))[0] + 1e-9 < axis.limits[1]
    assert rates.max() <= max(2.5 * reach, 100 / trials)
