from pathlib import Path

import pytest

from irisstudio.formats.annotations.base import Annotations, Pairing
from irisstudio.formats.listing import ImageRef


def pair(images, names, root="/data/images"):
    report = Annotations()
    paired = Pairing([ImageRef(name, name) for name in images], Path(root)).pair(names, report)
    assert sorted([*paired, *report.unpaired]) == sorted(names)
    return {name: image.name for name, image in paired.items()}, report.notes


@pytest.mark.parametrize(
    "name", ["001/01_L.png", "001\\01_l.BMP", "C:\\masks\\001\\01_L", "./001/01_L.bmp.png", "masks/001/01_L.tif"]
)
def test_a_path_finds_its_own_image_among_namesakes(name):
    assert pair(["001/01_L.bmp", "002/01_L.bmp"], [name]) == ({name: "001/01_L.bmp"}, [])


def test_a_unique_stem_is_enough_and_a_repeated_one_is_not():
    images = ["001/L/S1001L01.jpg", "001/01_L.bmp", "002/01_L.bmp"]
    assert pair(images, ["S1001L01.png", "01_L.png"]) == ({"S1001L01.png": images[0]}, [])


@pytest.mark.parametrize(
    ("images", "name"),
    [
        (["001/01_L.bmp"], "002/01_L.png"),
        (["001/L/1.bmp"], "002/L/1.png"),
        (["1/left/1.bmp"], "1/right/1.png"),
        (["001-L/1.bmp"], "002-R/1.png"),
        (["ann/1.bmp", "bo/2.bmp"], "bo/1.png"),
    ],
)
def test_another_eyes_namesake_is_not_taken(images, name):
    assert pair(images, [name]) == ({}, [])


def test_the_closest_of_several_namesakes_wins_and_a_tie_has_no_winner():
    assert pair(["01.bmp"], ["001/01.png", "002/01.png"], "/data/002")[0] == {"002/01.png": "01.bmp"}
    assert pair(["01.bmp"], ["ann/01.png", "bo/01.png"])[0] == {}


def test_a_pair_by_stem_alone_is_never_silent():
    paired, (note,) = pair(["ann/1.bmp"], ["bo/1.png"])
    assert paired == {"bo/1.png": "ann/1.bmp"}
    assert "bo/1.png with ann/1.bmp" in note
    assert Pairing([ImageRef("ann/1.bmp", "ann/1.bmp")]).find("bo/1.png") is None
