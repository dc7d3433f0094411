"""Files as other programs, and the people who use them, really save them."""

import base64
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools import mask as coco_masks

from irisstudio.core.annotate.categories import Category
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Ellipse, ParabolaLid, angles
from irisstudio.core.segmentation import Raster, Segmentation
from irisstudio.formats.annotations import yolo
from irisstudio.formats.annotations.catalogue import FORMATS
from irisstudio.formats.annotations.shared import areas, run_lengths
from irisstudio.formats.annotations.shared.incoming import Reading
from irisstudio.formats.annotations.shared.outgoing import Outgoing, Writing
from irisstudio.formats.annotations.shared.plausible import why_no_iris
from irisstudio.formats.annotations.shared.vocabulary import Vocabulary
from irisstudio.formats.listings.listing import ImageRef, Listing
from irisstudio.formats.png import encode_png

SHAPE = 120, 160
PUPIL, LIMBUS = Ellipse.circle(80, 60, 12), Ellipse.circle(80, 60, 40)
RING = Segmentation(PUPIL, LIMBUS).mask(SHAPE)
DISC, HOLE = (Segmentation(limbus=each).mask(SHAPE) for each in (LIMBUS, PUPIL))
LEFT = np.arange(160) < 80


def read(format, source, names=("a.png",), **options):
    listing = Listing(source / "images", [ImageRef(name, name) for name in names], "")
    reading = Reading(listing, sizes=dict.fromkeys(names, SHAPE), **options)
    FORMATS[format].read(source, reading)
    return reading


def shape(label, kind, points, **more):
    return {"label": label, "shape_type": kind, "points": np.add(points, 0.5).tolist(), **more}


def circle(label, ellipse):
    return shape(label, "circle", [(ellipse.x, ellipse.y), (ellipse.x + ellipse.a, ellipse.y)])


def bitmap(label, mask, slip=0.0):
    area = Raster.of(mask)
    corner = np.array([area.left, area.top]) + slip - 0.5
    png = base64.b64encode(encode_png(area.values)).decode()
    return shape(label, "mask", [corner, corner + area.values.shape[::-1] - 1], mask=png)


CIRCLES = [circle("pupil", PUPIL), circle("limbus", LIMBUS)]


def labelme(folder, shapes, name="a.json", image="a.png", **options):
    (folder / name).write_text(json.dumps({"shapes": shapes, "imagePath": image, "imageData": None}))
    return read("labelme", folder, **options)


@pytest.mark.parametrize(
    "shapes",
    [
        [circle("pupil", PUPIL), bitmap("iris", DISC)],
        [circle("pupil", PUPIL), bitmap("iris mask", DISC)],
        [bitmap("pupil", HOLE), circle("limbus", LIMBUS)],
        [bitmap("iris", DISC), bitmap("pupil", HOLE)],
        [bitmap("iris", RING & LEFT), bitmap("iris", RING & ~LEFT)],
        [bitmap("iris", RING, slip=-0.4)],
        [shape("pupil", "rectangle", [(68, 48), (92, 72)]), shape("Left iris", "points", LIMBUS.points(angles(7)))],
        [shape("iris", "polygon", [*LIMBUS.points(angles(99)), (120, 60), *PUPIL.points(-angles(99)), (92, 60)])],
        [*CIRCLES, shape("lash", "polygon", np.zeros((0, 2))), shape("glint", "circle", [(5, 5), (5, 5)])],
        [*CIRCLES, shape("pupil", "point", [(80, 60)]), shape("upper eyelid", "point", [(80, 5)])],
    ],
)
def test_labelme_gives_the_ring_however_it_was_drawn(tmp_path, shapes):
    (eye,) = labelme(tmp_path, shapes).found
    assert eye.segmentation.why_unfinished() is None
    assert (eye.segmentation.mask(SHAPE) != RING).sum() <= 0.005 * RING.sum()


KINDS = {"point": 1, "line": 2, "circle": 2, "rectangle": 2, "oriented_rectangle": 4, "polygon": 4, "linestrip": 3}


@pytest.mark.parametrize("label", ["pupil", "iris", "iris mask", "upper eyelid", "lash", "sclera", ""])
def test_labelme_takes_any_label_as_any_kind_of_shape(tmp_path, label):
    corners = [(70, 50), (90, 53), (88, 70), (68, 67)]
    others = [each for each in CIRCLES if each["label"] != {"iris": "limbus"}.get(label, label)]
    for drawn in [*(shape(label, kind, corners[:count]) for kind, count in KINDS.items()), bitmap(label, HOLE)]:
        (eye,) = labelme(tmp_path, [*others, drawn]).found
        assert eye.segmentation != labelme(tmp_path, others).found[0].segmentation, drawn["shape_type"]


@pytest.mark.parametrize(
    "limbus", [CIRCLES[1], bitmap("limbus", DISC), shape("limbus", "polygon", LIMBUS.points(angles(40)))]
)
def test_beside_a_limbus_the_iris_is_the_visible_part(tmp_path, limbus):
    (eye,) = labelme(tmp_path, [CIRCLES[0], limbus, bitmap("iris", DISC & LEFT)]).found
    assert np.array_equal(eye.segmentation.mask(SHAPE), RING & LEFT)
    assert eye.segmentation.limbus.radius == pytest.approx(40, abs=0.5)


@pytest.mark.parametrize("label", ["iris", "limbus"])
def test_an_iris_polygon_that_follows_the_eyelid_is_not_the_limbus_unless_it_says_so(tmp_path, label):
    visible = LIMBUS.points(angles(40)).clip((0, 37.5), None)
    found = labelme(tmp_path, [CIRCLES[0], shape(label, "polygon", visible)]).found[0].segmentation
    _, top = found.limbus.points(angles(4))[1]
    assert top == pytest.approx(20 if label == "iris" else 37.5, abs=1)
    assert np.sum(found.mask(SHAPE) != RING & (np.arange(120) >= 38)[:, None]) <= 0.02 * RING.sum()


def test_a_mask_with_no_hole_goes_into_a_table_without_a_pupil(tmp_path):
    (table,) = files_of("csv", tmp_path, Segmentation(base=Raster.of(DISC))).values()
    cells = table.decode().splitlines()[1].split(",")
    assert cells[1:4] == [""] * 3
    assert list(map(float, cells[4:7])) == pytest.approx([80, 60, 40], abs=0.3)


def test_labelme_follows_the_image_path_of_a_renamed_file(tmp_path):
    reading = labelme(tmp_path, CIRCLES, "b.json", "..\\images\\a.png", names=("a.png", "b.png"))
    assert reading.found[0].image.name == "a.png"
    assert labelme(tmp_path, CIRCLES, "b.json", "gone.png", names=("a.png", "b.png")).found[0].image.name == "b.png"


def test_labelme_finds_the_roll_of_an_upright_eyelid(tmp_path):
    (eye,) = labelme(tmp_path, [*CIRCLES, shape("upper eyelid", "line", [(59.5, 10), (59.5, 110)])]).found
    assert np.array_equal(eye.segmentation.mask(SHAPE), RING & (np.arange(160) >= 60))


def test_a_black_on_white_mask_is_read_the_other_way_round(tmp_path):
    Image.fromarray(~RING).save(tmp_path / "a.png")
    assert np.array_equal(read("masks", tmp_path).found[0].segmentation.mask(SHAPE), RING)


@pytest.mark.parametrize(
    ("found", "cause"),
    [
        (Segmentation(limbus=LIMBUS.moved(3000, 0)), "lies outside the image"),
        (Segmentation(limbus=LIMBUS.resized(400)), "around the whole"),
        (Segmentation(limbus=Ellipse.circle(0.5, 0.5, 0.6)), "must be in pixels"),
        (Segmentation(PUPIL, LIMBUS, ParabolaLid(0, 0, 90), ParabolaLid(0, 0, 30)), "lies below the lower"),
        (Segmentation(PUPIL, LIMBUS, ParabolaLid(0, 0, 110)), "cover the whole iris"),
        (Segmentation(LIMBUS.resized(39.9), LIMBUS), "as large as"),
        (Segmentation(base=Raster.of(~DISC)), "covers the edge"),
        (Segmentation(base=Raster.of(np.random.default_rng(0).random(SHAPE) < 0.1)), "specks"),
    ],
)
def test_what_cannot_be_an_iris_is_known(found, cause):
    assert cause in why_no_iris(found, SHAPE)


def test_an_iris_half_out_of_the_image_is_one():
    assert why_no_iris(Segmentation(limbus=LIMBUS.moved(80, 0)), SHAPE) is None


@pytest.mark.parametrize("name", ["OperatorA_014-B_06.tiff", "sub/014-B_06.png", "014/06_R_mask.png"])
def test_irisseg_names_find_iit_delhi_images(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    Image.fromarray(RING).save(tmp_path / name)
    reading = read("masks", tmp_path, names=("013/06_L.bmp", "014/05_L.bmp", "014/06_R.bmp"))
    assert reading.found[0].image.name == "014/06_R.bmp"


def files_of(format, folder, found, names=("a.png",)):
    listing = Listing(folder, [ImageRef(name, name) for name in names], "")
    writing = Writing(listing, listing.images, folder, sizes=dict.fromkeys(names, SHAPE))
    items = [Outgoing(writing, image, found) for image in listing.images]
    return dict(FORMATS[format].files(((item, FORMATS[format].encode(item)) for item in items), writing))


def test_usit_points_are_not_shifted_when_their_fractions_are_cut_off(tmp_path):
    files = files_of("usit", tmp_path, Segmentation(PUPIL.moved(0.3, 0.6), LIMBUS))
    assert list(files) == ["a.inner.txt", "a.outer.txt"]
    points = np.trunc(np.loadtxt(files["a.inner.txt"].splitlines()))
    assert points.mean(0) == pytest.approx((80.3, 60.6), abs=0.05)


def test_usit_ignores_an_eyelid_of_too_few_points(tmp_path):
    for name, data in (files_of("usit", tmp_path, Segmentation(PUPIL, LIMBUS)) | {"a.upper.txt": b"80 50\n"}).items():
        (tmp_path / name).write_bytes(data)
    assert read("usit", tmp_path).found[0].segmentation.upper is None


def test_osiris_files_lie_in_one_folder_unless_names_repeat(tmp_path):
    files = files_of("osiris", tmp_path, Segmentation(PUPIL, LIMBUS), ("1/L/a.jpg", "2/b.jpg"))
    assert list(files) == ["a_para.txt", "a_mask.bmp", "b_para.txt", "b_mask.bmp", "list.txt"]
    assert files["list.txt"] == b"1/L/a.jpg\n2/b.jpg\n"
    assert (
        files_of("osiris", tmp_path, Segmentation(PUPIL, LIMBUS), ("1/a.jpg", "2/a.jpg"))["2/list.txt"] == b"2/a.jpg\n"
    )


def test_osiris_angles_are_about_the_pupil_and_are_kept(tmp_path):
    theta = angles(60)
    limbus = LIMBUS.moved(0, 8).points(theta)
    about_pupil = np.arctan2(60 - limbus[:, 1], limbus[:, 0] - 80) % (2 * np.pi)
    rows = np.concatenate([np.c_[PUPIL.points(theta).round(), theta], np.c_[limbus.round(), about_pupil]])
    (tmp_path / "a_para.txt").write_text("60\n60\n" + " ".join(map(str, rows.ravel())))
    found = read("osiris", tmp_path).found[0].segmentation
    assert np.abs(found.limbus.points(about_pupil) - limbus).max() < 1


def test_boxes_come_in_as_proposals(tmp_path):
    (tmp_path / "a_png.rf.0a1b.txt").write_text("1 0.5 0.5 0.5 0.66667 0.9\n0 0.5 0.5 0.15 0.2\n")
    (eye,) = read("yolo", tmp_path, class_names={"0": "pupil", "1": "iris"}).found
    assert (eye.record.status, eye.segmentation.limbus.radius) == ("proposed", pytest.approx(40, abs=0.01))


blots = st.integers(0, 999).map(lambda seed: np.random.default_rng(seed).random((14, 19)) < (seed % 10 + 1) / 10)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@given(blots)
def test_run_lengths_are_those_of_pycocotools(mask):
    theirs = coco_masks.encode(np.asfortranarray(mask, np.uint8))["counts"].decode()
    assert run_lengths.to_text(Raster.of(mask), mask.shape) == theirs
    assert run_lengths.area_of(theirs, mask.shape) == Raster.of(mask)


@given(blots)
def test_yolo_polygons_fill_to_the_same_pixels(mask):
    polygons = yolo.polygons_of(Raster.of(mask))
    assert all(len(polygon) >= 3 for polygon in polygons)
    assert areas.union(yolo.filled(polygon.astype(np.int32)) for polygon in polygons) == Raster.of(mask)


CLASSES = (RING + 2 * HOLE).astype(np.uint8)
COLOURED = np.array([(0, 0, 0), (250, 50, 83), (51, 221, 255)], np.uint8)[CLASSES]
EXPORTS = {
    "CVAT": {
        "labelmap.txt": "# label:color_rgb:parts:actions\nbackground:0,0,0::\nIris:250,50,83::\npupil:51,221,255::\n",
        "SegmentationClass/a.png": COLOURED,
        "SegmentationObject/a.png": COLOURED // 2,
    },
    "Roboflow": {
        "valid/_classes.csv": "Pixel Value, Class\n0, background\n1, iris\n2, pupil\n",
        "valid/a_png.rf.0a1b_mask.png": CLASSES,
        "valid/a_png.rf.0a1b.jpg": COLOURED,
    },
    "labelme": {
        "class_names.txt": "_background_\niris\npupil",
        "SegmentationClass/a.png": CLASSES,
        "SegmentationClassVisualization/a.jpg": COLOURED,
        "JPEGImages/a.jpg": COLOURED,
    },
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_another_tools_folder_of_class_masks_is_read_as_it_comes(tmp_path, tool):
    for name, contents in EXPORTS[tool].items():
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        if isinstance(contents, str):
            path.write_text(contents)
        else:
            Image.fromarray(contents).save(path)
    reading = read("classes", tmp_path)
    (eye,) = reading.found
    assert np.array_equal(eye.segmentation.mask(SHAPE), RING)
    assert (eye.segmentation.regions, reading.unpaired) == ((), [])


@pytest.mark.parametrize("format", ["masks", "classes"])
def test_each_page_of_a_mask_goes_to_that_page_of_its_image(tmp_path, format):
    first, second = (Image.fromarray(each.astype(np.uint8)) for each in (RING, RING & LEFT))
    first.save(tmp_path / "a_mask.tif", save_all=True, append_images=[second])
    pages = [ImageRef("a.tif", "a.tif"), ImageRef("a.tif#2", "a.tif", page=1)]
    reading = Reading(Listing(tmp_path / "images", pages, ""), iris_value="1")
    FORMATS[format].read(tmp_path, reading)
    assert [eye.image for eye in reading.found] == pages
    assert np.array_equal(reading.found[1].segmentation.mask(SHAPE), RING & LEFT)


def coco(folder, polygon, name="a.png", **more):
    annotation = {"image_id": 0, "category_id": 0, "segmentation": [np.add(polygon, 0.5).ravel().tolist()]}
    contents = {"images": [{"id": 0, "file_name": name}], "categories": [{"id": 0, "name": "iris"}]}
    (folder / "result.json").write_text(json.dumps(contents | {"annotations": [annotation | more]}))
    return read("coco", folder)


def test_a_box_that_was_written_as_a_polygon_is_still_a_box(tmp_path):
    corners = np.array([(40, 20), (120, 20), (120, 100), (40, 100)])
    (tmp_path / "a.txt").write_text("0 " + " ".join(map(str, ((corners + 0.5) / SHAPE[::-1]).ravel())))
    for reading in (coco(tmp_path, corners), read("yolo", tmp_path, class_names={"0": "iris"})):
        (eye,) = reading.found
        assert eye.record.status == "proposed"
        assert np.sum(eye.segmentation.mask(SHAPE) != DISC) <= 12


def test_a_models_predictions_are_not_ground_truth(tmp_path):
    rim = LIMBUS.points(angles(40))
    statuses = [coco(tmp_path, rim, score=score).found[0].record.status for score in (None, 1, 0.9)]
    assert statuses == ["accepted", "accepted", "proposed"]
    (tmp_path / "a.txt").write_text(" ".join(map(str, [0, *(rim / SHAPE[::-1]).ravel(), 0.9])))
    assert read("yolo", tmp_path, class_names={"0": "iris"}).found[0].record.status == "proposed"


def test_yolo_keypoints_are_not_taken_for_a_polygon(tmp_path):
    (tmp_path / "a.txt").write_text("0 0.5 0.5 0.4 0.5 0.3 0.5 0.7 0.5")
    (tmp_path / "data.yaml").write_text("names: [iris]\nkpt_shape: [2, 2]")
    with pytest.raises(IrisError, match="describes keypoints"):
        read("yolo", tmp_path)


@pytest.mark.parametrize(
    ("name", "found"), [("images/cb0618f6-a.png", 1), ("..\\upload\\4\\cb0618f6-a.png", 1), ("20240131-a.png", 0)]
)
def test_label_studios_prefix_is_ignored_and_a_date_is_not(tmp_path, name, found):
    assert len(coco(tmp_path, LIMBUS.points(angles(40)), name).found) == found


def test_our_eyelid_stays_one_in_a_project_with_a_class_of_its_name(tmp_path):
    shapes = [*CIRCLES, shape("upper eyelid", "line", [(10, 39.5), (150, 39.5)]), bitmap("upper eyelid", ~DISC)]
    (eye,) = labelme(tmp_path, shapes, vocabulary=Vocabulary([Category("lid", "upper eyelid")])).found
    assert np.array_equal(eye.segmentation.mask(SHAPE), RING & (np.arange(120) >= 40)[:, None])
    assert [region.category for region in eye.segmentation.regions] == ["lid"]


def test_a_person_whose_folder_is_named_like_one_of_masks_hides_no_namesake(tmp_path):
    names = ("ab/1.png", "gt/1.png")
    for name in names:
        (tmp_path / name).parent.mkdir()
        Image.fromarray(RING).save(tmp_path / name)
    assert len(read("masks", tmp_path, names).found) == 2


def test_a_mask_that_lies_on_its_side_names_the_likely_cause(tmp_path):
    Image.fromarray(RING.T).save(tmp_path / "a.png")
    with pytest.raises(IrisError, match="EXIF rotation"):
        read("masks", tmp_path)


@pytest.mark.parametrize("format", ["masks", "classes"])
def test_a_page_of_a_mask_that_its_image_lacks_is_no_further_eye(tmp_path, format):
    first, second = (Image.fromarray(each.astype(np.uint8)) for each in (RING, RING & LEFT))
    first.save(tmp_path / "a.tif", save_all=True, append_images=[second])
    reading = read(format, tmp_path, iris_value="1")
    assert ([eye.image.name for eye in reading.found], reading.unpaired) == (["a.png"], ["a.tif#2"])
