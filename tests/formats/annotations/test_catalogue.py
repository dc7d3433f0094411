"""Each outside format: round trips, and files written as the other tool writes them."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import CircleLid, Contour, Ellipse, ParabolaLid, SplineLid, angles, rim_distance
from irisstudio.core.segmentation import Landmark, Raster, Segmentation
from irisstudio.formats.annotations.catalogue import FORMATS
from irisstudio.formats.annotations.shared.incoming import Reading
from irisstudio.formats.annotations.shared.outgoing import Outgoing, Writing
from irisstudio.formats.listings.listing import list_images
from irisstudio.formats.outputs import write_bytes
from irisstudio.formats.png import encode_png

SHAPE = 120, 160
X = np.linspace(60, 100, 9)


@pytest.fixture(scope="module")
def listing(tmp_path_factory):
    (path := tmp_path_factory.mktemp("images") / "S1001L01.png").write_bytes(encode_png(np.zeros(SHAPE, np.uint8)))
    return list_images(path.parent)


def reading_of(name, source, listing, **options):
    reading = Reading(listing, **options)
    FORMATS[name].read(source, reading)
    return reading


def read(name, source, listing):
    reading = reading_of(name, source, listing)
    if reading.refused:
        raise IrisError(reading.refused["S1001L01.png"])
    (eye,) = reading.found
    return eye.segmentation


def write(name, found, listing, folder):
    """The format's files for one annotation, by name."""
    each = FORMATS[name]
    writing = Writing(listing, listing.images, folder, "S1001L01.csv" if each.stored_in == "file" else "")
    item = Outgoing(writing, listing.images[0], found)
    files = dict(each.files(iter([(item, each.encode(item))]), writing))
    for relative, data in files.items():
        write_bytes(folder / relative, data)
    return files


def round_trip(name, found, listing):
    with tempfile.TemporaryDirectory() as folder:
        write(name, found, listing, Path(folder))
        return read(name, Path(folder, "S1001L01.csv" if name == "csv" else ""), listing)


def near(centre, spread):
    return st.floats(centre - spread, centre + spread)


def circles(radius):
    return st.builds(Ellipse.circle, near(80, 3), near(60, 3), near(radius, 5))


def ellipses(radius):
    return st.builds(Ellipse, near(80, 3), near(60, 3), near(radius + 3, 2), near(radius - 3, 2), near(90, 90))


def contours(radius):
    radii = st.builds(lambda size: tuple((radius + size * np.cos(3 * angles(64))).tolist()), near(2, 0.5))
    return st.builds(Contour, near(80, 3), near(60, 3), radii)


def parabolas(y, bend):
    return st.builds(lambda a, x: ParabolaLid(a, -2 * a * x, a * x * x + y), near(bend, 0.004), near(80, 9))


def lids(y, sign):
    arcs = st.builds(lambda r: CircleLid(80, y + sign * r, r), near(400, 300))
    splines = st.builds(lambda lift: SplineLid(((30, y + 9 * sign), (75.5, y + lift), (130, y + 7 * sign))), near(0, 4))
    return st.none() | arcs | splines | parabolas(y, 0.005 * sign)


rasters = st.integers(0, 99).map(lambda seed: Raster.of(np.random.default_rng(seed).integers(0, 4, (30, 50)), 40, 50))
masks = rasters.map(lambda raster: Raster.of(raster.values > 1, raster.left, raster.top))
boundaries = {radius: circles(radius) | ellipses(radius) | contours(radius) for radius in (15, 50)}
segmentations = st.builds(
    Segmentation, boundaries[15], boundaries[50], lids(25, 1), lids(100, -1), st.none() | rasters, st.none() | masks
)


@pytest.mark.parametrize(("name", "within"), [("csv", 0.01), ("usit", 0.15), ("labelme", 0.01), ("osiris", 0.15)])
@settings(max_examples=15)
@given(circles(15), circles(50))
def test_circles_come_back_as_circles(listing, name, within, pupil, limbus):
    back = round_trip(name, Segmentation(pupil, limbus), listing)
    assert (back.upper, back.lower) == (None, None)
    for one, other in zip(back.boundaries(), (pupil, limbus), strict=True):
        assert one.is_circle
        assert (one.x, one.y, one.radius) == pytest.approx((other.x, other.y, other.radius), abs=within)


@pytest.mark.parametrize("name", ["csv", "labelme"])
@given(segmentations)
def test_every_shape_comes_back_as_its_own_kind(listing, name, found):
    back = round_trip(name, found, listing)
    for one, other in zip(back.boundaries(), found.boundaries(), strict=True):
        assert type(one) is type(other)
        assert np.abs(rim_distance(other, one.points(angles(50)))).max() < 0.01
    for side in ("upper", "lower"):
        assert type(back.lid(side)) is type(found.lid(side))
        if found.lid(side):
            assert back.lid(side).height(X, side) == pytest.approx(found.lid(side).height(X, side), abs=0.01)
    if name == "labelme":
        assert back.base == found.base
        for kind in ("iris", "usable"):
            assert np.mean(back.mask(SHAPE, kind) != found.mask(SHAPE, kind)) < 0.0005


@settings(max_examples=15)
@given(ellipses(15), ellipses(50), parabolas(25, 0.005))
def test_usit_keeps_ellipses_and_parabolas(listing, pupil, limbus, upper):
    back = round_trip("usit", Segmentation(pupil, limbus, upper), listing)
    assert np.abs(back.limbus.points(angles(9)) - limbus.points(angles(9))).max() < 0.3
    assert back.upper.height(X, "upper") == pytest.approx(upper.height(X, "upper"), abs=0.3)


@pytest.mark.parametrize("name", ["masks", "osiris"])
@settings(max_examples=15)
@given(segmentations.map(lambda found: replace(found, base=None)))
def test_masks_come_back_exactly(listing, name, found):
    assert np.array_equal(round_trip(name, found, listing).mask(SHAPE), found.mask(SHAPE))


def test_osiris_angles_run_counter_clockwise_on_screen(listing, tmp_path):
    found = Segmentation(Ellipse.circle(80, 60, 10), Ellipse.circle(80, 60, 40))
    count, _, pupil, _ = write("osiris", found, listing, tmp_path)["S1001L01_para.txt"].decode().splitlines()
    assert np.reshape(pupil.split(), (int(count), 3))[int(count) // 4].tolist() == ["80", "50", "1.570796"]


def test_usit_points_have_no_offset(listing, tmp_path):
    (tmp_path / "S1001L01.inner.txt").write_bytes(b"90 60\r\n80\t70\r\n70 60\r\n80 50\r\n86 68\r\n\r\n")
    (tmp_path / "S1001L01.outer.txt").write_text("130 60\n80 110\n30 60\n80 10\n110 100\n")
    (tmp_path / "S1001L01.upper.txt").write_text("40 36\n80 20\n120 36\n")
    found = read("usit", tmp_path, listing)
    assert (found.pupil.x, found.pupil.y, found.pupil.radius, found.limbus.radius) == pytest.approx((80, 60, 10, 50))
    assert (found.upper.a, found.upper.b, found.upper.c) == pytest.approx((0.01, -1.6, 84))


def labelme_file(*shapes, height=SHAPE[0]):
    listed = [{"label": label, "shape_type": kind, "points": points} for label, kind, points in shapes]
    return json.dumps({"shapes": listed, "imageHeight": height, "imageWidth": SHAPE[1]})


def test_labelme_counts_from_the_pixels_corner(listing, tmp_path):
    (tmp_path / "S1001L01.json").write_text(
        labelme_file(
            ("Pupil", "circle", [[80.5, 60.5], [86.5, 68.5]]),
            ("iris", "polygon", [[130.5, 60.5], [80.5, 110.5], [30.5, 60.5], [80.5, 10.5]]),
            ("Eye lashes", "rectangle", [[50.5, 40.5], [52.5, 41.5]]),
            ("sclera", "point", [[1, 1]]),
        )
    )
    found = read("labelme", tmp_path, listing)
    assert found.pupil == Ellipse.circle(80, 60, 10)
    assert (found.limbus.x, found.limbus.y, found.limbus.radius) == pytest.approx((80, 60, 50))
    assert found.occlusion == Raster(50, 40, np.ones((2, 3), np.uint8))
    assert found.landmarks == (Landmark("sclera", 0.5, 0.5),)


EXPECTED = Segmentation(Ellipse.circle(80, 60, 10), Ellipse.circle(82, 59, 40), CircleLid(80, 200, 180))


@pytest.mark.parametrize(
    ("ending", "names"), [("segmentation", ("pupil", "iris")), ("iris", ("pupil_circle", "sclera_circle"))]
)
def test_irisseg_circles_count_from_one(listing, tmp_path, ending, names):
    (tmp_path / "lids").mkdir()
    savemat(tmp_path / f"S1001L01_{ending}_circles.mat", dict(zip(names, ([81, 61, 10], [83, 60, 40]), strict=True)))
    savemat(
        tmp_path / "lids/S1001L01_eyelids_circles.mat", {"upper_eyelid": [81, 201, 180], "lower_eyelid": [np.inf] * 3}
    )
    assert read("irisseg-cc", tmp_path, listing) == EXPECTED


def test_irisseg_casia_centres_are_row_then_column(listing, tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(path := tmp_path / "S1001L01.mat", "w", userblock_size=512) as file:
        file.update({"CC_PUPIL": [[61, 81]], "CC_SCLERA": [[60, 83]], "RADIO_PUPIL": [[10]], "RADIO_SCLERA": [[40]]})
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    assert read("irisseg-cc", tmp_path, listing) == replace(EXPECTED, upper=None)


CIRCLES = "image,pupil_x,pupil_y,pupil_r,limbus_x,limbus_y,limbus_r\nS1001L01,"


@pytest.mark.parametrize(
    ("name", "files", "problem"),
    [
        ("csv", {".csv": CIRCLES + "80,60,0,80,60,40"}, "line 2: the pupil has no size"),
        ("csv", {".csv": CIRCLES + "10,60,9,80,60,40"}, "line 2: the pupil is not inside the limbus"),
        ("csv", {".csv": CIRCLES + "80,60,1e300,80,60,40"}, "line 2: the pupil is not at a usable position"),
        ("csv", {".csv": CIRCLES + "80,60,9,80,60"}, "line 2: limbus_r is empty"),
        ("usit", {".inner.txt": "1 1\n2 2\n3 3", ".outer.txt": ""}, r"inner.txt: These points lie in a line"),
        ("usit", {".inner.txt": "1 1\n2 x", ".outer.txt": ""}, "line 2: a value is 'x'"),
        ("usit", {".inner.txt": "1 1"}, "no .outer.txt file"),
        ("osiris", {"_para.txt": "3\n3\n1 2 0"}, "two counts"),
        ("osiris", {"_para.txt": "0\n0\n"}, "at least 3 points"),
        ("labelme", {".json": "[1, 2"}, "not a labelme file"),
        ("labelme", {".json": labelme_file(("pupil", "circle", [[5, "x"]]))}, "not a labelme file"),
        ("labelme", {".json": labelme_file(("pupil", "blob", [[5, 5]]))}, "the kind 'blob'"),
        ("coco", {".json": '{"images": [1], "annotations": []}'}, "not a COCO file"),
        ("coco", {".json": '{"images": ['}, "damaged"),
        ("yolo", {".txt": "0 0.1 0.1 0.2 0.2"}, "name its classes"),
        ("labelme", {".json": labelme_file(height=240)}, "is 160 x 240 pixels, but its image"),
        ("irisseg-cc", {".mat": "MATLAB 5.0"}, "damaged"),
        ("masks", {".png": ""}, "damaged"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(listing, tmp_path, name, files, problem):
    for ending, text in files.items():
        (path := tmp_path / f"S1001L01{ending}").write_text(text)
    with pytest.raises(IrisError, match=f"S1001L01.*{problem}"):
        read(name, path, listing)


def test_csv_keeps_the_roll_and_an_iris_with_no_pupil(listing):
    found = Segmentation(limbus=Ellipse.circle(80, 60, 40), upper=ParabolaLid(0.01, -1.6, 84), roll=-20.5)
    assert round_trip("csv", found, listing) == found
