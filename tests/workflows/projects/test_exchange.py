import shutil
from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.core.segmentation import Raster
from irisstudio.formats.images import read_image
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.png import encode_png
from irisstudio.project.records import Details, DetailsChange, Edit, Entry, EntryChange
from irisstudio.workflows.datasets.dataset import open_dataset
from irisstudio.workflows.projects.exchange import export_annotations, import_annotations, undoing_import
from irisstudio.workflows.projects.exchange.subsets import split_by_person
from irisstudio.workflows.projects.making import new_project

FIRST, SECOND, LAST = "001-L/001-L-01.png", "001-L/001-L-02.png", "002-R/002-R-03.png"


@pytest.fixture
def truth(project, sample):
    import_annotations(project, sample / "circles.csv", "csv", "truth")
    return project


def mark(project, name, status, layer="truth"):
    before = project.entry(name, layer)
    project.apply(Edit(status, (EntryChange(name, layer, before, Entry(status, before.segmentation)),)))


@pytest.mark.parametrize("format", ["csv", "masks", "usit", "osiris", "labelme", "classes", "coco", "yolo"])
def test_each_format_goes_out_and_comes_back_without_the_proposals(run, truth, tmp_path, format):
    mark(truth, SECOND, "proposed")
    mark(truth, LAST, "unusable")
    options = truth.path, tmp_path / "out", "--format", format, "--layer"
    status, out, _ = run("export", *options, "truth")
    assert status == 0
    assert "Exported 10 images" in out
    assert "left out 1 proposal and 1 unusable image." in out
    assert run("import", *options, "back") == (0, "Imported 10 images into the layer back.\n", "")
    one, other = (truth.entry(FIRST, layer).segmentation.mask((360, 480)) for layer in ("truth", "back"))
    assert (one != other).sum() <= (
        0 if format in ("masks", "osiris", "classes", "coco", "yolo") else 0.005 * one.sum()
    )
    assert "already exists" in run("export", *options, "truth")[2]
    assert run("export", *options, "truth", "--overwrite")[0] == 0


def test_strips_and_templates_are_what_a_matcher_sees(truth, tmp_path):
    export_annotations(truth, tmp_path / "strips", "strips", "truth")
    export_annotations(truth, tmp_path / "codes.npz", "templates", "truth", matcher="daugman")
    eye = open_dataset(truth.path, layer="truth").eye(truth.images()[1])
    assert np.abs(read_image(tmp_path / "strips" / SECOND) - eye.strip.pixels).max() <= 0.5
    assert np.array_equal(read_image(tmp_path / "strips/001-L/001-L-02_mask.png") > 0, eye.strip.mask)
    with np.load(tmp_path / "codes.npz") as stored:
        assert (stored["names"][1], stored["eyes"][1], stored["matcher"]) == (SECOND, "001-L", "daugman")
        for name, array in MATCHERS.create("daugman").encode(eye).arrays.items():
            assert np.array_equal(stored[name][1], array[0])


def test_an_export_never_replaces_the_images(truth, sample):
    with pytest.raises(IrisError, match="never overwritten"):
        export_annotations(truth, sample / "images", "masks", "truth", overwrite=True)


def test_one_bad_image_does_not_end_an_export_and_a_changed_one_is_named(own_sample, tmp_path):
    project = new_project(tmp_path / "p.iris", own_sample / "images")
    (own_sample / "masks" / LAST).write_bytes(encode_png(np.zeros((360, 480), bool)))
    assert import_annotations(project, own_sample, "masks", "masks").notes == [f"Left out: The mask is empty ({LAST})."]
    (own_sample / "images" / FIRST).unlink()
    shutil.copy(own_sample / "images" / LAST, own_sample / "images" / SECOND)
    result = export_annotations(project, tmp_path / "out", "osiris", "masks")
    assert (len(result.written), list(result.failures)) == (10, [SECOND])
    assert "has changed" in result.failures[SECOND]
    assert list(export_annotations(project, tmp_path / "strips", "strips", "masks").failures) == [FIRST, SECOND]


def test_an_import_is_all_or_nothing(project, own_sample):
    (own_sample / "masks" / LAST).write_bytes(encode_png(np.zeros((36, 48), bool)))
    with pytest.raises(IrisError, match="is 48 x 36 pixels"):
        import_annotations(project, own_sample / "masks", "masks", "masks")
    assert project.layers() == {}


def test_files_that_find_no_image_are_listed(run, project, own_sample):
    masks = own_sample / "masks"
    (masks / FIRST).rename(masks / "OperatorA_001-L-01.png")
    (masks / SECOND).rename(masks / "001-L/001-L-02_mask.png")
    (masks / LAST).rename(masks / "stranger.png")
    _, out, err = run("import", project.path, masks, "--format", "masks", "--layer", "m")
    assert (out, err) == (
        "Imported 11 images into the layer m.\n",
        "stranger.png matches no single image, and was left out.\n",
    )


def test_an_import_replaces_no_work_unasked_and_can_be_undone_later(run, truth, sample):
    before = truth.entry(FIRST, "truth")
    words = "import", truth.path, sample / "masks", "--format", "masks", "--layer", "truth"
    assert "already has" in run(*words)[2]
    assert truth.entry(FIRST, "truth") == before
    assert run(*words, "--overwrite")[0] == 0
    mark(truth, SECOND, "edited")
    assert run("undo-import", truth.path)[1] == "Took back the import of 11 images into the layer truth.\n"
    assert truth.entry(FIRST, "truth") == before
    truth.apply(undoing_import(truth))
    assert truth.statuses("truth") == {SECOND: "edited"}
    assert run("undo-import", truth.path) == (2, "", "There is no import to undo.\n")


def test_a_segmenters_table_comes_in_as_proposals_and_does_not_go_out(run, project, sample, tmp_path):
    assert run("segment", sample / "images" / FIRST, "--csv", tmp_path / "found.csv")[0] == 0
    import_annotations(project, tmp_path / "found.csv", "csv", "found")
    assert project.statuses("found") == {FIRST: "proposed"}
    with pytest.raises(IrisError, match="left out 1 proposal "):
        export_annotations(project, tmp_path / "out", "masks", "found")


def test_boundaries_that_form_no_ring_come_in_as_proposals(truth, tmp_path):
    before = truth.entry(FIRST, "truth")
    wrong = replace(before.segmentation, pupil=before.segmentation.pupil.moved(200, 0))
    truth.apply(Edit("Drag", (EntryChange(FIRST, "truth", before, Entry("edited", wrong)),)))
    assert "not inside" in export_annotations(truth, tmp_path / "usit", "usit", "truth").failures[FIRST]
    export_annotations(truth, tmp_path / "shapes", "labelme", "truth")
    assert "not inside" in import_annotations(truth, tmp_path / "shapes", "labelme", "back").notes[0]
    assert truth.statuses("back")[FIRST] == "proposed"


def test_a_table_that_went_through_r_and_a_status_that_we_do_not_know(project, tmp_path):
    columns = "image,pupil_x,pupil_y,pupil_r,limbus_x,limbus_y,limbus_r,upper_points,note,status"
    rows = f"{FIRST},NA,NA,NA,200,150,90,NA,NA,NA\n{SECOND},200,150,30,200,150,90,NA,NA,rejected\n"
    (tmp_path / "r.csv").write_text(f"{columns}\n{rows}{LAST},3200,2400,400,3200,2400,1000,,,")
    notes = import_annotations(project, tmp_path / "r.csv", "csv", "r").notes
    assert (project.statuses("r"), project.details("r")) == ({FIRST: "accepted", SECOND: "proposed"}, {})
    assert "lies outside the image of 480 x 360" in notes[0]


def test_segment_leaves_no_old_mask_for_an_image_that_now_fails(run, own_sample, tmp_path):
    (own_sample / "images" / FIRST).write_text("damaged")
    assert run("segment", own_sample / "images/001-L", "--masks", own_sample / "masks/001-L", "--overwrite")[0] == 0
    assert [(own_sample / "masks" / name).exists() for name in (FIRST, SECOND)] == [False, True]


@pytest.mark.parametrize("folder", [".", "images"])
def test_the_list_that_labels_a_folder_is_never_overwritten(run, own_sample, folder):
    status, _, err = run("segment", own_sample / folder, "--csv", own_sample / "labels.csv", "--overwrite")
    assert (status, "never overwritten" in err) == (2, True)


def test_an_export_is_what_its_name_and_its_options_say(truth, tmp_path):
    export_annotations(truth, tmp_path / "set_v1.0", "coco", "truth")
    assert (tmp_path / "set_v1.0/annotations.json").is_file()
    with pytest.raises(IrisError, match="written as CSV"):
        export_annotations(truth, tmp_path / "circles.xlsx", "csv", "truth")
    with pytest.raises(IrisError, match="--mask-kind is only for"):
        export_annotations(truth, tmp_path / "usable", "coco", "truth", mask_kind="usable")


@pytest.mark.parametrize("format", ["csv", "usit"])
def test_a_format_of_curves_says_that_it_drops_paint(truth, tmp_path, format):
    before = truth.entry(FIRST, "truth")
    painted = replace(before.segmentation, occlusion=Raster(200, 150, np.full((9, 9), 3, np.uint8)))
    truth.apply(Edit("Paint", (EntryChange(FIRST, "truth", before, Entry("edited", painted)),)))
    (note,) = export_annotations(truth, tmp_path / "out", format, "truth").notes
    assert "no painted or imported pixels" in note
    assert FIRST in note


def test_new_says_when_a_lists_images_are_not_found(run, tmp_path):
    (tmp_path / "list.csv").write_text("image\na.png\n")
    assert "No image of list.csv, such as a.png," in run("new", tmp_path / "p.iris", tmp_path / "list.csv")[2]


def test_an_archive_is_named_as_one(run, project, tmp_path):
    (archive := tmp_path / "export.zip").write_bytes(b"PK")
    assert "unpack it" in run("import", project.path, archive, "--format", "yolo", "--layer", "a")[2]
    assert "unpack it" in run("segment", archive)[2]


def test_an_import_leaves_a_person_their_layer_and_the_notes_that_it_does_not_give(project, sample, tmp_path):
    import_annotations(project, sample / "circles.csv", "csv", "manual")
    assert project.layers() == {"manual": "person"}
    export_annotations(project, tmp_path / "shapes", "labelme")
    project.apply(Edit("Note", (DetailsChange(FIRST, "manual", Details(), Details("ask Ben")),)))
    import_annotations(project, tmp_path / "shapes", "labelme", "manual", overwrite=True)
    assert project.details("manual") == {FIRST: Details("ask Ben")}


@pytest.mark.parametrize("unknown", ["", "NA"])
def test_an_eye_stays_in_one_set_where_some_of_its_rows_name_no_person(unknown):
    people = [(eye, person) for eye in "abcdef" for person in (f"owner of {eye}", unknown)]
    images = [ImageRef(f"{n}.png", f"{n}.png", eye, {"person": person}) for n, (eye, person) in enumerate(people)]
    split = split_by_person(images, (50, 50), 0)
    assert split.people == {"train": 3, "val": 3}
    assert len({(image.eye, split.subsets[image.name]) for image in images}) == 6


def test_a_file_name_that_is_not_text_can_be_split():
    images = [ImageRef("caf%E9.png", "caf\udce9.png"), ImageRef("a.png", "a.png")]
    assert set(split_by_person(images, (50, 50), 0).subsets.values()) == {"train", "val"}


def table_with_notes(path, notes):
    rows = (f"{name},200,150,30,200,150,90,{note},yes\n" for name, note in notes.items())
    path.write_text("image,pupil_x,pupil_y,pupil_r,limbus_x,limbus_y,limbus_r,note,attribute:blur\n" + "".join(rows))
    return path


@pytest.mark.parametrize("layer", ["manual", "theirs"])
def test_undoing_an_import_brings_back_the_notes_that_it_replaced(project, tmp_path, layer):
    mine = Details("ask Ben", {"lens": "yes"})
    project.apply(Edit("Note", (DetailsChange(FIRST, layer, Details(), mine),)))
    for note in ("old", "new"):
        table = table_with_notes(tmp_path / "t.csv", dict.fromkeys([FIRST, SECOND, LAST], note))
        import_annotations(project, table, "csv", layer, overwrite=True)
    later = Details("written since")
    project.apply(Edit("Note", (DetailsChange(LAST, layer, project.details_of(LAST, layer), later),)))
    project.apply(undoing_import(project))
    assert [project.details_of(name, layer).note for name in (FIRST, SECOND, LAST)] == ["old", "old", later.note]
    project.apply(undoing_import(project))
    assert project.details(layer) == {FIRST: mine, LAST: later}


def test_a_format_of_curves_says_nothing_where_no_pixel_is_painted(truth, tmp_path):
    before = truth.entry(FIRST, "truth")
    clear = replace(before.segmentation, occlusion=Raster.of(np.zeros((9, 9))))
    truth.apply(Edit("Accept", (EntryChange(FIRST, "truth", before, Entry("accepted", clear)),)))
    assert export_annotations(truth, tmp_path / "out.csv", "csv", "truth").notes == []
