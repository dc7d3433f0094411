from pathlib import Path

import pytest

from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.listings.lookup import Pairing


def pair(images, names, root="/data/images"):
    paired = Pairing([ImageRef(name, name) for name in images], Path(root)).pair(names)
    assert sorted([*paired.images, *paired.unpaired]) == sorted(names)
    return {name: image.name for name, image in paired.images.items()}, paired.notes


@pytest.mark.parametrize(
    "name", ["001/01_L.png", "001\\01_l.BMP", "C:\\masks\\001\\01_L", "./001/01_L.bmp.png", "masks/001/01_L.tif"]
)
def test_a_path_finds_its_own_image_among_namesakes(name):
    assert pair(["001/01_L.bmp", "002/01_L.bmp"], [name]) == ({name: "001/01_L.bmp"}, [])


def test_a_name_that_lost_its_leading_space_in_a_table_finds_its_image():
    assert pair([" a.png"], ["a.png"]) == ({"a.png": " a.png"}, [])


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


def test_a_further_item_has_a_name_of_its_own():
    pairing = Pairing([ImageRef("a.png", "a.png"), ImageRef("a.png#2", "a.png")])
    assert [pairing.find(name).name for name in ("a.bmp", "a#2.png", "A.png#2")] == ["a.png", "a.png#2", "a.png#2"]
