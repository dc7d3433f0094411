from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.decision.calibration import Calibration, calibrations_in, fit_calibration, thresholds_model
from irisstudio.core.match.decision.rarity import Strangers
from irisstudio.core.match.decision.thresholds import entry_for, entry_name
from irisstudio.core.models import DEFAULT_MODELS, Model, shipped


def using(*models):
    return DEFAULT_MODELS.using(models)


def test_every_matcher_ships_with_a_threshold():
    entries = calibrations_in(shipped("thresholds"))
    for matcher in map(MATCHERS.create, MATCHERS):
        assert matcher.threshold == entries[entry_name(matcher)].threshold


def test_a_threshold_is_read_from_the_pairs_or_continued_beyond_them():
    impostor = np.random.default_rng(0).normal(0.46, 0.01, 50_000)
    assert np.mean(impostor <= fit_calibration(impostor, 0.01).threshold) == pytest.approx(0.01, rel=0.01)
    assert fit_calibration(np.r_[impostor, np.nan], 1e-6).threshold == pytest.approx(0.46 - 4.75 * 0.01, abs=0.002)
    with pytest.raises(IrisError, match="at least 200 pairs"):
        fit_calibration(impostor[:50], 1e-4)


def test_a_chosen_model_overrides_its_own_entries_only():
    model = thresholds_model("mine", {entry_name(MATCHERS.create("daugman")): Calibration(0.46, 0.25)})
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


@pytest.mark.parametrize("scales", [{"not json": Calibration(0.5, 0.3)}, {'["daugman", {}]': Calibration(0.5, np.inf)}])
def test_a_damaged_model_is_refused(scales):
    with pytest.raises(IrisError, match=r"thresholds model '.*' is damaged"):
        _ = MATCHERS.create("daugman", {}, using(thresholds_model("bad", scales))).threshold


def test_a_rate_that_the_pairs_show_is_read_from_them():
    assert fit_calibration(np.linspace(0, 1, 1001), 0.25).threshold == 0.25


def test_an_entry_with_an_impossible_setting_gets_a_sentence():
    model = thresholds_model("odd", {'["daugman", {"rotation": [1]}]': Calibration(0.45, 0.4)})
    with pytest.raises(IrisError, match="rotation must be a number"):
        assert MATCHERS.create("daugman", models=using(model)).threshold


def test_a_threshold_of_an_earlier_version_is_refitted_for_its_rate_and_said_so():
    released = thresholds_model("mine", {'["cascade", {}]': Calibration(0.474, 0.3, far=1e-4)})
    usual, matcher = MATCHERS.create("cascade"), MATCHERS.create("cascade", {}, using(released))
    assert usual.threshold < matcher.threshold <= usual.calibration.strangers.distance_at(1e-4)
    assert "'mine'" in matcher.threshold_note
    assert "refitted" in matcher.threshold_note
    assert usual.threshold_note is None


def test_a_threshold_follows_a_later_change_of_the_models_that_it_rests_on():
    entries = {
        entry_name(each): entry_for(each, Calibration(0.43, 0.33))
        for each in map(MATCHERS.create, ("rodrigues", "daugman"))
    }
    mine = Model.from_bytes(thresholds_model("mine", entries).to_bytes())
    points = shipped("points")
    few = replace(points, arrays={**points.arrays, **{key: points.arrays[key][::10] for key in ("rows", "columns")}})
    for name, models in (("rodrigues", using(mine)), ("daugman", using(mine, few))):
        untouched = MATCHERS.create(name, {}, models)
        assert (untouched.threshold, untouched.threshold_note) == (0.33, None)
    changed = MATCHERS.create("rodrigues", {}, using(mine, few))
    assert changed.threshold < 0.28
    assert "other models" in changed.threshold_note


@pytest.mark.parametrize(
    ("distance", "words"),
    [
        (-1, "None of the 1.4 million pairs"),
        (2, "Fewer than 1 in 300,000 pairs"),
        (470, "About 1 in 3,000 pairs"),
        (1_300_000, "Most pairs"),
    ],
)
def test_rarity_is_no_more_exact_than_the_pairs_that_were_measured(distance, words):
    assert Strangers.of(np.arange(1, 1_400_001.0)).rarity(distance).startswith(words)
