import numpy as np
import pytest

from irisstudio.core.match.garza import Garza
from irisstudio.core.match.kim_cho.signals import equalised


@pytest.mark.parametrize(("scan", "order"), [("rows", "C"), ("columns", "F")])
def test_the_distance_is_the_residual_of_equation_12(eyes, scan, order):
    v = [equalised(eye.strip.pixels).reshape(16, 4, 128, 4).mean((1, 3)).ravel(order) for eye in eyes[:2]]
    u = (np.indices((16, 128))[0] + 1).ravel(order)
    psi = [np.column_stack([np.roll(signal, lag) for signal in (each, u) for lag in range(1, 6)]) for each in v]
    theta = [np.linalg.lstsq(psi[k], v[k])[0] for k in (0, 1)]
    expected = np.mean([np.sqrt(np.mean((v[k] - psi[1 - k] @ theta[k]) ** 2)) for k in (0, 1)])
    matcher = Garza(scan=scan, rotation=0)
    assert matcher.compare(*map(matcher.encode, eyes[:2]))[0][0] == pytest.approx(expected, abs=1e-4)
