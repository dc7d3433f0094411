"""Classes, attributes, further eyes, splits and manifests, out of one project and into another."""

import json
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest
import yaml
from PIL import Image
from pycocotools.coco import COCO

from irisstudio.core.annotate.attributes import DEFAULT_ATTRIBUTES, Attribute
from irisstudio.core.annotate.categories import Category
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Ellipse, ParabolaLid, turned
from irisstudio.core.segmentation import Landmark, Raster, Region, Segmentation
from irisstudio.formats.annotations.finder import find_annotations
from irisstudio.formats.annotations.shared.areas import built_in_areas
from irisstudio.formats.listings.listing import ImageRef, list_images
from irisstudio.project.records import Details, DetailsChange, Edit, Entry, EntryChange, ItemChange
from irisstudio.workflows.projects.exchange import export_annotations, import_annotations
from irisstudio.workflows.projects.exchange.subsets import split_by_person
from irisstudio.workflows.projects.making import new_project

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")

SHAPE = 120, 400
CLASSES = (
    Category("c1", "sclera", colour="#112233", key="7"),
    Category("c2", "lens rim", hides_iris=True),
    Category("c3", "corner", "point"),
    Category("c4", "crypt"),
)
ATTRIBUTES = (*DEFAULT_ATTRIBUTES, Attribute("Iris colour", ("blue", "brown")))
DETAILS = Details("=a note, é", {"glasses": "yes", "Iris colour": "blue"})


def block(left, top, width, height, value=1):
    return Raster(left, top, np.full((height, width), value, np.uint8))


def eye_at(x, roll=0.0):
    across, down = turned(np.array(x), np.array(60.0), -roll)
    lid = ParabolaLid(0.005, -0.01 * float(across), 0.005 * float(across) ** 2 + float(down) - 28.3)
    return Segmentation(Ellipse.circle(x, 60, 12), Ellipse(x + 1, 60.3, 42, 39, 20), lid, roll=roll)


FULL = replace(
    eye_at(80.2),
    occlusion=Raster(50, 40, np.tile(np.array([1, 1, 1, 0, 2, 2, 0, 3, 3], np.uint8), (14, 1))),
    regions=(
        Region("c1", block(125, 50, 20, 20)),
        Region("c2", block(75, 85, 10, 25), hides_iris=True),
        Region("c4", block(100, 60, 5, 5)),
    ),
    landmarks=(Landmark("c3", 150.25, 61.5),),
    confidence=0.8,
)
TRUTH = {
    "1-L/full.png": FULL,
    "1-R/rolled.png": eye_at(200, roll=25.0),
    "2-L/dark.png": replace(eye_at(200), pupil=None),
    "3-L/both.png": eye_at(70),
    "3-L/both.png#2": eye_at(330),
    "4-L/stack.tif": eye_at(100),
    "4-L/stack.tif#2": eye_at(120),
}


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    folder = tmp_path_factory.mktemp("set") / "images"
    for level, name in enumerate(name for name in TRUTH if "#" not in name):
        (folder / name).parent.mkdir(parents=True)
        page = Image.new("L", SHAPE[::-1], level)
        page.save(folder / name, **({"save_all": True, "append_images": [page]} if "tif" in name else {}))
    return folder


@pytest.fixture
def ours(images, tmp_path):
    project = new_project(tmp_path / "ours.iris", images)
    project.configure(categories=CLASSES, attributes=ATTRIBUTES)
    changes = [ItemChange("3-L/both.png#2", None, ImageRef("3-L/both.png#2", "3-L/both.png", place=(330, 60)))]
    for name, found in TRUTH.items():
        entry = Entry("edited", found, "network", assisted=True) if found is FULL else Entry("accepted", found)
        changes.append(EntryChange(name, "manual", None, entry))
    changes.append(DetailsChange("1-L/full.png", "manual", Details(), DETAILS))
    changes.append(DetailsChange("1-R/rolled.png", "other", Details(), Details("not ours")))
    project.apply(Edit("Annotate", tuple(changes)))
    return project


@pytest.fixture
def theirs(images, tmp_path):
    return new_project(tmp_path / "theirs.iris", images)


def segmentations(project, layer="back"):
    return {name: entry.segmentation for name, entry in project.entries(layer)}


def there_and_back(ours, theirs, format, **options):
    result = export_annotations(ours, ours.path.parent / "out", format, **options)
    return result, import_annotations(theirs, result.destination, format, "back")


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.mark.parametrize("split", [None, "50/25/25"])
def test_coco_reads_back_unchanged_into_a_new_project(ours, theirs, split):
    there_and_back(ours, theirs, "coco", split=split)
    assert segmentations(theirs) == TRUTH
    assert set(theirs.settings.categories) == set(CLASSES)
    assert theirs.details("back") == {"1-L/full.png": DETAILS}
    for name, entry in ours.entries("manual"):
        back = theirs.entry(name, "back")
        assert (back.status, back.origin, back.assisted) == (entry.status, entry.origin, entry.assisted)


def test_pycocotools_reads_the_same_pixels(ours, tmp_path):
    export_annotations(ours, tmp_path / "out.json", "coco")
    coco = COCO(tmp_path / "out.json")
    by_name = {each["file_name"]: each["id"] for each in coco.dataset["images"]}
    masks = {}
    for annotation in coco.imgToAnns[by_name["1-L/full.png"]]:
        mask = masks[coco.cats[annotation["category_id"]]["name"]] = coco.annToMask(annotation) > 0
        if "keypoints" not in annotation:
            assert (annotation["area"], annotation["bbox"]) == (mask.sum(), list(cv2.boundingRect(mask.view("u1"))))
    assert list(masks) == ["iris", "pupil", "lash", "glint", "occlusion", "sclera", "lens rim", "crypt", "corner"]
    assert np.array_equal(masks["iris"], FULL.mask(SHAPE))
    assert np.array_equal(masks["iris"] & ~masks["lash"] & ~masks["glint"], FULL.mask(SHAPE, "usable"))
    assert len(coco.getAnnIds(imgIds=by_name["3-L/both.png"], catIds=coco.getCatIds(catNms=["iris"]))) == 2


def test_a_coco_mask_that_someone_changed_wins_over_our_curves(ours, theirs, tmp_path):
    export_annotations(ours, path := tmp_path / "out.json", "coco")
    contents = json.loads(path.read_text())
    contents["annotations"][0]["segmentation"] = [[40.2, 30, 120, 33.7, 110, 100, 45, 90]]
    path.write_text(json.dumps(contents))
    import_annotations(theirs, path, "coco", "back")
    coco = COCO(path)
    expected = (coco.annToMask(coco.anns[1]) > 0) & (coco.annToMask(coco.anns[2]) == 0)
    assert overlap(segmentations(theirs)["1-L/full.png"].base.full(SHAPE) > 0, expected) > 0.99


@pytest.mark.parametrize("format", ["classes", "yolo", "labelme"])
def test_areas_come_back_to_the_pixel(ours, theirs, format):
    result, _ = there_and_back(ours, theirs, format, split=(50, 50))
    back = segmentations(theirs)
    assert back.keys() == TRUTH.keys()
    for name, found in TRUTH.items():
        assert built_in_areas(back[name], SHAPE) == built_in_areas(found, SHAPE), name
    names = {each.id: each.name for each in theirs.settings.categories}
    regions = {names[each.category]: (each.pixels, each.hides_iris) for each in back["1-L/full.png"].regions}
    assert regions == dict(
        zip(["sclera", "lens rim", "crypt"], [(r.pixels, r.hides_iris) for r in FULL.regions], strict=True)
    )
    assert bool(back["1-L/full.png"].landmarks) != any("cannot hold the points" in note for note in result.notes)


@pytest.mark.parametrize("format", ["csv", "labelme"])
def test_the_record_and_the_roll_come_back(ours, theirs, format):
    there_and_back(ours, theirs, format)
    back = theirs.entry("1-L/full.png", "back")
    assert (back.status, back.origin, back.assisted) == ("edited", "network", True)
    assert theirs.details("back") == {"1-L/full.png": DETAILS}
    assert segmentations(theirs)["1-R/rolled.png"].roll == 25
    assert segmentations(theirs)["2-L/dark.png"].lacks_pupil


@pytest.mark.parametrize("format", ["masks", "usit", "osiris"])
def test_the_older_formats_keep_rolled_and_further_eyes_or_say_why_not(ours, theirs, format):
    result, _ = there_and_back(ours, theirs, format)
    back = segmentations(theirs)
    if format != "masks":
        assert result.failures == {"2-L/dark.png": "Its pupil cannot be seen, and this format needs one."}
    assert back.keys() == TRUTH.keys() - result.failures.keys()
    for name in back.keys() - {"1-L/full.png"}:
        assert overlap(back[name].mask(SHAPE), TRUTH[name].mask(SHAPE)) > 0.98, name


def test_a_yolo_folder_is_as_ultralytics_expects(ours, tmp_path):
    export_annotations(ours, tmp_path / "out", "yolo", split="50/25/25")
    description = yaml.safe_load((tmp_path / "out/data.yaml").read_text())
    assert list(description["names"].values())[:6] == ["iris", "pupil", "lash", "glint", "occlusion", "sclera"]
    pictures = [
        path for subset in ("train", "val", "test") for path in (tmp_path / "out" / description[subset]).rglob("*.png")
    ]
    labels = {path.stem: tmp_path / "out/labels" / path.relative_to(tmp_path / "out/images") for path in pictures}
    assert sorted(labels) == ["both", "dark", "full", "rolled", "stack", "stack#2"]
    assert sorted(line[0] for line in labels["both"].with_suffix(".txt").read_text().splitlines()) == list("0011")


def test_one_mask_of_two_eyes_becomes_two_items(theirs, tmp_path):
    left, right = (TRUTH[name].mask(SHAPE) for name in ("3-L/both.png", "3-L/both.png#2"))
    Image.fromarray(left | right).save(tmp_path / "both.png")
    import_annotations(theirs, tmp_path / "both.png", "masks", "back")
    assert np.array_equal(segmentations(theirs)["3-L/both.png#2"].mask(SHAPE), right)
    Image.fromarray(right).save(tmp_path / "both.png")
    assert import_annotations(theirs, tmp_path / "both.png", "masks", "again").images == ["3-L/both.png#2"]


def test_class_numbers_need_names_and_none_is_dropped(run, theirs, tmp_path):
    areas = built_in_areas(eye_at(200), SHAPE)
    values = 2 * areas["iris"].full(SHAPE) + 3 * areas["pupil"].full(SHAPE) + block(10, 10, 9, 9).full(SHAPE)
    Image.fromarray(values + block(300, 10, 9, 9, 9).full(SHAPE)).save(tmp_path / "dark.png")
    words = "import", theirs.path, tmp_path / "dark.png", "--format", "classes", "--layer", "back"
    assert "has the values 0, 1, 2, 3, 9, and nothing says which is the iris" in run(*words)[2]
    assert run(*words, "--classes", "1=sclera,2=iris,3=pupil")[2] == "New classes: sclera, class 9.\n"
    found = segmentations(theirs)["2-L/dark.png"]
    assert np.array_equal(found.mask(SHAPE), values == 2)
    assert (found.pupil.radius, found.limbus.radius) == pytest.approx((12, 40.5), abs=0.5)


def test_the_manifest_tells_the_record_and_a_draft_waits(ours, tmp_path):
    confirmed = ours.entry("1-L/full.png", "manual")
    ours.apply(Edit("Slip", (EntryChange("1-L/full.png", "manual", confirmed, Entry("draft", eye_at(300))),)))
    result = export_annotations(ours, tmp_path / "out", "masks", split=(50, 25, 25), seed=3)
    assert "1 draft waits" in result.notes[0]
    mask = Image.open(tmp_path / "out" / result.subsets["1-L/full.png"] / "1-L/full.png")
    assert np.array_equal(np.array(mask) > 0, FULL.mask(SHAPE))
    manifest = json.loads(result.manifest.read_text())
    counts = manifest["counts"]
    assert (counts["exported"], counts["began_as_machine"], counts["drafts_waiting"]) == (7, 1, 1)
    assert (manifest["layer"], manifest["split"]["seed"], manifest["split"]["people"]["test"]) == ("manual", 3, 1)
    assert [entry["note"] for entry in manifest["entries"] if entry["note"]] == [DETAILS.note]


def test_a_split_keeps_each_person_whole_and_depends_only_on_its_seed():
    images = [ImageRef(f"{k}", f"{k}", f"{k // 10}-{'LR'[k % 2]}") for k in range(400)]
    split = split_by_person(images, "70/15/15", 1).subsets
    assert Counter(split.values()) == {"train": 280, "val": 60, "test": 60}
    assert len({(int(name) // 10, subset) for name, subset in split.items()}) == 40
    assert split_by_person(images[::-1], (0.7, 0.15, 0.15), 1).subsets == split
    assert split_by_person(images, "70/15/15", 2).subsets != split
    assert split_by_person(images[:30], "98/1/1", 0).people == {"train": 1, "val": 1, "test": 1}
    for some, shares, problem in ((images[:20], "70/15/15", "too few"), (images, "70/70", "percentages")):
        with pytest.raises(IrisError, match=problem):
            split_by_person(some, shares, 0)


def withdraw(project, name):
    project.apply(Edit("Withdraw", (EntryChange(name, "manual", project.entry(name, "manual"), None),)))


def test_overwriting_removes_what_the_manifest_lists_and_nothing_else(ours, tmp_path):
    out = tmp_path / "out"
    result = export_annotations(ours, out, "masks")
    export_annotations(ours, out, "usit")
    for mine in (out / "figure.png", tmp_path / "outside.png"):
        mine.write_text("mine")
    manifest = json.loads(result.manifest.read_text())
    result.manifest.write_text(json.dumps(manifest | {"files": [*manifest["files"], "../outside.png"]}))
    withdraw(ours, "1-R/rolled.png")
    export_annotations(ours, out, "masks", overwrite=True)
    assert not (out / "1-R/rolled.png").exists()
    assert all(path.exists() for path in (out / "1-R/rolled.inner.txt", out / "figure.png", tmp_path / "outside.png"))

    result.manifest.unlink()
    withdraw(ours, "2-L/dark.png")
    before = sorted(out.rglob("*"))
    with pytest.raises(IrisError, match=r"dark\.png would lie among the new files"):
        export_annotations(ours, out, "masks", overwrite=True)
    assert sorted(out.rglob("*")) == before


@pytest.mark.parametrize("format", ["csv", "masks", "classes", "coco", "yolo", "labelme", "usit", "osiris"])
def test_an_export_needs_no_images(ours, tmp_path, format):
    ours.set_root(tmp_path / "unplugged")
    assert "1-L/full.png" in export_annotations(ours, tmp_path / "out", format).written


def test_annotations_beside_the_images_are_found(ours, images):
    assert find_annotations(list_images(images)) == []
    places = {"circles.csv": "csv", "instances.json": "coco", "masks": "masks", "classes": "classes", "gt": "labelme"}
    places |= {"yolo": "yolo", "usit_annotations": "usit", "osiris": "osiris"}
    for name, format in places.items():
        export_annotations(ours, images.parent / name, format)
    assert {each.source.name: each.format for each in find_annotations(list_images(images))} == places
