import os
import sys
import unicodedata

import pytest

from irisstudio.core.errors import IrisError
from irisstudio.formats import listing
from irisstudio.formats.layouts import read_eyes
from irisstudio.formats.listing import list_images


def folder_of(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


@pytest.mark.parametrize(
    ("layout", "eyes"),
    [
        ("CASIA V1", {"001/1/001_1_1.bmp": "001", "001/2/001_2_1.bmp": "001"}),
        ("CASIA Interval", {"001/L/S1001L01.jpg": "001-L", "001/R/S1001R01.jpg": "001-R"}),
        ("CASIA Lamp", {"S2001L01.JPG": "001-L"}),
        ("CASIA Thousand", {"000/L/S5000L00.jpg": "000-L"}),
        ("CASIA Twins", {"00/1L/S3001L02.jpg": "00-1-L", "00/2L/S3002L02.jpg": "00-2-L"}),
        ("several CASIA sets", {"a/S1001L01.jpg": "S1001-L", "b/S2001L01.jpg": "S2001-L"}),
        ("IIT Delhi", {"014/01_R.bmp": "014-R", "014/06_L.bmp": "014-L", "001/01.bmp": ""}),
        ("MMU1", {"1/left/abcl1.bmp": "1-L", "1/right/abcr1.bmp": "1-R"}),
        ("MMU2", {"010104.bmp": "01-01", "1000205.bmp": "100-02"}),
        ("UBIRIS v1", {"Sessao_2/56/Img_56_2_1.jpg": "56", "Sessao_1/56/Img_56_1_1.jpg": "56"}),
        ("UBIRIS v2", {"C1_S1_I1.tiff": "C1", "C12_S2_I15.tiff": "C12"}),
        ("UPOL", {"001L_1.png": "001-L", "001R_3.png": "001-R"}),
        ("ND-IRIS-0405", {"02463/02463d834.tiff": "", "04201/04201d100.tiff": ""}),
        ("a folder per eye", {"images/ann/left/a.png": "ann/left", "images/bo/left/a.png": "bo/left"}),
        ("no known layout", {"a.png": "", "b.png": ""}),
    ],
)
def test_each_layout_is_recognised(layout, eyes):
    found, labels = read_eyes(list(eyes))
    assert (found.name, labels) == (layout, list(eyes.values()))


@pytest.mark.parametrize(
    ("pattern", "name", "eye"),
    [
        ("{subject}/{side}/*", "set/ann/Left/1.png", "ann-L"),
        ("{side}_{subject}_*.png", "r_17_2.png", "17-R"),
        ("{subject:3}{side}?", "042l7.bmp", "042-L"),
        ("*_{eye}", "a/b (1)_x+y.png", "x+y"),
        ("{eye}\\*", "a/b/c.png", "b"),
    ],
)
def test_a_pattern_names_the_eye(pattern, name, eye):
    assert read_eyes([name], pattern=pattern)[1] == [eye]


@pytest.mark.parametrize("pattern", ["*", "{side}/*", "{eye}{eye}", "{person}/*", "{eye", "x{eye}x"])
def test_a_pattern_that_cannot_work_is_refused(tmp_path, pattern):
    with pytest.raises(IrisError, match="pattern"):
        list_images(folder_of(tmp_path, "a/1.png"), pattern)


def test_what_the_names_do_not_tell_is_said(tmp_path):
    assert "need a list" in list_images(folder_of(tmp_path / "nd", "02463d834.tiff")).labelling
    iitd = folder_of(tmp_path / "iitd", "014/01_L.bmp", "014/06_R.bmp", "001/01.bmp")
    assert "1 of 3 names do not fit" in list_images(iitd).labelling


def test_stray_files_and_masks_are_not_eyes(tmp_path):
    eyes = ["images/a/2.PNG", "images/a/10.png", "images/b/1.bmp"]
    strays = "images/a/Thumbs.db", "images/a/._2.PNG", "Normalized_Images/1.bmp", "masks/a/2.png", "images/b/1_mask.bmp"
    found = list_images(folder_of(tmp_path, *eyes, *strays))
    assert [(image.name, image.eye) for image in found.images] == list(zip(eyes, "aab", strict=True))
    assert "2 files named as masks" in found.labelling


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    folder_of(tmp_path, "eyes/10/1.png", "elsewhere/1.png")
    (tmp_path / "eyes/9").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "eyes/10/up").symlink_to(tmp_path / "eyes")
    assert [image.name for image in list_images(tmp_path / "eyes").images] == ["9/1.png", "10/1.png"]


def test_a_folder_with_no_images_is_named(tmp_path):
    with pytest.raises(IrisError, match=f"{tmp_path.name} holds no images"):
        list_images(folder_of(tmp_path, "notes.txt"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not allow such names")
def test_a_name_that_is_not_utf8_goes_through_a_project_and_back(run, own_sample, tmp_path):
    for kind in ("images", "masks"):
        (own_sample / kind / "001-L/001-L-01.png").rename(own_sample / kind / "001-L" / os.fsdecode(b"caf\xe9.png"))
    root, project = own_sample.rename(tmp_path / os.fsdecode(b"\xff")), tmp_path / "p.iris"
    assert run("new", project, root / "images")[0] == 0
    assert "Imported 12" in run("import", project, root / "masks", "--format", "masks", "--layer", "m")[1]
    assert run("export", project, root / "out.csv", "--format", "csv", "--layer", "m")[0] == 0
    assert "001-L/caf%E9.png," in (root / "out.csv").read_text()
    assert "Imported 12" in run("import", project, root / "out.csv", "--format", "csv", "--layer", "c")[1]


def test_a_list_finds_a_file_whose_accents_are_stored_apart(tmp_path):
    folder_of(tmp_path, unicodedata.normalize("NFD", "Zoë/1.png"))
    (path := tmp_path / "list.csv").write_text("image\nZoë\\1.png\n", "utf-8")
    (image,) = list_images(path).images
    assert image.name == "Zoë\\1.png"
    assert (tmp_path / image.path).exists()


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("a.png,1\n./a.png,2", "line 3: ./a.png is listed twice"),
        ("a.png,1\n,2", "line 3: the image is missing"),
        ("a.png,1\nTotal,2", "line 3: 'Total' is not the name of an image"),
        ('"a.png,1\nb.png,2', "unclosed quote"),
        ("a,b.png,1", "line 2: there are more cells"),
    ],
)
def test_a_bad_row_of_a_list_is_named(tmp_path, rows, problem):
    (path := tmp_path / "list.csv").write_text(f"image,eye\n{rows}\n")
    with pytest.raises(IrisError, match=problem):
        list_images(path)


def test_too_many_images_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "MOST_IMAGES", 2)
    (path := tmp_path / "list.csv").write_text("My title\nimage\n\na.png\n\nb.png\n\n")
    assert len(list_images(path).images) == 2
    path.write_text("image\na.png\nb.png\nc.png\n")
    for source in (path, folder_of(tmp_path, "a.png", "b.png", "c.png")):
        with pytest.raises(IrisError, match="limit of 2"):
            list_images(source)
