"""Kinds of fault that users of other iris tools meet. Those of files and of saving are tested beside their code."""

import csv
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irisstudio.core.geometry import CircleLid, Ellipse
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import compare
from irisstudio.core.models import DEFAULT_MODELS
from irisstudio.core.segment import SEGMENTERS
from irisstudio.core.segmentation import Failure, Raster, Segmentation
from irisstudio.formats.png import encode_png
from irisstudio.workflows.datasets.eyes import eye_of


def rows(text):
    return {row["image"]: row for row in csv.DictReader(text.splitlines())}


def masked(eye, keep):
    return replace(eye, segmentation=replace(eye.segmentation, base=Raster.of(keep)))


@pytest.mark.parametrize("name", list(MATCHERS))
def test_masks_that_do_not_overlap_are_undecided(eyes, name):
    eye, matcher = eyes[0], MATCHERS.create(name)
    iris, pupil = eye.segmentation.mask(eye.grey.shape), eye.segmentation.pupil
    across, down = np.meshgrid(np.arange(iris.shape[1]) - pupil.x, np.arange(iris.shape[0]) - pupil.y)
    left, right = (masked(eye, iris & (side * across > 2 * np.abs(down))) for side in (-1, 1))
    assert compare(matcher, left, right).decision == "undecided"
    assert compare(matcher, eye, masked(eye, iris & False)).decision == "undecided"


def test_an_iris_at_the_edge_is_masked_outside_and_ends_no_batch(run, eyes, tmp_path):
    eye = eyes[0]
    cut = eye.grey[:, : int(eye.segmentation.limbus.x + 0.7 * eye.segmentation.limbus.radius)]
    strip = replace(eye, image=np.ascontiguousarray(cut)).strip
    assert not strip.in_frame[-1, 0]
    assert not strip.mask[~strip.in_frame].any()
    for name, pixels in {"cut": cut, "speck": cut[:1, :1], "whole": eye.grey}.items():
        (tmp_path / f"{name}.png").write_bytes(encode_png(pixels))
    status, out, _ = run("quality", tmp_path)
    assert status == 0
    assert [bool(row["error"]) for row in rows(out).values()] == [False, True, False]


@pytest.mark.parametrize("factor", [0.35, 3])
def test_another_sensors_size_needs_no_setting(eyes, factor):
    image = cv2.resize(eyes[0].grey, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    found = SEGMENTERS.create(SEGMENTERS.default).segment(image)
    for one, other in zip(found.boundaries(), eyes[0].segmentation.boundaries(), strict=True):
        assert one.radius / factor == pytest.approx(other.radius, rel=0.06)


@pytest.mark.parametrize("command", ["segment", "quality", "evaluate", "audit"])
@pytest.mark.parametrize("folder", [".", "absent"])
def test_a_wrong_folder_is_an_error_that_names_it(run, tmp_path, command, folder):
    status, out, err = run(command, tmp_path / folder)
    assert (status, out) == (2, "")
    assert str(tmp_path / folder) in err


def test_a_photograph_that_fails_gets_a_reason_and_can_still_be_marked_by_hand(eyes):
    brown = np.full((*eyes[0].grey.shape, 3), (40, 22, 12), np.uint8)
    failure = SEGMENTERS.create(SEGMENTERS.default).segment(brown)
    assert len(failure.reason.split()) > 2
    assert eye_of(brown, eyes[0].segmentation, DEFAULT_MODELS).strip.iris.any()


def test_namesakes_keep_their_folders_and_a_collision_is_refused_before_writing(run, eyes, tmp_path):
    for name in ("a/1.png", "b/1.png"):
        (path := tmp_path / "eyes" / name).parent.mkdir(parents=True)
        path.write_bytes(encode_png(eyes[0].grey))
    assert run("segment", tmp_path / "eyes", "--masks", tmp_path / "one")[0] == 0
    assert sorted(path.parent.name for path in (tmp_path / "one").rglob("1.png")) == ["a", "b"]
    path.with_suffix(".bmp").write_bytes(path.read_bytes())
    assert "would both be written" in run("segment", tmp_path / "eyes", "--masks", tmp_path / "two")[2]
    assert not (tmp_path / "two").exists()


def test_rates_say_that_they_are_percentages_and_come_with_their_thresholds(run, sample):
    summary = json.loads(run("evaluate", sample / "labels.csv", "--matcher", "daugman", "--json")[1])
    rates = [key for key in summary if key.startswith(("eer", "far", "frr")) and key != "eer_threshold"]
    assert len(rates) > 3
    assert all("percent" in key and key in summary["thresholds"] for key in rates)


@pytest.mark.parametrize(
    "words",
    [
        "segment labels.csv --csv labels.csv",
        "segment images --masks images",
        "quality labels.csv --csv labels.csv",
        "quality images --heatmaps images",
        "evaluate labels.csv --scores labels.csv",
        "match images/001-L/001-L-01.png images/001-L/001-L-02.png --figure images/001-L/001-L-02.png",
        "train quality labels.csv --out labels.csv",
    ],
)
def test_no_command_overwrites_its_input(run, own_sample, monkeypatch, words):
    monkeypatch.chdir(own_sample)
    before = {path: path.read_bytes() for path in own_sample.rglob("*.*")}
    status, _, err = run(*words.split(), "--overwrite")
    assert status == 2
    assert "never overwritten" in err
    assert {path: path.read_bytes() for path in own_sample.rglob("*.*")} == before


numbers = st.sampled_from([0, -5, 0.4, 1, 30, 100, 1e5, 1e300, np.nan]) | st.floats(0, 640)
shapes = st.none() | st.builds(Ellipse, numbers, numbers, numbers, numbers, numbers)
odd = st.builds(Segmentation, shapes, shapes, st.none() | st.builds(CircleLid, *[st.floats(0, 640)] * 3))
rings = st.builds(
    lambda x, y, size, share: Segmentation(Ellipse.circle(x, y, size * share), Ellipse.circle(x, y, size)),
    *[st.floats(-700, 1400)] * 2,
    st.floats(0, 2000),
    st.floats(0, 1.1),
)


@given(odd | rings)
def test_any_geometry_gives_a_reason_or_finite_numbers(eyes, found):
    eye = eye_of(eyes[0].image, found, DEFAULT_MODELS)
    if isinstance(eye, Failure):
        assert eye.reason.endswith(".")
    else:
        assert np.isfinite(eye.strip.pixels).all()
        assert compare(MATCHERS.create("daugman"), eye, eyes[2]).decision in ("no-match", "undecided")
