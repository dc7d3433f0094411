import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irisstudio.core.annotate.categories import Category
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import CircleLid, Contour, Ellipse, ParabolaLid, SplineLid
from irisstudio.core.segmentation import Landmark, Raster, Region, Segmentation
from irisstudio.core.texture.patches import Patch
from irisstudio.formats.listings.listing import ImageRef, Listing
from irisstudio.project.records import Details, DetailsChange, Edit, Entry, EntryChange, PatchChange
from irisstudio.project.schema import FORMAT_VERSION
from irisstudio.project.store import Conflict, Project

STORED = Path(__file__).parent / "stored"
MARKS = Raster(3, 4, np.array([[1, 0, 2], [0, 3, 0]], np.uint8))
RING = Segmentation(Ellipse.circle(80.25, 60, 15), Ellipse(80, 61, 42, 40, 30))
EVERY_KIND = [
    replace(RING, upper=CircleLid(80, 200, 170), lower=ParabolaLid(-0.01, 1.6, 30), confidence=0.5),
    replace(RING, pupil=Contour(80, 60, (14, 15, 16, 15)), upper=SplineLid(((40, 40), (80, 25), (120, 41)))),
    replace(RING, occlusion=MARKS),
    Segmentation(base=Raster(5, 6, np.ones((2, 2), np.uint8))),
    Segmentation(base=Raster.of(np.zeros((2, 2)))),
    Segmentation(),
]
NEW_IN_FORMAT_2 = Segmentation(
    limbus=RING.limbus,
    roll=-12.5,
    clicks=((1.5, 2), (3, 4)),
    by_hand=frozenset({"pupil", "upper"}),
    regions=(Region("sclera", MARKS), Region("lens", Raster.of(np.zeros((2, 2))), hides_iris=True)),
    landmarks=(Landmark("corner", 5.25, 6),),
)
IMAGES = [ImageRef(name, name, "001-L") for name in ("a.png", "b.png")]


def change(project, image, found, layer="manual"):
    return EntryChange(image, layer, project.entry(image, layer), found and Entry("edited", found))


def state(project):
    entries = [project.entry(image.name, layer) for image in IMAGES for layer in ("manual", "other")]
    return project.images(), entries, {name: set(own) for name, own in project.patches().items()}


@pytest.fixture
def small(tmp_path):
    with closing(Project.create(tmp_path / "small.iris", Listing(tmp_path, IMAGES, ""))) as project:
        project.apply(Edit("Draw", (change(project, "a.png", RING),)))
        yield project


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_a_stored_project_of_each_format_version_opens(tmp_path):
    assert {path.stem for path in STORED.iterdir()} == {f"format-{k}" for k in range(1, FORMAT_VERSION + 1)}
    for stored in STORED.iterdir():
        with closing(Project(shutil.copy(stored, tmp_path))) as project:
            assert project.images()[1] == ImageRef("b.png", "b.png", "001-R", {"session": "2"}, "é", {"blur": "yes"})
            assert [entry.segmentation for entry in project.history("a.png", "manual")] == EVERY_KIND
            assert project.layers() == {"manual": "person", "imported": "import"}
            assert project.patches() == {"a.png": [Patch(70.5, 90, "high", "key")]}
            assert project.model("points", "mine").arrays["rows"].tolist() == [1, 2]
            project.apply(project.last_import().inverse())
            assert project.entry("b.png", "imported") is None


steps = st.one_of(
    st.tuples(
        st.just("entry"), st.sampled_from([None, NEW_IN_FORMAT_2, *EVERY_KIND]), st.sampled_from(["manual", "other"])
    ),
    st.tuples(st.sampled_from(["patch", "unpatch", "undo", "redo"])),
    st.tuples(st.just("note"), st.text(max_size=4)),
)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from([0, 1]), steps), max_size=12))
def test_any_edits_can_be_undone_and_redone_exactly(script):
    with tempfile.TemporaryDirectory() as folder:
        project = Project.create(Path(folder, "p.iris"), Listing(Path(folder), IMAGES, ""))
        project._database.query("PRAGMA synchronous = OFF")  # or the time goes to waiting for the disk
        done, undone = [], []
        for index, (kind, *values) in script:
            image, before = project.images()[index], state(project)
            if kind in ("undo", "redo"):
                source, sink = (done, undone) if kind == "undo" else (undone, done)
                if source:
                    edit, expected = source.pop()
                    project.apply(edit.inverse())
                    assert state(project) == expected
                    sink.append((edit.inverse(), before))
                continue
            if kind == "entry":
                made = change(project, image.name, *values)
            elif kind == "note":
                made = DetailsChange(image.name, "manual", Details.of(image), Details(values[0]))
            else:
                old = project.patches().get(image.name, [None])[0] if kind == "unpatch" else None
                made = PatchChange(image.name, old, None if old else Patch(1.5, 2))
            project.apply(edit := Edit(kind, (made,)))
            assert kind != "entry" or project.entry(image.name, made.layer) == made.after
            done.append((edit, before))
            undone.clear()
        for edit, _ in reversed(done):
            project.apply(edit.inverse())
        project.close()
        with closing(Project(project.path)) as reopened:
            assert state(reopened) == (IMAGES, [None] * 4, {})


def test_all_of_a_segmentation_is_stored(small):
    small.apply(Edit("Draw", (change(small, "b.png", NEW_IN_FORMAT_2),)))
    assert dict(small.entries("manual"))["b.png"].segmentation == NEW_IN_FORMAT_2


def test_a_draft_leaves_the_last_confirmed_version_in_force_through_undo_and_redo(small):
    def write(image, entry):
        edit = Edit("", (EntryChange(image, "manual", small.entry(image, "manual"), entry),))
        small.apply(edit)
        return edit

    finished = small.entry("a.png", "manual")
    write("a.png", Entry("draft", EVERY_KIND[0]))
    write("a.png", slip := Entry("draft", EVERY_KIND[1]))
    write("b.png", Entry("draft", RING))
    assert (small.entry("a.png", "manual"), small.drafts("manual")) == (slip, 2)
    assert dict(small.entries("manual", confirmed=True)) == {"a.png": finished}
    space = write("a.png", confirmed := slip.confirm())
    assert (small.entry("a.png", "manual", confirmed=True), confirmed.status) == (confirmed, "edited")
    small.apply(space.inverse())
    assert small.entry("a.png", "manual", confirmed=True) == finished
    write("a.png", Entry("unusable", RING))
    write("a.png", Entry("draft", RING))
    assert small.statuses("manual", confirmed=True) == {"a.png": "unusable"}


def test_notes_and_attributes_belong_to_a_layer(small):
    mine, theirs = Details("mine", {"off-angle": "yes"}), Details("theirs", {"colour": "blue"})
    said = [("a.png", "manual", mine), ("a.png", "ben", theirs), ("b.png", "ben", theirs)]
    small.apply(Edit("", tuple(DetailsChange(image, layer, Details(), each) for image, layer, each in said)))
    small.rename_layer("ben", "bob")
    assert [(image.note, image.flags) for image in small.images()] == [("mine", {"off-angle"}), ("", set())]
    assert [Details.of(image) for image in small.images("bob")] == [theirs, theirs]
    assert [image.note for image in small.images("manual", "bob")] == ["mine", "theirs"]


def test_settings_are_typed_and_a_bad_one_takes_its_default(small):
    categories = (Category("c1", "sclera", hides_iris=True),)
    small.configure(categories=categories, blind=True, segmenter_settings={"tries": 3, "fine": True})
    run_sql(small.path, "REPLACE INTO settings VALUES ('blind', '[1]'), ('from_the_future', '1')")
    settings = small.settings
    assert (settings.categories, settings.blind) == (categories, False)
    assert settings.segmenter_settings == {"tries": 3, "fine": True}


def test_a_table_or_view_that_someone_added_does_no_harm(small):
    run_sql(small.path, "CREATE TABLE mine (x); CREATE VIEW seen AS SELECT * FROM entries; ALTER TABLE versions ADD y")
    with closing(Project(small.path)) as reopened:
        reopened.apply(Edit("Draw", (change(reopened, "b.png", RING),)))
        assert len(reopened.statuses("manual")) == 2


def test_two_writers_do_not_overwrite_each_other(small):
    mine = Edit("Mine", (change(small, "b.png", RING), change(small, "a.png", EVERY_KIND[0])))
    with closing(Project(small.path)) as other:
        other.apply(Edit("Theirs", (theirs := change(other, "a.png", EVERY_KIND[1]),)))
    with pytest.raises(Conflict, match=r"a\.png"):
        small.apply(mine)
    assert (small.entry("a.png", "manual"), small.entry("b.png", "manual")) == (theirs.after, None)
    assert small.changes_by_others([mine]).changes == (theirs,)


def test_unwritten_edits_reach_a_copy_even_if_one_started_from_a_stale_version(small, tmp_path):
    edits = [Edit("Draw", (change(small, "a.png", found),)) for found in EVERY_KIND[:2]]
    with closing(small.save_copy(tmp_path / "copy.iris", edits)) as copy:
        assert [entry.segmentation for entry in copy.history("a.png", "manual")] == [RING, *EVERY_KIND[:2]]


def overwrite(start, data):
    return lambda path: path.write_bytes((old := path.read_bytes())[:start] + data + old[start + len(data) :])


@pytest.mark.parametrize(
    ("harm", "problem"),
    [
        (lambda path: path.write_bytes(b""), "not an Iris Studio project"),
        (overwrite(0, b"garbage"), "not an Iris Studio project"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged"),
        (overwrite(7 * 4096, b"\xff" * 4096), "damaged"),
        (lambda path: run_sql(path, f"PRAGMA user_version = {FORMAT_VERSION + 1}"), "newer version"),
        (lambda path: run_sql(path, "DROP TABLE patches"), "damaged"),
        (lambda path: run_sql(path, "UPDATE settings SET value = '{'"), "damaged"),
        (
            lambda path: run_sql(path, "CREATE TRIGGER t INSERT ON entries BEGIN DELETE FROM patches; END"),
            "has a trigger",
        ),
    ],
)
def test_a_damaged_or_newer_project_is_refused_and_left_untouched(small, harm, problem):
    small.close()
    harm(small.path)
    before = small.path.read_bytes()
    with pytest.raises(IrisError, match=problem):
        Project(small.path)
    with pytest.raises(IrisError, match="never overwritten"):
        Project.create(small.path, Listing(small.path.parent, IMAGES, ""))
    assert small.path.read_bytes() == before


@pytest.mark.parametrize("geometry", ["[", '{"pupil": {"kind": "eval"}}', '{"base": {"left": 0, "top": 0}}'])
def test_a_damaged_entry_gets_a_message(small, geometry):
    run_sql(small.path, f"UPDATE versions SET geometry = '{geometry}', base = x'00'")
    with pytest.raises(IrisError, match="damaged"):
        small.entry("a.png", "manual")


def test_a_pickle_in_a_project_is_not_run(small, tmp_path):
    class Maker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.savez(tmp_path / "model.npz", header=np.array([Maker()]))
    run_sql(small.path, f"INSERT INTO models VALUES ('quality', 'm', x'{(tmp_path / 'model.npz').read_bytes().hex()}')")
    with pytest.raises(IrisError, match="not an Iris Studio model"):
        small.model("quality", "m")
    assert not (tmp_path / "ran").exists()


def test_a_full_disk_is_named_and_changes_nothing(small):
    before, noise = state(small), Raster.of(np.random.default_rng(0).integers(0, 4, (400, 400)))
    small._database.query("PRAGMA max_page_count = 1")
    with pytest.raises(IrisError, match="is full"):
        small.apply(Edit("Paint", (change(small, "a.png", replace(RING, occlusion=noise)),)))
    assert state(small) == before


def test_a_project_whose_file_was_deleted_can_still_be_saved_elsewhere(small, tmp_path):
    edit = Edit("Draw", (change(small, "b.png", RING),))
    small.path.unlink()
    with pytest.raises(IrisError, match="moved"):
        small.apply(edit)
    with closing(small.save_copy(tmp_path / "copy.iris", [edit])) as copy:
        assert copy.statuses("manual") == {"a.png": "edited", "b.png": "edited"}


def test_an_emptied_layer_takes_the_kind_of_its_next_entry(project):
    image = project.images()[0].name
    imported = Edit("Import", (replace(change(project, image, RING, "x"), kind="import"),))
    project.apply(imported)
    edited = Edit("Edit", (change(project, image, EVERY_KIND[0], "x"),))
    project.apply(edited)
    assert project.layers() == {"x": "import"}
    for edit in (edited, imported):
        project.apply(edit.inverse())
    project.apply(Edit("Draw", (change(project, image, RING, "x"),)))
    assert project.layers() == {"x": "person"}


def test_a_renamed_layer_keeps_its_entries_history_and_roles(project):
    image = project.images()[0].name
    for layer, found in (("ann", RING), ("ann", None), ("manual", RING), ("manual", EVERY_KIND[0]), ("bob", RING)):
        project.apply(Edit("Draw", (change(project, image, found, layer),)))
    project.configure(start_from="bob")
    for name, problem in (("bob", "already has"), (" ", "needs a name"), ("caf\udce9", "not valid text")):
        with pytest.raises(IrisError, match=problem):
            project.rename_layer("manual", name)
    project.rename_layer("manual", "ann")
    project.rename_layer("bob", "robert")
    assert (list(project.layers()), project.own_layer) == (["ann", "robert"], "ann")
    assert project.settings.start_from == "robert"
    assert project.entry(image, "ann").segmentation == EVERY_KIND[0]
    assert len(project.history(image, "ann")) == 3


def test_a_folder_is_not_said_to_be_missing(tmp_path):
    with pytest.raises(IrisError, match="is a folder, not a project"):
        Project(tmp_path)


@pytest.mark.parametrize(
    "geometry",
    [
        '{"pupil": {"kind": "ellipse", "x": [], "y": 1, "a": 2, "b": 2}}',
        '{"pupil": {"kind": "contour", "x": 1, "y": 1, "radii": []}}',
        '{"pupil": {"kind": "ellipse", "x": 1.5e400, "y": 1, "a": 2, "b": 2}}',
        '{"upper": {"kind": "spline", "points": [[1, 2], [3]]}}',
    ],
)
def test_misshapen_geometry_is_damage(project, geometry):
    image = project.images()[0].name
    project.apply(Edit("Draw", (change(project, image, RING),)))
    with closing(sqlite3.connect(project.path)) as connection, connection:
        connection.execute("UPDATE versions SET geometry = ?", (geometry,))
    with pytest.raises(IrisError, match="damaged"):
        project.entry(image, "manual")
