import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.annotate.categories import Category
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Ellipse, ParabolaLid
from irisstudio.core.segmentation import Landmark, Raster, Region, Segmentation
from irisstudio.project.records import Details, DetailsChange, Edit, Entry, EntryChange
from irisstudio.workflows.projects.compare.adjudicate import adjudicate
from irisstudio.workflows.projects.compare.run import compare_layers

GLASSES = Details("", {"glasses": "yes"})


def ring(limbus=100, pupil=30, **more):
    return Segmentation(Ellipse.circle(200, 180, pupil), Ellipse.circle(200, 180, limbus), **more)


def mark(project, name, layer, found, status="edited", details=None):
    changes = [EntryChange(name, layer, project.entry(name, layer), Entry(status, found))]
    changes += [DetailsChange(name, layer, Details(), details)] if details else []
    project.apply(Edit("", tuple(changes)))


@pytest.fixture
def names(project):
    """Anna and Ben agree on 0, differ much on 1, and dispute the glasses of 2 and the use of 3. Neither can use 4."""
    names = [image.name for image in project.images()[::-2][1:]]
    mark(project, names[0], "anna", ring(), details=Details("clear", GLASSES.attributes))
    mark(project, names[0], "ben", ring(102), details=GLASSES)
    mark(project, names[1], "anna", ring(upper=ParabolaLid(0, 0, 120)))
    mark(project, names[1], "ben", ring(70, 40))
    mark(project, names[2], "anna", ring(), details=GLASSES)
    mark(project, names[2], "ben", ring())
    mark(project, names[3], "anna", ring())
    mark(project, names[3], "ben", ring(), "unusable")
    for layer in ("anna", "ben"):
        mark(project, names[4], layer, ring(), "unusable")
    return names


def test_disputes_are_listed_and_counted(run, project, names, tmp_path):
    mark(project, names[0], "ben", ring(40), "draft")
    files = "--csv", tmp_path / "images.csv", "--summary", tmp_path / "summary.csv"
    _, out, err = run("compare", project.path, "anna", "ben", "--json", *files)
    summary = json.loads(out)
    assert "1 draft waits to be confirmed in the layer ben" in err
    assert [summary[key] for key in ("images", "usability_disputes", "attribute_disputes")] == [3, 1, 1]
    assert (summary["mask_kind"], summary["kappa_glasses"]) == ("iris", pytest.approx(0.4))
    assert "kappa_blurred" not in summary, "no one ticked it"
    rows = {row["image"]: row for row in csv.DictReader(files[1].read_text().splitlines())}
    assert float(rows[names[0]]["iou"]) > 0.95, "the draft is not what is compared"
    assert [rows[name]["disputes"] for name in names[2:4]] == ["glasses: yes / no", "usability: usable / unusable"]
    iou = next(csv.DictReader(files[3].read_text().splitlines()))
    assert float(iou["95% interval, low"]) < float(iou["Value"]) == pytest.approx(summary["mean_iou"])
    assert float(iou["95% interval, high"]) == 1


def test_all_that_agree_are_settled_and_the_two_layers_stay(run, project, names):
    before = [list(project.entries(layer)) for layer in ("anna", "ben")]
    out = run("adjudicate", project.path, "anna", "ben", "--above", "0.9")[1]
    assert out == "Settled 2 images in the layer consensus. Still open: 3.\n"
    assert project.statuses("consensus") == {names[0]: "accepted", names[4]: "unusable"}
    assert project.entry(names[0], "consensus").segmentation == ring(101)
    assert project.details("consensus") == {names[0]: Details("anna: clear", GLASSES.attributes)}
    assert adjudicate(project, "anna", "ben", above=0.9, take="first").kept == [names[4], names[0]]
    assert [list(project.entries(layer)) for layer in ("anna", "ben")] == before


def test_parts_come_from_either_version(run, project, names):
    run("adjudicate", project.path, "anna", "ben", "--image", names[1], "--take", "first", "--part", "pupil=second")
    entry = project.entry(names[1], "consensus")
    assert (entry.segmentation, entry.origin) == (ring(100, 40, upper=ParabolaLid(0, 0, 120)), "anna, ben")
    assert entry.is_ground_truth


def test_a_mean_settles_no_dispute(project, names):
    result = adjudicate(project, "anna", "ben", images=names[2:4])
    assert (result.settled, result.drafts, list(result.failures)) == ([], [names[2]], [names[3]])
    again = adjudicate(project, "anna", "ben", images=[names[2]], parts={"attributes": "first"}, overwrite=True)
    assert (again.settled, project.details("consensus")) == ([names[2]], {names[2]: GLASSES})


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"into": "ben", "above": 0.9}, "needs a third"),
        ({"above": 90}, "from 0 to 1"),
        ({}, "Say which images"),
        ({"images": ["nobody.png"]}, "no image named"),
        ({"above": 0.9, "parts": {"nose": "first"}}, "no part 'nose'"),
    ],
)
def test_a_bad_request_changes_nothing(project, names, options, problem):
    with pytest.raises(IrisError, match=problem):
        adjudicate(project, "anna", "ben", **options)
    assert list(project.layers()) == ["anna", "ben"]


def test_paint_and_own_classes_are_scored(project):
    project.configure(categories=(Category("s", "sclera"), Category("c", "corner", "point")))
    name = project.images()[0].name
    for layer, width, x in (("anna", 10, 0), ("ben", 20, 3)):
        marks = {"regions": (Region("s", Raster.of(np.ones((10, width)))),), "landmarks": (Landmark("c", x, 0),)}
        lashes = Raster.of(np.ones((50, 5 * width)), 150, 90)
        mark(project, name, layer, replace(ring(**marks), occlusion=lashes))
    result = compare_layers(project, "anna", "ben")
    assert [result.scores[name][key] for key in ("iou", "sclera_iou", "corner_distance_px")] == [1, 0.5, 3]
    assert (result.agrees(name, 0.5), result.agrees(name, 0.6)) == (True, False)
    assert compare_layers(project, "anna", "ben", mask_kind="usable").scores[name]["iou"] < 0.95


def test_an_outline_that_is_not_a_number_fails_one_image(project, names):
    mark(project, names[0], "ben", ring(pupil=float("nan")))
    result = compare_layers(project, "anna", "ben")
    assert (list(result.failures), len(result.scores)) == ([names[0]], 2)


def test_the_origin_names_an_annotator_whose_name_lies_within_the_others(project, names):
    mark(project, names[1], "ann", ring(70, 40))
    adjudicate(project, "anna", "ann", images=[names[1]], take="first", parts={"pupil": "second", "limbus": "second"})
    assert project.entry(names[1], "consensus").origin == "anna, ann"
