import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS


def test_settings_are_read_from_text():
    matcher = MATCHERS.create("cremer", {"share": "0.5", "rows": "4", "selection": "fixed"})
    assert (matcher.share, matcher.rows, matcher.selection) == (0.5, 4, "fixed")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"share": "2"}, "from 0.02 to 1"),
        ({"share": "nan"}, "from 0.02 to 1"),
        ({"rows": "many"}, "whole number"),
        ({"selection": "best"}, "one of adaptive, fixed"),
        ({"speed": "1"}, "no setting 'speed'"),
    ],
)
def test_a_bad_setting_is_named(values, message):
    with pytest.raises(IrisError, match=message):
        MATCHERS.create("cremer", values)
