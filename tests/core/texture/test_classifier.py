from dataclasses import replace

import cv2
import numpy as np
import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import compare
from irisstudio.core.models import DEFAULT_MODELS, shipped
from irisstudio.core.normalize import unwrap
from irisstudio.core.texture import gmm
from irisstudio.core.texture.choosing import most_informative
from irisstudio.core.texture.classifier import CLASSES, CLEAR, classifier_of
from irisstudio.core.texture.cleaning import cleaned, remedy_of, with_remedy
from irisstudio.core.texture.features import FEATURES
from irisstudio.core.texture.learning import Cells, adapt, cells_from_mask, fit_network
from irisstudio.core.texture.minimise import minimise
from irisstudio.core.texture.patches import patch_cells, stack_cells
from irisstudio.workflows.training.quality.held_out import area_under_roc


def test_q_is_high_on_iris_and_low_on_lashes_and_eyelids(eyes):
    strip, values = eyes[0].strip, eyes[0].quality.values
    assert values[strip.mask].mean() > 0.6
    assert area_under_roc(values[strip.mask], values[strip.iris & ~strip.mask]) > 0.85
    assert values[~strip.iris].mean() < 0.25


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image // 3,
        lambda image: image // 2 + 100,
        lambda image: cv2.resize(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), (640, 480)),
    ],
    ids=["darker", "hazy", "half the resolution"],
)
def test_q_hardly_depends_on_the_sensor(eyes, change):
    changed = Eye(change(eyes[0].image), eyes[0].segmentation)
    assert np.abs(changed.quality.values - eyes[0].quality.values).mean() < 0.07


def test_q_turns_with_the_eye(eyes):
    eye = eyes[0]
    turned = eye.with_models(eye.models)
    vars(turned)["strip"] = replace(
        eye.strip, **{name: np.roll(each, 128, 1) for name, each in vars(eye.strip).items()}
    )
    np.testing.assert_allclose(turned.quality.values, np.roll(eye.quality.values, 128, 1), atol=1e-4)


def test_a_model_with_the_mixture_alone_gives_the_thesiss_q(eyes):
    old = replace(shipped("quality"), arrays={key: shipped("quality").arrays[key] for key in gmm.ARRAYS})
    eye = eyes[0].with_models(DEFAULT_MODELS.using([old]))
    assert np.array_equal(eye.quality.values, eyes[0].thesis_quality.values)
    assert eye.cleaned_strip is eye.strip


def test_flattening_takes_a_sharp_reflection_off_the_strip_and_only_where_it_is_marked(eyes):
    eye = eyes[0]
    y, x = np.indices(eye.image.shape)
    dull = eye.image // 3
    mirrored = (dull + 40 * ((x // 14 + y // 14) % 2)).astype(np.uint8)
    clean, spoiled = (unwrap(each, eye.segmentation) for each in (dull, mirrored))

    def error(strip):
        difference = strip.pixels - clean.pixels
        return (difference - cv2.blur(difference, (31, 15)))[8:-8, 300:470].std()

    everywhere, nowhere = (
        np.eye(5, dtype=np.float32)[k, :, None, None] * np.ones((32, 256), np.float32) for k in (4, 0)
    )
    assert error(cleaned(spoiled, mirrored, eye.segmentation, everywhere, "flatten")) < error(spoiled) / 3
    assert np.array_equal(cleaned(spoiled, mirrored, eye.segmentation, nowhere, "flatten").pixels, spoiled.pixels)
    assert not cleaned(spoiled, mirrored, eye.segmentation, everywhere, "mask").mask.any()


def test_cascade_reads_a_quality_model_only_if_it_has_a_remedy(eyes):
    plain = MATCHERS.create("cascade")
    for remedy, is_read in (("none", False), ("mask", True), ("flatten", True)):
        models = DEFAULT_MODELS.using([with_remedy(shipped("quality"), remedy)])
        matcher = plain.with_models(models)
        a, b = (eye.with_models(models) for eye in eyes[:2])
        assert matcher.uses("quality") == is_read
        assert (compare(matcher, a, b).distance != compare(plain, *eyes[:2]).distance) == is_read


def test_an_unknown_remedy_is_damage():
    with pytest.raises(IrisError, match="damaged"):
        remedy_of(replace(shipped("quality"), arrays={"remedy": np.array(7)}))


def test_the_chosen_patches_are_of_each_kind_that_has_no_label(eyes):
    observed, rng = eyes[0].quality_features(), np.random.default_rng(0)
    kinds = [observed[:, *patch_cells(*at)] for at in ((30, 380), (55, 128), (8, 20))]
    candidates = stack_cells([kind + rng.normal(0, 0.02, kind.shape) for kind in kinds for _ in range(10)])
    chosen = most_informative(classifier_of(shipped("quality")), stack_cells(kinds[:1]), candidates, np.ones(30), 2)
    assert {k // 10 for k in chosen} == {1, 2}


def test_a_network_is_learned_from_masks_that_show_every_class(eyes):
    cells = Cells.join(
        [
            cells_from_mask(eye.quality_features(), eye.strip, eye.segmentation, 3000, np.random.default_rng(0))
            for eye in eyes[:2]
        ]
    )
    every_class = Cells.join([cells, Cells(np.zeros((len(FEATURES), 5)), np.arange(5), np.ones(5))])
    model = replace(shipped("quality"), arrays=fit_network(every_class, 0))
    unseen = eyes[2].with_models(DEFAULT_MODELS.using([model]))
    values, usable = unseen.quality.values, unseen.strip.mask
    assert area_under_roc(values[usable], values[~usable]) > 0.85
    assert sum(array.size for array in model.arrays.values()) < 3000  # weights and statistics, with no room for samples
    with pytest.raises(IrisError, match="none shows 'low'"):
        fit_network(Cells(np.zeros((len(FEATURES), 1)), np.zeros(1, int), np.ones(1)), 0)


def test_rehearsal_keeps_training_on_clear_iris_alone_from_forgetting_the_lashes(eyes, monkeypatch):
    eye = eyes[0]
    cells = cells_from_mask(eye.quality_features(), eye.strip, eye.segmentation, 3000, np.random.default_rng(0))
    is_clear = cells.classes < len(CLEAR)
    clear = Cells(cells.features[:, is_clear], cells.classes[is_clear], np.full(is_clear.sum(), 20 / is_clear.sum()))
    lashes = cells.features[:, cells.classes == CLASSES.index("eyelash")]

    def chance_of_spoiled():
        return adapt(shipped("quality"), clear).chances(lashes)[len(CLEAR) :].sum(0).mean()

    rehearsed = chance_of_spoiled()
    monkeypatch.setattr("irisstudio.core.texture.learning.REHEARSAL_WEIGHT", 0)
    assert rehearsed > 3 * chance_of_spoiled()


def test_the_optimiser_finds_the_least_of_a_long_narrow_bowl():
    steepness, least = np.geomspace(0.1, 100, 12), np.arange(12.0)
    found = minimise(lambda x: (steepness @ (x - least) ** 2 / 2, steepness * (x - least)), np.zeros(12), 200)
    np.testing.assert_allclose(found, least, atol=1e-3)
