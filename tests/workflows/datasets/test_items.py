import csv
from dataclasses import dataclass

import numpy as np
import pytest
from opening import project_for
from PIL import Image

from irisstudio import (
    Failure,
    IrisError,
    Segmenter,
    import_annotations,
    match,
    measure_dataset,
    open_dataset,
    search,
    segment,
    segment_dataset,
)
from irisstudio.core.geometry import Ellipse
from irisstudio.core.segmentation import Segmentation
from irisstudio.formats.images import pages_in, read_image
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.workflows.datasets import further_eyes
from irisstudio.workflows.datasets.further_eyes import adding_eye, removing_eye
from irisstudio.workflows.projects.layers import propose_all
from irisstudio.workflows.projects.making import new_project


def eye_at(x, pupil=True):
    return Segmentation(Ellipse.circle(x, 50, 8) if pupil else None, Ellipse.circle(x, 50, 25))


@dataclass(frozen=True)
class Spots(Segmenter):
    """Each lit pixel of the top row is an eye, and a dim one hides its pupil."""

    name = "spots"

    def eyes(self, image):
        return [eye_at(x, image[0, x] == 255) for x in np.flatnonzero(image[0])] or Failure("No iris.")

    def segment(self, image):
        return self.eyes(image)[0]


@pytest.fixture
def looks(monkeypatch):
    """Grows by one whenever a page is segmented."""
    looks = []
    monkeypatch.setattr(further_eyes, "find_eyes", lambda spots, image: looks.append(1) or spots.eyes(image))
    monkeypatch.setattr(further_eyes, "propose_near", lambda spots, image, point: eye_at(point[0]))
    return looks


@pytest.fixture
def folder(tmp_path):
    def page(*places):
        pixels = np.zeros((100, 300), np.uint8)
        pixels[0, list(places)] = [255, 128][: len(places)]
        return Image.fromarray(pixels)

    (folder := tmp_path / "in" / "001-L").mkdir(parents=True)
    page(50, 200).save(folder / "a.png")
    page(60).save(folder / "b.tif", save_all=True, append_images=[page(70, 210), page()])
    return folder


def places(results):
    return {name: None if isinstance(each, Failure) else each.segmentation.limbus.x for name, each in results.items()}


def by_name(project):
    return {image.name: image for image in project.images()}


EVERY_EYE = {"a.png": 50, "a.png#2": 200, "b.tif": 60, "b.tif#2": 70, "b.tif#5": 210, "b.tif#3": None}


def test_every_eye_of_every_page_is_an_item_and_no_page_is_segmented_twice(folder, looks, tmp_path):
    results = segment_dataset(open_dataset(folder, segmenter=Spots()), masks=tmp_path / "masks")
    assert (places(results), len(looks)) == (EVERY_EYE, 4)
    assert results["a.png#2"].segmentation.lacks_pupil
    assert sorted(path.stem for path in (tmp_path / "masks").iterdir()) == ["a", "a#2", "b", "b#2", "b#5"]
    assert read_image(tmp_path / "masks" / "a#2.png")[50, [50, 200]].tolist() == [0, 255]


def test_a_list_can_name_an_item(folder, looks):
    (folder / "list.csv").write_text("image,eye\nb.tif#5,x\na.png#2,y\na.png#3,z\n")
    dataset = open_dataset(folder / "list.csv", segmenter=Spots())
    assert places(segment_dataset(dataset)) == {"b.tif#5": 210, "a.png#2": 200, "a.png#3": None}
    assert dataset.entry(dataset.images[0], dataset.read(dataset.images[0])).segmentation.limbus.x == 210


def test_a_further_eyes_mask_never_replaces_another_items(folder, looks, tmp_path):
    (folder / "a#2.png").write_bytes((folder / "a.png").read_bytes())
    with pytest.raises(IrisError, match="would both be written"):
        segment_dataset(open_dataset(folder, segmenter=Spots()), masks=tmp_path / "masks", overwrite=True)


def test_a_project_keeps_the_eyes_that_were_found_and_the_eye_that_a_person_chose(folder, looks, tmp_path):
    project = new_project(tmp_path / "p.iris", folder.parent, "{subject}-{side}/*")
    first, second = "001-L/a.png", "001-L/a.png#2"
    project.apply(Edit("", (EntryChange(first, "manual", None, Entry("edited", eye_at(203))),)))
    assert propose_all(project, Spots()).made == 5
    items = by_name(project)
    assert [(items[name].place, items[name].eye) for name in (first, second)] == [((200, 50), "001-L"), ((50, 50), "")]
    assert project.entry(first, "spots").segmentation.limbus.x == 200
    assert project.known_hash(second) == project.known_hash(first)
    project.apply(removing_eye(items[second], items))
    propose_all(project, Spots(), again=True)
    assert second not in by_name(project), "a removed eye is not found again"
    project.apply(adding_eye(project, items[first], eye_at(200), (52, 51), by_name(project)))
    assert by_name(project)[second] == items[second]


def test_an_eye_that_a_person_adds_gets_the_proposal_at_its_place(folder, looks, tmp_path):
    project = new_project(tmp_path / "p.iris", folder)
    image = by_name(project)["b.tif"]
    with pytest.raises(IrisError, match=r"is b\.tif already"):
        adding_eye(project, image, eye_at(60), (70, 50), by_name(project))
    with pytest.raises(IrisError, match="only eye"):
        removing_eye(by_name(project)["a.png"], by_name(project))
    project.apply(edit := adding_eye(project, image, eye_at(60), (250, 50), by_name(project)))
    assert places(segment_dataset(open_dataset(project, segmenter=Spots()))) == EVERY_EYE | {"b.tif#4": 250}
    project.apply(edit.inverse())
    assert (by_name(project)["b.tif"], "b.tif#4" in by_name(project)) == (image, False)


def test_a_project_that_knew_only_first_pages_gets_the_others(folder, tmp_path):
    project = new_project(tmp_path / "p.iris", folder)
    project._database.query("DELETE FROM images WHERE page > 0")
    project.configure(has_pages=False)
    assert list(by_name(project_for(project.path))) == ["a.png", "b.tif", "b.tif#2", "b.tif#3"]


def test_both_eyes_of_a_face_get_a_row_and_can_be_matched_and_found(run, sample, tmp_path):
    eyes = [read_image(sample / f"images/001-{side}/001-{side}-01.png") for side in "LR"]
    Image.fromarray(np.hstack(eyes)).save(both := tmp_path / "both.png")
    rows = list(csv.DictReader(run("segment", both)[1].splitlines()))
    assert [row["image"] for row in rows] == list(measure_dataset(both)) == ["both.png", "both.png#2"]
    assert sorted(float(row["pupil_x"]) // 480 for row in rows) == [0, 1]
    right = sample / "images/001-R/001-R-02.png"
    assert match(f"{both}#2", right).decision == "match"
    assert search(right, both).candidates[0].image == "both.png#2"
    assert [each.image for each in search(f"{both}#2", both).candidates] == ["both.png"]
    assert isinstance(segment(f"{both}#3"), Failure)


@pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin")
def test_a_damaged_tiff_is_listed_whatever_is_wrong_with_it(folder):
    sound, random = (folder / "b.tif").read_bytes(), np.random.default_rng(0)
    for number in range(100):
        data = bytearray(sound[: random.choice([3, 9, 60, len(sound)])])
        data[random.integers(min(len(data), 130))] = random.integers(256)
        (folder / "b.tif").write_bytes(data)
        assert 1 <= pages_in(folder / "b.tif") <= 3, number


def test_a_folders_list_labels_some_pages_and_hides_none(folder):
    (folder / "labels.csv").write_text("image,eye\nb.tif#3,x\nb.tif#5,y\n")
    items = [(image.name, image.page, image.eye) for image in open_dataset(folder).images[1:]]
    assert items == [("b.tif", 0, ""), ("b.tif#2", 1, ""), ("b.tif#3", 2, "x"), ("b.tif#5", 1, "y")]
    assert [image.name for image in open_dataset(folder / "labels.csv").images] == ["b.tif#3", "b.tif#5"]


@pytest.mark.parametrize(("listed", "left_out"), [("b.tif#2", "b.tif#3"), ("b.tif#3", "b.tif#2")])
def test_an_import_leaves_out_a_page_that_the_project_lacks(folder, tmp_path, listed, left_out):
    (folder / "list.csv").write_text(f"image\nb.tif\n{listed}\n")
    project = new_project(tmp_path / "p.iris", folder / "list.csv")
    rows = "".join(f"b.tif{item},{x},50,8,{x},50,25\n" for item, x in {"": 60, "#2": 70, "#3": 150, "#4": 250}.items())
    (tmp_path / "t.csv").write_text(f"image,pupil_x,pupil_y,pupil_r,limbus_x,limbus_y,limbus_r\n{rows}")
    assert import_annotations(project, tmp_path / "t.csv", "csv", "theirs").unpaired == [left_out]
    assert [(name, image.page) for name, image in by_name(project).items()][2:] == [("b.tif#4", 0)]
