import shutil

import pytest
from opening import project_for
from PIL import Image

from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Segmentation
from irisstudio.formats.listings.listing import labels_from_list
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.contents import accept_image, changed_images, image_changed, record_hashes
from irisstudio.workflows.datasets.dataset import open_dataset
from irisstudio.workflows.projects.exchange import import_annotations
from irisstudio.workflows.projects.finding import prepare_opening
from irisstudio.workflows.projects.loose import adding_images
from irisstudio.workflows.projects.making import new_project

FIRST, LAST = "001-L/001-L-01.png", "002-R/002-R-03.png"


def other_images(folder, to):
    """The same names with other content."""
    for path in shutil.copytree(folder, to).rglob("*.png"):
        path.write_bytes(path.read_bytes() + b"other")
    return to


def test_a_folder_reopens_its_project_with_the_images_that_are_new(own_sample):
    first = project_for(images := own_sample / "images")
    shutil.copy(images / FIRST, images / "001-L/new.png")
    again = project_for(images)
    assert again.path == first.path
    assert (again.images()[-1].name, again.images()[-1].eye) == ("001-L/new.png", "001-L")


def test_a_folder_with_images_and_masks_opens_its_eyes_only(sample):
    assert [image.eye for image in project_for(sample).images()[::3]] == ["001-L", "001-R", "002-L", "002-R"]


def test_a_moved_folder_is_offered_its_project_and_other_images_are_not(own_sample, tmp_path):
    path = project_for(own_sample / "images").path
    moved = (own_sample / "images").rename(tmp_path / "moved")
    opening = prepare_opening(moved)
    assert opening.offers == (path,)
    assert opening.relink(path).root == moved
    assert prepare_opening(moved).path == path
    stranger = prepare_opening(other_images(moved, own_sample / "images"))
    assert stranger.is_new
    assert not stranger.offers


def test_a_copy_of_the_annotated_images_alone_is_not_offered_the_whole_project(sample, tmp_path):
    whole, part = tmp_path / "whole", tmp_path / "part"
    whole.mkdir()
    part.mkdir()
    for number in range(200):
        (whole / f"{number:03}.png").write_bytes((sample / "images" / FIRST).read_bytes() + bytes([number]))
    project = project_for(whole)
    annotated = project.images()[:60]
    record_hashes(project, annotated)
    for image in annotated:
        shutil.copy(whole / image.path, part)
    assert project.same_files(part) > 0.5
    assert not prepare_opening(part).offers


def test_a_damaged_project_is_not_replaced_by_an_empty_one(sample):
    (path := project_for(sample / "images").path).write_bytes(b"damaged" * 99)
    with pytest.raises(IrisError, match="not an Iris Studio project"):
        project_for(sample / "images")
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"damaged" * 99]


def test_a_named_project_must_be_of_these_images(project, sample, tmp_path):
    with pytest.raises(IrisError, match="project of other images"):
        project_for(other_images(sample / "images", tmp_path / "other"), project.path)
    assert project.root == sample / "images"
    assert project_for(shutil.copytree(sample / "images", tmp_path / "same"), project.path).root == tmp_path / "same"


def test_a_project_that_moves_with_its_images_finds_them(own_sample, tmp_path):
    new_project(own_sample / "p.iris", own_sample / "images").close()
    moved = own_sample.rename(tmp_path / "moved")
    (own_sample / "images").mkdir(parents=True)
    assert Project(moved / "p.iris").root == moved / "images"


def test_relink_checks_names_and_content(run, project, own_sample, tmp_path):
    assert "does not hold" in run("relink", project.path, own_sample / "images/001-L/x")[2]
    assert "other content" in run("relink", project.path, own_sample / "masks")[2]
    (own_sample / "images" / LAST).write_bytes(b"new")
    status, _, err = run("relink", project.path, own_sample)
    assert (status, err) == (
        0,
        f"The file of {LAST} has changed; its annotations are kept, but not used without --force.\n",
    )
    assert project.root == own_sample / "images"
    assert run("relink", project.path, other_images(own_sample / "images", tmp_path / "other"), "--force")[0] == 0
    assert changed_images(project) == []


@pytest.mark.parametrize("is_full", [True, False])
@pytest.mark.parametrize("list_stays", [True, False])
def test_relink_follows_a_lists_images_wherever_its_paths_led(run, own_sample, tmp_path, is_full, list_stays):
    listed = own_sample / "labels.csv"
    if is_full:
        listed.write_text(listed.read_text().replace("images/", f"{own_sample.as_posix()}/images/"))
    project = project_for(listed)
    before = project.images()
    moved = (own_sample / "images").rename(tmp_path / "moved")
    assert "other content" in run("relink", project.path, own_sample / "masks")[2]
    assert project.images() == before
    if not list_stays:
        shutil.rmtree(own_sample)
    assert run("relink", project.path, moved)[0] == 0
    dataset = open_dataset(project)
    assert [image.name for image in dataset.images] == [image.name for image in before]
    assert dataset.path(dataset.images[0]).resolve() == moved / FIRST
    if list_stays:
        assert project_for(listed).images() == dataset.images


def test_a_project_is_named_after_its_folder(own_sample, tmp_path):
    assert project_for(own_sample / "images").path.name == "sample images.iris"
    assert project_for(own_sample / "labels.csv").path.name == "sample labels.iris"
    assert project_for(own_sample).path.name == "sample.iris"
    assert project_for(other_images(own_sample, tmp_path / "second" / "sample")).path.name == "sample 2.iris"


def test_other_images_at_the_projects_path_are_refused(run, own_sample, tmp_path):
    new_project(tmp_path / "p.iris", own_sample / "images").close()
    other_images((own_sample / "images").rename(tmp_path / "moved"), own_sample / "images")
    status, _, err = run("evaluate", tmp_path / "p.iris")
    assert (status, "other images of the same names" in err) == (2, True)


@pytest.mark.parametrize("command", ["segment", "quality", "evaluate"])
def test_an_annotation_of_other_pixels_is_left_out_and_named(run, own_sample, tmp_path, command):
    project = new_project(tmp_path / "p.iris", own_sample / "images")
    import_annotations(project, own_sample / "circles.csv", "csv", "truth")
    shutil.copy(own_sample / "images" / LAST, own_sample / "images" / FIRST)
    assert f"{FIRST}: The file has changed" in run(command, project.path, "--layer", "truth")[2]


def test_a_changed_image_is_flagged_until_accepted_and_keeps_its_annotations(own_sample):
    project, path = project_for(own_sample / "images"), own_sample / "images" / FIRST
    import_annotations(project, own_sample / "circles.csv", "csv", "manual")
    assert not image_changed(project, path, FIRST)
    shutil.copy(own_sample / "images" / LAST, path)
    assert image_changed(project, path, FIRST)
    assert changed_images(project) == [FIRST]
    assert project.entry(FIRST, "manual").is_ground_truth
    accept_image(project, path, FIRST)
    assert changed_images(project) == []


def test_new_reads_the_eyes_by_a_pattern(run, sample, tmp_path):
    out = run("new", tmp_path / "p.iris", sample / "images", "--pattern", "{subject}-?-*")[1]
    assert "12 images of 2 eyes" in out
    assert "two eyes count as one" in out


def test_a_new_project_can_take_another_ones_images_without_its_annotations(project, sample, tmp_path):
    import_annotations(project, sample / "circles.csv", "csv", "manual")
    second = new_project(tmp_path / "second.iris", project)
    assert (second.listing(), second.layers()) == (project.listing(), {})


def test_a_list_can_label_a_folders_images(project, tmp_path):
    (path := tmp_path / "sides.csv").write_text("image;eye\n001-L-01;ann left\nnobody;x\n")
    listing = labels_from_list(project.listing(), path)
    assert [image.eye for image in listing.images[:2]] == ["ann left", "001-L"]
    assert "No single image was found for 1 row." in listing.labelling


@pytest.mark.parametrize(
    ("setting", "note"),
    [
        ({"segmenter": "gone"}, "'gone' is not installed"),
        ({"segmenter_settings": {"gone": 1}}, "setting that the project stores is ignored"),
        ({"models": {"quality": "gone"}}, "shipped quality model is used"),
    ],
)
def test_what_no_longer_exists_does_not_lock_a_project(project, setting, note):
    project.configure(**setting)
    dataset = open_dataset(project)
    assert dataset.segmenter.name == "network"
    assert note in " ".join(dataset.notes)


def test_training_says_what_it_leaves_out(run, own_sample, tmp_path):
    project = new_project(tmp_path / "p.iris", own_sample / "images")
    import_annotations(project, own_sample / "circles.csv", "csv", "manual")
    confirmed = project.entry(LAST, "manual")
    project.apply(Edit("", (EntryChange(LAST, "manual", confirmed, Entry("draft", Segmentation())),)))
    shutil.copy(own_sample / "images" / LAST, own_sample / "images" / FIRST)
    _, out, err = run("train", "points", project.path)
    assert "Over 11 images" in out
    assert "1 draft waits to be confirmed in the layer manual" in err
    assert f"{FIRST}: The file has changed" in err


def test_an_added_file_brings_all_its_pages(project, tmp_path):
    page = Image.new("L", (40, 30))
    page.save(tmp_path / "stack.tif", save_all=True, append_images=[page])
    project.apply(adding_images(project, [tmp_path / "stack.tif"]))
    assert [(image.name.rpartition("/")[2], image.page) for image in project.images()[-2:]] == [
        ("stack.tif", 0),
        ("stack.tif#2", 1),
    ]
