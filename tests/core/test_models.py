import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core import models
from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.core.models import DEFAULT_MODELS, Model, shipped
from irisstudio.core.networks.inference import infer
from irisstudio.core.quality import off_angle, points
from irisstudio.core.quality.noise import classifier as noise
from irisstudio.core.segment import SEGMENTERS

SMALL = Model("points", "mine", {"rows": np.arange(40), "spacing": np.array(2.5)}, {"images": 3})
USES = {
    "quality": lambda eye: (eye.quality, eye.thesis_quality),
    "noise": lambda eye: noise.noise_map(eye.strip, eye.models["noise"]),
    "points": lambda eye: points.describe(eye.models["points"]),
    "off-angle": lambda eye: off_angle.describe(eye.models["off-angle"]),
    "segmenter": lambda eye: ask_every_network(SEGMENTERS.create("network", models=eye.models), eye.image),
    "code": lambda eye: MATCHERS.create("cascade", models=eye.models).encode(eye),
    "thresholds": lambda eye: MATCHERS.create("daugman", models=eye.models).threshold,
}
ONLY_SHOWN = {"trained_at", "held_out", "training_error"}
OPTIONAL = {
    "generation",
    "class_weights",
    "rehearsal_shares",
    "rehearsal_means",
    "rehearsal_shapes",
    "shift_entries",
    "shift_values",
}


def ask_every_network(segmenter, image):
    return segmenter.segment(image), segmenter.near(image, (320, 240))


def assert_refused(eye, kind, key, value):
    arrays = {name: array for name, array in {**shipped(kind).arrays, key: value}.items() if array is not None}
    with pytest.raises(IrisError, match=f"^The {kind} model 'mine' is damaged.$"):
        USES[kind](replace(eye, models=DEFAULT_MODELS.using([Model(kind, "mine", arrays)])))


def test_a_model_comes_back_as_it_was_stored():
    again = Model.from_bytes(SMALL.to_bytes())
    assert (again.kind, again.name, again.info, again.digest) == ("points", "mine", {"images": 3}, SMALL.digest)
    assert again.arrays["rows"].tolist() == list(range(40))


def test_the_digest_follows_the_arrays_and_not_the_name():
    assert replace(SMALL, name="other").digest == SMALL.digest
    assert replace(SMALL, arrays={**SMALL.arrays, "spacing": np.array(3.0)}).digest != SMALL.digest


def test_the_last_chosen_model_of_a_kind_is_used_and_the_shipped_one_for_the_rest():
    later = replace(SMALL, name="later")
    chosen = DEFAULT_MODELS.using([SMALL]).using([later])
    assert (chosen["points"], chosen["noise"]) == (later, shipped("noise"))


def test_damage_to_any_byte_of_a_file_is_refused_with_a_sentence_or_harmless():
    data, refused = SMALL.to_bytes(), 0
    for at in range(0, len(data), 2):
        refused += 1
        with suppress(IrisError):
            read = Model.from_bytes(data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :])
            assert all(np.array_equal(array, SMALL.arrays[key]) for key, array in read.arrays.items())
            refused -= 1
    assert refused > len(data) / 4


def test_pickles_newer_formats_and_huge_files_are_refused(monkeypatch):
    with pytest.raises(IrisError, match="not an Iris Studio model"):
        Model.from_bytes(replace(SMALL, arrays={"rows": np.array([{}], object)}).to_bytes())
    np.save(plain := io.BytesIO(), np.arange(3))
    with pytest.raises(IrisError, match="not an Iris Studio model"):
        Model.from_bytes(plain.getvalue())
    data = SMALL.to_bytes()
    monkeypatch.setattr(models, "FORMAT_VERSION", 0)
    with pytest.raises(IrisError, match="newer version"):
        Model.from_bytes(data)
    monkeypatch.setattr(models, "LARGEST_MODEL", 100)
    with pytest.raises(IrisError, match="unpacks to more"):
        Model.from_bytes(data)


@pytest.mark.parametrize("kind", USES)
def test_a_missing_or_misshapen_array_gets_one_sentence(kind, eyes):
    for key in shipped(kind).arrays.keys() - ONLY_SHOWN - OPTIONAL:
        for value in (None, np.array(["text"]), np.zeros((2, 0)), np.full(shipped(kind).arrays[key].shape, np.nan)):
            assert_refused(eyes[0], kind, key, value)


@pytest.mark.parametrize(
    ("kind", "key", "change"),
    [
        ("points", "rows", lambda rows: rows + 64),
        ("points", "columns", lambda columns: -1 - columns),
        ("quality", "means", lambda means: means * 1e30),
        ("quality", "covariances", lambda covariances: covariances * 1e-40),
        ("quality", "covariances", np.tril),
        ("quality", "class_weights", lambda weights: weights[:, 1:]),
        ("quality", "scale_distance", np.flip),
        ("quality", "scale_quality", lambda qualities: 100 * qualities),
        ("segmenter", "outliner", lambda network: shipped("code").arrays["encoder"]),
        ("segmenter", "locator", lambda network: network[:500]),
        ("segmenter", "generation", lambda mark: None),
        ("code", "encoder", lambda network: network[:500]),
    ],
)
def test_so_do_values_that_would_give_nonsense(kind, key, change, eyes):
    assert_refused(eyes[0], kind, key, change(shipped(kind).arrays[key]))


def test_a_model_with_odd_notes_on_its_training_is_still_described():
    model = replace(shipped("off-angle"), info={"straight": 5, "false_positives": "few"})
    assert off_angle.describe(model) == "Off-angle starts at 1.00 pupil radii."


def test_a_network_must_give_the_shape_that_its_reader_expects():
    with pytest.raises(IrisError, match="damaged"):
        infer(shipped("segmenter"), "locator", np.zeros((2, 128, 128), np.float32), maps=(5, 32, 32))


def test_threads_that_run_one_network_do_not_disturb_each_other():
    def run(channels):
        return infer(shipped("segmenter"), "locator", channels, maps=(4, 32, 32))[0]

    inputs = np.random.default_rng(0).standard_normal((24, 2, 128, 128), np.float32)
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(run, inputs)), [run(each) for each in inputs])
