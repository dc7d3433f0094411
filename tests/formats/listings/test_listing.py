import os
import sys
import unicodedata

import pytest
from openpyxl import Workbook

from irisstudio.core.errors import IrisError
from irisstudio.formats.listings import listing
from irisstudio.formats.listings.layouts import FOLDER_PER_PERSON, read_eyes
from irisstudio.formats.listings.listing import ImageRef, list_images
from irisstudio.formats.listings.people import person_of
from irisstudio.formats.outputs import check_free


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
        ("CASIA Interval", {"train/001/L/S1001L01.jpg": "001-L", "test/001/L/S1001L02.jpg": "001-L"}),
        ("a folder per eye", {"train/ann/1.png": "train/ann", "test/bo/1.png": "test/bo"}),
        ("a folder per eye", {"ann/eye1/1.png": "ann/eye1", "bo/eye1/1.png": "bo/eye1"}),
        ("a folder per eye", {"ann/1.png": "ann", "bo/1.png": "bo", "Unknown/1.png": "", "NA/2.png": ""}),
        ("a folder per eye", {"Zoe\u0308/1.png": "Zoë", "Zoë/2.png": "Zoë", "bo/1.png": "bo"}),
        (FOLDER_PER_PERSON.name, {"ann/l1.png": "ann-L", "ann/r1.png": "ann-R", "bo/x_left_2.png": "bo-L"}),
        ("no known layout", {"a.png": "", "b.png": ""}),
    ],
)
def test_each_layout_is_recognised(layout, eyes):
    labels = read_eyes(list(eyes))
    assert (labels.layout.name, labels.eyes) == (layout, list(eyes.values()))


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
    assert read_eyes([name], pattern=pattern).eyes == [eye]


@pytest.mark.parametrize("pattern", ["*", "{side}/*", "{eye}{eye}", "{person}/*", "{eye", "x{eye}x"])
def test_a_pattern_that_cannot_work_is_refused(tmp_path, pattern):
    with pytest.raises(IrisError, match="pattern"):
        list_images(folder_of(tmp_path, "a/1.png"), pattern)


def test_what_the_names_do_not_tell_is_said(tmp_path):
    assert "need a list" in list_images(folder_of(tmp_path / "nd", "02463d834.tiff")).labelling
    iitd = folder_of(tmp_path / "iitd", "014/01_L.bmp", "014/06_R.bmp", "001/01.bmp")
    assert "from 1 of 3 names" in list_images(iitd).labelling


def test_stray_files_and_masks_are_not_eyes(tmp_path):
    eyes = ["images/a/2.PNG", "images/a/10.png", "images/b/1.bmp"]
    strays = "images/a/Thumbs.db", "images/a/._2.PNG", "Normalized_Images/1.bmp", "masks/a/2.png", "images/b/1_mask.bmp"
    found = list_images(folder_of(tmp_path, *eyes, *strays))
    assert [(image.name, image.eye) for image in found.images] == list(zip(eyes, "aab", strict=True))
    assert found.notes == ("Skipped 2 files named as masks.",)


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


@pytest.mark.parametrize(
    ("names", "doubt"),
    [
        (["a/1/left/1.png", "b/1/left/2.png"], "MMU1, but a/1/left/1.png and b/1/left/2.png may be one eye or two"),
        (["ann_L/001_1_1.png", "ann_R/001_2_1.png"], "CASIA V1, but ann_L/001_1_1.png and ann_R/001_2_1.png"),
        (["site1/001L_1.png", "site1/002L_1.png", "site2/001L_1.png"], "UPOL, but site1/001L_1.png and site2"),
        (["right/001L_1.png", "right/002L_1.png"], "a folder of the other side"),
        (["ann/001_1_1.png", "ann/002_1_1.png", "bo/003_1_1.png"], "the folder ann may hold one eye or 2"),
        (["train/1.png", "test/2.png"], "train does not seem to name"),
        (["left/1.png", "right/2.png"], "left does not seem to name"),
        (["day1/ann/1.png", "day2/ann/1.png"], "day1/ann and day2/ann may be one eye or two"),
        (["ann/L/session1/1.png", "ann/L/session2/1.png", "bo/L/session1/1.png"], "session2 may be one eye or two"),
        (["ann/1.png", "ann/old/1.png", "bo/1.png"], "the folder ann/old inside it"),
        (["ann/L.png", "ann/R.png", "bo/1.png", "bo/2.png", "bo/3.png"], "ann has files named for both sides"),
    ],
)
def test_a_layout_that_the_folders_speak_against_is_not_guessed(names, doubt):
    labels = read_eyes(names)
    assert not any(labels.eyes)
    assert doubt in labels.describe()


def test_a_stray_file_costs_only_its_own_eye_its_label():
    names = [f"{k:03}/L/S1{k:03}L01.jpg" for k in range(9)] + ["000/L/S1000R01.jpg"]
    labels = read_eyes(names)
    assert labels.eyes == [*(f"{k:03}-L" for k in range(9)), ""]
    assert "1 of 10 names: for example, 000/L/S1000R01.jpg lies in a folder of the other side" in labels.describe()
    assert read_eyes(["1-L/1-L.png", "1-L/1-R.png", "1-R/2-R.png"]).eyes == ["1-L", "1-L", "1-R"]


def eyes_of(source):
    return {image.name: image.eye for image in list_images(source).images}


def test_a_list_in_the_folder_names_the_eyes(tmp_path):
    folder_of(tmp_path, "images/a/1.png", "images/b/2.png", "images/b/3.png")
    (tmp_path / "labels.csv").write_text("image,eye,session\nimages/a/1,x,1\nimages/b/2.png,x,2\n")
    found = list_images(tmp_path)
    assert [(image.eye, image.columns.get("session")) for image in found.images] == [("x", "1"), ("x", "2"), ("", None)]
    assert found.labelling == "The eye labels come from labels.csv. It does not name 1 image."
    assert found.notes == ()
    assert set(eyes_of(tmp_path / "images").values()) == {"a", "b"}
    with (tmp_path / "labels.csv").open("a") as file:
        file.write("images/b/3.png,y,1\n")
    assert list(eyes_of(tmp_path / "images").values()) == ["x", "x", "y"]


def test_a_list_that_cannot_be_read_is_not_replaced_by_a_guess(tmp_path):
    (folder_of(tmp_path, "a/1.png", "b/2.png") / "labels.csv").write_text("file,who\na/1.png,x\n")
    assert set(eyes_of(tmp_path).values()) == {""}
    assert "labels.csv needs a header row with the columns image, eye" in list_images(tmp_path).labelling


def test_a_list_in_an_inner_folder_stops_a_guess(tmp_path):
    found = list_images(folder_of(tmp_path, "a/1.png", "a/labels.csv", "b/2.png"))
    assert not any(image.eye for image in found.images)
    assert "a/labels.csv may label them otherwise" in found.labelling


def list_with(tmp_path, *eyes):
    rows = "".join(f"{number}.png,{eye}\n" for number, eye in enumerate(eyes))
    (path := tmp_path / "list.csv").write_text(f"image,eye\n{rows}", "utf-8")
    return path


def test_labels_are_read_as_they_are_meant(tmp_path):
    path = list_with(tmp_path, "Zoë L", "Zoe\u0308\u00a0L\u200b", "NA", "#N/A", "nan", "Unknown")
    assert list(eyes_of(path).values()) == ["Zoë L", "Zoë L", "", "", "", ""]
    assert "'NA' means no eye, in 4 rows" in list_images(path).labelling


@pytest.mark.parametrize("eyes", [("001-L", "001-l"), ("007", "7"), ("7", "7.0")])
def test_labels_that_may_be_one_are_refused(tmp_path, eyes):
    with pytest.raises(IrisError, match=r"line 3: the eyes .* may be one or two"):
        list_images(list_with(tmp_path, *eyes))


@pytest.mark.parametrize(
    "eyes", [("001-L", "001-R"), ("ann/left", "ann/right"), ("7OD", "7OS"), ("C1", "C2"), ("100-01", "100-02")]
)
def test_two_eyes_of_one_person_are_known(eyes):
    left, right, *others = (person_of(ImageRef("a", "a", eye)) for eye in (*eyes, "002-L", "carl/left", "C3", "101-01"))
    assert left == right not in others


def test_a_workbook_is_a_list(tmp_path):
    book = Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Eyes")
    for row in (["Our study"], [], ["Image", "Eye"], ["a,b.png", 7.0], ["c.png", "001-L"]):
        sheet.append(row)
    book.save(tmp_path / "list.xlsx")
    assert eyes_of(tmp_path / "list.xlsx") == {"a,b.png": "7", "c.png": "001-L"}
    (tmp_path / "cut.xlsx").write_bytes((tmp_path / "list.xlsx").read_bytes()[:900])
    with pytest.raises(IrisError, match="damaged"):
        list_images(tmp_path / "cut.xlsx")


def test_a_list_in_another_code_page_names_the_likely_cause(tmp_path):
    folder_of(tmp_path, "左眼/1.png")
    (tmp_path / "list.csv").write_text("image,eye\n左眼/1.png,1\n", "gbk")
    with pytest.raises(IrisError, match="encoding"):
        list_images(tmp_path / "list.csv")


def test_what_is_skipped_is_counted(tmp_path):
    folder_of(tmp_path, "images/a.png", "classes/a.png", "b.mp4", "c.heic", "d.txt", "e.txt", "Thumbs.db", "p.iris")
    assert list_images(tmp_path).notes == (
        "Skipped 1 video (.mp4); save the frames as images first.",
        "Skipped 1 image (.heic) of a kind that is not read; PNG and TIFF are.",
        "Skipped 2 other files (.txt).",
        "Skipped 1 file named as masks.",
    )
    with pytest.raises(IrisError, match="is a video"):
        list_images(tmp_path / "b.mp4")


def test_a_bad_link_does_not_end_a_folder(tmp_path):
    (folder_of(tmp_path, "a.png") / "self.png").symlink_to("self.png")
    (tmp_path / "loop").symlink_to("loop")
    assert list(eyes_of(tmp_path)) == ["a.png", "self.png"]


def test_a_drive_with_no_inode_numbers_keeps_its_folders_and_takes_outputs(tmp_path, monkeypatch):
    real = os.stat
    monkeypatch.setattr(os, "stat", lambda *a, **k: os.stat_result((real(*a, **k)[0], 0, *real(*a, **k)[2:])))
    found = list_images(folder_of(tmp_path, "a/1.png", "b/1.png", "out.txt"))
    assert len(found.images) == 2
    check_free([tmp_path / "out.txt"], True, found)
    with pytest.raises(IrisError, match="never overwritten"):
        check_free([tmp_path / "a/1.png"], True, found)


def test_a_folders_list_labels_further_items(tmp_path):
    (folder_of(tmp_path, "a.png", "b.png") / "labels.csv").write_text("image,eye\na.png,1-L\na.png#2,1-R\nb.png,2-L\n")
    assert eyes_of(tmp_path) == {"a.png": "1-L", "a.png#2": "1-R", "b.png": "2-L"}
