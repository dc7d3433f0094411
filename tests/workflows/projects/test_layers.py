import csv
import json
import shutil
from dataclasses import dataclass, replace

import numpy as np
import pytest
from opening import project_for

from irisstudio.core.annotate.attributes import Attribute
from irisstudio.core.annotate.categories import Category
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Ellipse
from irisstudio.core.methods.base import setting
from irisstudio.core.segment import Segmenter
from irisstudio.core.segmentation import Landmark, Raster, Region, Segmentation
from irisstudio.project.records import Details, DetailsChange, Edit, Entry, EntryChange, ItemChange
from irisstudio.project.store import Project
from irisstudio.workflows.projects.compare.run import compare_layers
from irisstudio.workflows.projects.exchange import import_annotations
from irisstudio.workflows.projects.layers import deleting_layer, propose_all
from irisstudio.workflows.projects.making import new_project
from irisstudio.workflows.projects.merge import merge_project, plan_merge
from irisstudio.workflows.runtime.jobs import Cancelled, Job


def ring(radius):
    return Segmentation(Ellipse.circle(200, 180, 30), Ellipse.circle(200, 180, radius))


@dataclass(frozen=True)
class Rings(Segmenter):
    name = "rings"
    radius: int = setting(100, "Of the limbus.")

    def segment(self, image):
        return ring(self.radius)


def put(project, layer, entries):
    """Entries by the image's place in the project, as (status, limbus radius)."""
    names = [image.name for image in project.images()]
    changes = (
        EntryChange(names[k], layer, project.entry(names[k], layer), Entry(status, ring(radius)))
        for k, (status, radius) in entries.items()
    )
    project.apply(Edit("", tuple(changes)))
    return names


def test_proposals_count_but_unusable_and_unfinished_work_does_not(project):
    names = put(project, "anna", {0: ("accepted", 100), 1: ("edited", 90), 2: ("unusable", 50), 3: ("proposed", 50)})
    propose_all(project, Rings())
    result = compare_layers(project, "anna", "rings")
    assert list(result.scores) == [names[1], names[0]]
    assert result.scores[names[1]]["iou"] == pytest.approx((90**2 - 30**2) / (100**2 - 30**2), abs=0.002)
    summary = result.summary()
    assert (summary["images"], summary["identical"], summary["only_in_second"]) == (2, 1, 10)
    assert summary["mean_limbus_radius_px"] == 5


def test_the_command_compares_circles_with_masks_even_offline(run, own_sample, tmp_path):
    project = new_project(tmp_path / "p.iris", own_sample / "labels.csv")
    import_annotations(project, own_sample / "circles.csv", "csv", "circles")
    import_annotations(project, own_sample / "masks", "masks", "masks")
    shutil.rmtree(own_sample / "images")
    project.set_hashes({project.images()[0].name: "its size is forgotten"}, again=True)
    status, out, err = run("compare", project.path, "circles", "masks", "--json", "--csv", tmp_path / "scores.csv")
    summary = json.loads(out)
    assert (status, summary["images"], summary["failed"]) == (0, 11, 1)
    assert summary["mean_iou"] > 0.8
    assert summary["median_pupil_centre_px"] < 1, "boundaries are fitted to the masks"
    assert "001-L-01.png does not exist" in err
    *scored, failed = csv.DictReader((tmp_path / "scores.csv").read_text().splitlines())
    assert [row["iou"] for row in scored] == sorted((row["iou"] for row in scored), key=float)
    assert failed["error"]


def test_the_command_refuses_a_missing_layer_and_layers_with_nothing_in_common(run, project):
    put(project, "anna", {0: ("accepted", 100)})
    put(project, "ben", {1: ("accepted", 100)})
    assert run("compare", project.path, "anna", "bob") == (
        2,
        "",
        "The project has no layer named 'bob'; it has anna, ben.\n",
    )
    assert run("compare", project.path, "anna", "ben") == (
        2,
        "",
        "The layers anna and ben have no usable image in common.\n",
    )


def test_a_segmenter_keeps_clear_of_a_person_and_of_its_other_settings(project):
    names = put(project, "rings", {0: ("edited", 77)})
    assert propose_all(project, Rings(), again=True).layer == "rings 2"
    assert propose_all(project, Rings(90)).layer == "rings (radius=90)"
    assert project.statuses("rings") == {names[0]: "edited"}
    put(project, "rings 2", {1: ("edited", 66)})
    propose_all(project, Rings(), again=True)
    assert project.entry(names[1], "rings 2").segmentation == ring(66)


def test_a_cancelled_run_is_kept_and_goes_on(project):
    job = Job(lambda stage, done, total: done == 4 and job.cancel())
    with pytest.raises(Cancelled):
        propose_all(project, Rings(), job=job)
    assert len(project.statuses("rings")) == 5
    assert propose_all(project, Rings()).made == 7


def test_the_propose_command_fills_the_segmenters_layer(run, sample, tmp_path):
    project = new_project(tmp_path / "one.iris", sample / "images/001-L")
    assert run("propose", project.path)[:2] == (0, "Wrote 3 proposals to the layer network.\n")
    assert project.layers() == {"network": "segmenter"}


def test_merging_adds_new_layers_once_and_never_fills_ours(run, project, sample, tmp_path):
    other = new_project(tmp_path / "ben.iris", sample / "labels.csv")  # its names begin with images/
    put(other, "manual", {0: ("edited", 80), 1: ("unusable", 80)})
    assert run("merge", project.path, other.path)[:2] == (0, "Added the layer manual (ben) (2 images).\n")
    assert project.statuses("manual") == {}
    assert project.entry("001-L/001-L-01.png", "manual (ben)").segmentation == ring(80)
    assert not plan_merge(project, other).layers
    put(other, "manual", {0: ("edited", 85)})
    assert plan_merge(project, other).layers == {"manual (ben) 2": 2}


@pytest.mark.parametrize("is_nested", [True, False])
def test_merging_does_not_pair_namesakes_of_other_eyes(own_sample, tmp_path, is_nested):
    for eye in ("001-L", "002-L"):
        (folder := tmp_path / eye / (eye * is_nested)).mkdir(parents=True)
        (own_sample / f"images/{eye}/{eye}-01.png").rename(folder / "01.png")
    ours, theirs = (new_project(tmp_path / f"{eye}.iris", tmp_path / eye) for eye in ("001-L", "002-L"))
    put(theirs, "manual", {0: ("edited", 80)})
    with pytest.raises(IrisError, match="No image annotated in"):
        plan_merge(ours, theirs)


def test_merging_pairs_by_content_and_names_what_differs(own_sample, tmp_path):
    theirs = new_project(tmp_path / "ben.iris", own_sample / "images")
    names = put(theirs, "ben", {0: ("edited", 80), 1: ("edited", 81), 2: ("edited", 82)})
    images = shutil.copytree(own_sample / "images", tmp_path / "ours")
    (images / names[0]).rename(images / "renamed.png")
    (images / names[1]).write_bytes((images / names[1]).read_bytes() + b"retouched")
    ours = project_for(images)
    merged = merge_project(ours, theirs.path)
    assert {name: entry.segmentation for name, entry in ours.entries("ben")} == {
        "renamed.png": ring(80),
        names[2]: ring(82),
    }
    assert (merged.other_content, merged.unpaired) == ([names[1]], [])


def test_merging_brings_notes_attributes_classes_and_what_is_behind_a_draft(project, sample, tmp_path):
    project.configure(categories=(Category("c1", "lens"), Category("c2", "Sclera")))
    other = new_project(tmp_path / "ben.iris", sample / "images")
    colour = Attribute("colour", ("blue", "brown"))
    other.configure(categories=(Category("c1", "sclera"), Category("c2", "corner", "point")), attributes=(colour,))
    name, said = other.images()[0].name, Details("hard", {"colour": "blue"})
    sclera = Region("c1", Raster.of(np.ones((2, 2))))
    finished = Entry("edited", replace(ring(80), regions=(sclera,), landmarks=(Landmark("c2", 1, 2),)))
    changes = EntryChange(name, "ben", None, finished), EntryChange(name, "ben", finished, Entry("draft", ring(50)))
    other.apply(Edit("", (*changes, DetailsChange(name, "ben", Details(), said))))
    merged = merge_project(project, other.path)
    names = {category.id: category.name for category in project.settings.categories}
    found = project.entry(name, "ben", confirmed=True).segmentation
    assert [names[each.category] for each in (*found.regions, *found.landmarks)] == ["Sclera", "corner"]
    assert (project.drafts("ben"), project.details("ben"), project.details("manual")) == (1, {name: said}, {})
    assert colour in project.settings.attributes
    assert not plan_merge(project, other).layers
    project.apply(merged.edit.inverse())
    assert (project.layers(), len(project.settings.categories)) == ({}, 2)


def test_a_copy_that_comes_back_does_not_bring_our_older_work(project, tmp_path):
    put(project, "manual", {0: ("edited", 80)})
    copy = Project(project.back_up(tmp_path / "ben.iris"))
    copy.configure(layer="ben")
    put(copy, "ben", {0: ("edited", 85)})
    put(project, "manual", {0: ("edited", 90)})
    assert merge_project(project, copy.path).layers == {"ben": 1}


def test_merging_pairs_the_eyes_of_an_image_by_their_place(project, sample, tmp_path):
    other = new_project(tmp_path / "ben.iris", sample / "images")
    name = put(project, "anna", {0: ("edited", 60)})[0]
    elsewhere = Segmentation(limbus=Ellipse.circle(400, 180, 50))
    first = other.images()[0]
    second = replace(first, name=f"{name}#2", eye="", place=(200, 180))
    items = ItemChange(name, first, replace(first, place=(400, 180))), ItemChange(second.name, None, second)
    marks = {name: elsewhere, second.name: ring(62)}
    other.apply(Edit("", (*items, *(EntryChange(key, "ben", None, Entry("edited", marks[key])) for key in marks))))
    merge_project(project, other.path)
    assert {key: entry.segmentation for key, entry in project.entries("ben")} == {
        name: ring(62),
        second.name: elsewhere,
    }
    assert [item.place for item in project.items_of(name)] == [(200, 180), (400, 180)]


def test_comparing_some_images_refuses_a_mistyped_layer_but_not_an_emptied_one(project):
    names = put(project, "anna", {0: ("accepted", 100)})
    put(project, "ben", {0: ("accepted", 90)})
    with pytest.raises(IrisError, match="no layer named 'bne'; it has anna, ben"):
        compare_layers(project, "anna", "bne", names=names[:1])
    project.apply(deleting_layer(project, "ben"))
    assert compare_layers(project, "anna", "ben", names=names[:1]).only_in_first == names[:1]
