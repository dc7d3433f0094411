import pytest

from irisstudio.core.match import gabor
from irisstudio.core.match.base import compare
from irisstudio.core.match.rodrigues import BANK, Rodrigues
from irisstudio.core.models import shipped


@pytest.mark.parametrize("mask", [False, True])
def test_the_distance_is_equation_2_on_1188_bits(eyes, mask):
    rows, columns = (shipped("points").arrays[name] for name in ("rows", "columns"))
    responses = [gabor.responses(eye.strip.pixels, rows, BANK) for eye in eyes[:2]]
    clear = [gabor.clear_around(eye.strip.mask) for eye in eyes[:2]]
    distances = []
    for turn in range(-18, 19):
        at_a, at_b = (columns - turn) % 512, (columns + turn) % 512
        a, b = responses[0][:, range(198), at_a], responses[1][:, range(198), at_b]
        wrong = ((a.real > 0) != (b.real > 0)).sum(0) + ((a.imag > 0) != (b.imag > 0)).sum(0)
        distances.append((wrong[clear[0][rows, at_a] & clear[1][rows, at_b]] if mask else wrong).mean() / 6)
    assert compare(Rodrigues(mask=mask), *eyes[:2]).distance == pytest.approx(min(distances), abs=1e-3)
