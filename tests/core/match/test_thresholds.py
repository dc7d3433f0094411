from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.thresholds import Scale, entry_name, fit_scale, scales_in, thresholds_model
from irisstudio.core.models import DEFAULT_MODELS, Model, shipped


def using(*models):
    return DEFAULT_MODELS.using(models)


def test_every_matcher_ships_with_a_threshold():
    entries = scales_in(shipped("thresholds"))
    for matcher in map(MATCHERS.create, MATCHERS):
        assert matcher.threshold == entries[entry_name(matcher)].threshold


def test_a_threshold_is_read_from_the_pairs_or_continued_beyond_them():
    impostor = np.random.default_rng(0).normal(0.46, 0.01, 50_000)
    assert np.mean(impostor <= fit_scale(impostor, 0.01).threshold) == pytest.approx(0.01, rel=0.01)
    assert fit_scale(np.r_[impostor, np.nan], 1e-6).threshold == pytest.approx(0.46 - 4.75 * 0.01, abs=0.002)
    with pytest.raises(IrisError, match="at least 200 pairs"):
        fit_scale(impostor[:50], 1e-4)


def test_a_chosen_model_overrides_its_own_entries_only():
    model = thresholds_model("mine", {entry_name(MATCHERS.create("daugman")): Scale(0.46, 0.25)}, {})
    models = using(Model.from_bytes(model.to_bytes()))
    assert MATCHERS.create("daugman", {}, models).threshold == 0.25
    assert MATCHERS.create("daugman", {"rotation": 40}, models).threshold < 0.25
    assert MATCHERS.create("cremer", {}, models).threshold == MATCHERS.create("cremer").threshold


def test_settings_that_widen_the_impostors_tighten_the_threshold():
    usual = MATCHERS.create("cremer", {"selection": "fixed"})
    assert replace(usual, share=0.03).threshold < replace(usual, rotation=180).threshold < usual.threshold
    assert MATCHERS.create("cremer", {"share": 0.03}).threshold == MATCHERS.create("cremer").threshold


def test_a_points_model_with_few_points_tightens_only_its_matcher():
    points = shipped("points")
    few = replace(points, arrays={**points.arrays, **{key: points.arrays[key][::10] for key in ("rows", "columns")}})
    assert MATCHERS.create("rodrigues", {}, using(few)).threshold < MATCHERS.create("rodrigues").threshold - 0.05
    assert MATCHERS.create("daugman", {}, using(few)).threshold == MATCHERS.create("daugman").threshold


@pytest.mark.parametrize("scales", [{"not json": Scale(0.5, 0.3)}, {'["daugman", {}]': Scale(0.5, np.inf)}])
def test_a_damaged_model_is_refused(scales):
    with pytest.raises(IrisError, match=r"thresholds model '.*' is damaged"):
        _ = MATCHERS.create("daugman", {}, using(thresholds_model("bad", scales, {}))).threshold


def test_a_rate_that_the_pairs_show_is_read_from_them():
    assert fit_scale(np.linspace(0, 1, 1001), 0.25).threshold == 0.25


def test_an_entry_with_an_impossible_setting_gets_a_sentence():
    model = thresholds_model("odd", {'["daugman", {"rotation": [1]}]': Scale(0.45, 0.4)}, {})
    with pytest.raises(IrisError, match="rotation must be a number"):
        assert MATCHERS.create("daugman", models=using(model)).threshold
