import csv
import json
import shutil
from dataclasses import replace

import cv2
import numpy as np

import irisstudio
from irisstudio.core.synthetic.eye import Capture, render
from irisstudio.formats.tables import format_table


def findings(run, *words):
    status, out, _ = run("audit", *words, "--json")
    assert status == 0
    found = json.loads(out)["findings"]
    assert all(each.keys() == {"kind", "images", "reason"} for each in found)
    return [(each["kind"], *(name.rpartition("/")[2] for name in each["images"])) for each in found]


def test_a_sound_database_has_no_findings(run, sample):
    assert findings(run, sample / "circles.csv") == []
    assert run("audit", sample / "images")[:2] == (0, "Findings: 0, in 12 images.\n")


def test_wrong_labels_are_found(run, own_sample):
    images = own_sample / "images"
    shutil.move(images / "001-L/001-L-01.png", images / "001-R")
    (images / "009-L").mkdir()
    shutil.move(images / "002-L/002-L-03.png", images / "009-L")
    cv2.imwrite(
        str(images / "002-R/stranger.png"), render(77, Capture(width=480, height=360, radius=85, openness=1.3)).image
    )
    assert findings(run, images) == [
        ("same-eye", "002-L-01.png", "002-L-02.png", "002-L-03.png"),
        ("wrong-eye", "stranger.png"),
        ("wrong-side", "001-L-01.png"),
    ]


def test_copies_are_found_without_labels_even_if_resized_and_compressed(run, own_sample):
    folder = own_sample / "images" / "001-L"
    shutil.copy(folder / "001-L-01.png", folder / "copy.png")
    cv2.imwrite(str(folder / "same.bmp"), cv2.imread(str(folder / "001-L-02.png")))
    smaller = cv2.resize(cv2.imread(str(folder / "001-L-03.png")), (400, 300), interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(folder / "small.jpg"), smaller, [cv2.IMWRITE_JPEG_QUALITY, 85])
    (folder / "damaged.png").write_text("no image")
    copies = (1, "copy.png"), (2, "same.bmp"), (3, "small.jpg")
    assert findings(run, folder) == [("duplicate", f"001-L-0{number}.png", name) for number, name in copies]


def test_spoiled_circles_are_found_in_a_list_and_in_a_layer_and_nothing_changes(run, own_sample, project):
    rows = list(csv.DictReader((path := own_sample / "circles.csv").read_text().splitlines()))
    for row, column in ((rows[1], "pupil_x"), (rows[7], "limbus_r")):
        row[column] = float(row[column]) + 12
    path.write_text(format_table(list(rows[0]), rows))
    expected = [("annotation", "001-L-02.png"), ("annotation", "002-L-02.png")]
    assert findings(run, path) == expected
    assert run("import", project.path, path, "--format", "csv", "--layer", "marked")[0] == 0
    before = project.path.read_bytes()
    assert findings(run, project.path) == expected
    assert project.path.read_bytes() == before


def test_a_watermark_that_the_eyes_share_is_reported(run, own_sample):
    mark = cv2.GaussianBlur(np.random.default_rng(0).standard_normal((600, 600), np.float32), (0, 0), 1.6)
    for row in csv.DictReader((own_sample / "circles.csv").read_text().splitlines()):
        x, y, radius = (float(row[f"limbus_{part}"]) for part in "xyr")
        image = cv2.imread(str(own_sample / row["image"]), cv2.IMREAD_GRAYSCALE)
        placing = np.array([[radius / 100, 0, x - 3 * radius], [0, radius / 100, y - 3 * radius]])
        marked = image + cv2.warpAffine(6 * mark / mark.std(), placing, image.shape[::-1])
        cv2.imwrite(str(own_sample / row["image"]), marked.round().clip(0, 255).astype(np.uint8))
    ((kind, *images),) = findings(run, own_sample / "labels.csv")
    assert (kind, len(images)) == ("shared-pattern", 12)


def test_a_confidence_of_zero_does_not_contradict_an_annotation(eyes, sample):
    class Lost:
        name = "lost"

        def segment(self, image):
            return replace(eyes[0].segmentation, confidence=0.0)

    result = irisstudio.audit(irisstudio.open_dataset(sample / "circles.csv", segmenter=Lost()))
    assert "annotation" not in [each.kind for each in result.findings]
    assert "too unsure" in result.failures["images/001-L/001-L-01.png"]
