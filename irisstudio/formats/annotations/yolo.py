"""The `yolo` format: Ultralytics' folder of images, a text file of polygons for each, and `data.yaml`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import msgspec
import numpy as np

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Raster
from irisstudio.formats.annotations.shared import areas
from irisstudio.formats.annotations.shared.assembly import add_marks
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.annotations.shared.incoming import Reading, files_under
from irisstudio.formats.annotations.shared.legends import listed_names
from irisstudio.formats.annotations.shared.marks import CORNER, Mark
from irisstudio.formats.annotations.shared.outgoing import File, Outgoing, Writing
from irisstudio.formats.annotations.shared.records import OUR_KEY, StoredRecord
from irisstudio.formats.annotations.shared.vocabulary import BUILT_IN, outward_name
from irisstudio.formats.inputs import read_bytes, read_text
from irisstudio.formats.png import encode_png

ENDING = ".txt"
DESCRIPTION = "data.yaml"
NAME_LISTS = ("classes.txt", "obj.names", "labels.txt")
"""Other tools' lists of classes: a name on each line, counted from 0."""
NOT_LABELS = (*NAME_LISTS, "train.txt", "val.txt", "valid.txt", "test.txt", "readme.dataset.txt", "readme.roboflow.txt")
SLACK = 0.01
"""How far outside 0 to 1 Ultralytics lets a position lie."""


# Out


@dataclass(frozen=True)
class _Eye:
    lines: list[str]
    picture: tuple[str, bytes] | None
    """Its extension and its file; None if the image cannot be read."""


def encode(item: Outgoing) -> _Eye:
    shape = item.shape
    found = areas.built_in_areas(item.segmentation, shape)
    regions = areas.region_areas(item.segmentation, shape)
    numbered = [found.get(name) for name in BUILT_IN]
    numbered += [regions.get(each.id) for each in item.writing.region_classes]
    lines = []
    for number, area in enumerate(numbered):
        for polygon in polygons_of(area or areas.NOTHING):
            # Ultralytics cuts off the fraction, so the middle of a pixel is the safest place to name it by.
            shares = (polygon + CORNER) / shape[::-1]
            coordinates = " ".join(f"{share:.6f}" for share in shares.ravel().tolist())
            lines.append(f"{number} {coordinates}\n")
    return _Eye(lines, _picture(item))


def _picture(item: Outgoing) -> tuple[str, bytes] | None:
    """A JPEG as it is. Any other kind as the PNG of what was annotated, whatever its depth or its page."""
    try:
        if item.path.suffix.lower() in (".jpg", ".jpeg"):
            return ".jpg", read_bytes(item.path)
        return ".png", encode_png(item.pixels())
    except IrisError:
        item.remark("The image could not be read, so only its labels were written.")
        return None


def polygons_of(area: Raster) -> list[Array]:
    """(n, 2) corners for each piece, which OpenCV fills to exactly its pixels. A hole is joined on by a cut."""
    if not area.values.size:
        return []
    outlines, hierarchy = cv2.findContours(area.values, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    parents = hierarchy[0, :, 3].tolist()
    polygons = {index: outline[:, 0] for index, outline in enumerate(outlines) if parents[index] < 0}
    holes = [(outline[:, 0], parent) for outline, parent in zip(outlines, parents, strict=True) if parent >= 0]
    for hole, parent in sorted(holes, key=lambda each: each[0][:, 0].min()):
        polygons[parent] = _with_hole(polygons[parent], hole)
    return [_corners(polygon) + np.array([area.left, area.top]) for polygon in polygons.values()]


def _with_hole(polygon: Array, hole: Array) -> Array:
    """One polygon that also goes around a hole, by way of a cut.

    The cut runs left from the hole to the first outline. Holes are joined from the left, so it crosses none.
    """
    start = hole[:, 0].argmin()
    x, y = hole[start]
    to_the_left = np.flatnonzero((polygon[:, 1] == y) & (polygon[:, 0] <= x))
    joint = to_the_left[polygon[to_the_left, 0].argmax()]
    return np.concatenate([polygon[: joint + 1], hole[start:], hole[: start + 1], polygon[joint:]])


def _corners(polygon: Array) -> Array:
    """A polygon less the points on its straight runs, but with at least three."""
    steps = np.sign(np.roll(polygon, -1, axis=0) - polygon)
    turns = polygon[np.any(steps != np.roll(steps, 1, axis=0), axis=1)]
    corners = turns if len(turns) else polygon[:1]
    return np.concatenate([corners, corners[-1:].repeat(max(0, 3 - len(corners)), axis=0)])


def files(encoded: Iterator[tuple[Outgoing, _Eye]], writing: Writing) -> Iterator[File]:
    """The eyes of one page share its image and its file of labels."""
    import yaml

    stems = writing.stems
    stem_of_page: dict[tuple[str, int], str] = {}
    lines: defaultdict[str, list[str]] = defaultdict(list)
    for item, eye in encoded:
        stem = stem_of_page.setdefault((item.image.path, item.image.page), stems[item.image.name])
        if stem not in lines and eye.picture:
            extension, data = eye.picture
            yield f"images/{stem}{extension}", data
        lines[stem] += eye.lines
    for stem, own_lines in lines.items():
        yield f"labels/{stem}{ENDING}", "".join(own_lines).encode()
        if "images" in stem.split("/")[:-1]:
            writing.remarks.add("Ultralytics will not find the labels of an image in a folder named images.", stem)
    writing.remark_on_unfinished_pages()

    # Ultralytics needs both `train` and `val`. It reads the paths from this file's folder.
    folders = {subset: f"images/{subset}" for subset in dict.fromkeys(writing.subsets.values())}
    if "val" not in folders:
        writing.notes.append(f"With no validation set, {DESCRIPTION} validates on the training images; see --split.")
    train = folders.get("train", "images")
    names = [*BUILT_IN, *map(outward_name, writing.region_classes)]
    classes = [
        {"id": each.id, "name": outward_name(each), "colour": each.colour, "hides_iris": each.hides_iris}
        for each in writing.region_classes
    ]
    description = {"train": train, "val": train, **folders, "names": dict(enumerate(names))}
    contents = description | {OUR_KEY: {"classes": classes}}
    yield DESCRIPTION, yaml.safe_dump(contents, sort_keys=False, allow_unicode=True).encode()
    writing.notes.append("The folder holds copies of the images, which YOLO needs beside their labels.")


# In


def _class_names(folder: Path, reading: Reading) -> dict[str, str]:
    """The classes' names by number, from the nearest description or list."""
    for place in (folder, *folder.parents[:2]):
        for path in sorted(place.glob("*.y*ml"), key=lambda each: each.name != DESCRIPTION):
            if names := _described_names(path, reading):
                return names
        for path in (place / name for name in NAME_LISTS):
            if path.is_file():
                return listed_names(path)
    return {}


def _described_names(path: Path, reading: Reading) -> dict[str, str]:
    import yaml

    try:
        contents = yaml.load(read_text(path), yaml.BaseLoader)  # all as text: a class may be named "no"
        names = contents.get("names") if isinstance(contents, dict) else None
        if not isinstance(names, dict | list):
            return {}
        if "kpt_shape" in contents:  # its lines would pass for polygons
            raise IrisError(f"{path} describes keypoints; only YOLO's polygons and boxes are read.")
        for category in msgspec.convert(contents.get(OUR_KEY, {}), StoredRecord, strict=False).classes:
            reading.vocabulary.declare(category)
        numbered = names.items() if isinstance(names, dict) else enumerate(names)
        return msgspec.convert({str(number): name for number, name in numbered}, dict[str, str])
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError) as error:
        raise IrisError(f"{path} is damaged or is not a YOLO description.") from error


def read(source: Path, reading: Reading) -> None:
    """Add YOLO labels to the reading.

    `source` is the description, or a folder with the files of labels anywhere under it.
    """
    folder = source.parent if source.suffix.lower() in (".yaml", ".yml") and source.is_file() else source
    paths: dict[str, Path] = {}
    for relative, path in files_under(folder, [ENDING]).items():
        if path.name.lower() in NOT_LABELS:
            continue
        name = _image_name(relative, reading)
        if name in paths:
            raise IrisError(f"{path} is a second file for its image; import one set at a time.")
        paths[name] = path
    names = _class_names(folder.resolve() if folder.is_dir() else folder.resolve().parent, reading)
    names |= reading.class_names
    if paths and not names:
        raise IrisError(
            f"{source} has no {DESCRIPTION} or classes.txt to name its classes; name them, as in "
            "--classes 0=iris,1=pupil."
        )
    for name, image in reading.each(paths):
        shape = reading.checked_shape(paths[name], None, image)
        add_marks(reading, image, list(_marks(paths[name], names, shape)), shape)


def _image_name(relative: str, reading: Reading) -> str:
    """The name of a label file's image, which has `images`, or nothing, in place of the folder `labels`."""
    parts = relative[: -len(ENDING)].split("/")
    beside = "/".join("images" if part == "labels" else part for part in parts)
    if reading.pairing.find(beside):
        return beside
    return "/".join(part for part in parts if part != "labels")


def _marks(path: Path, names: dict[str, str], shape: Shape) -> Iterator[Mark]:
    """The polygons and boxes on the lines of one label file, in pixels."""
    for line, text in enumerate(read_text(path).splitlines(), 1):
        if not text.strip():
            continue
        try:
            number, *numbers = map(float, text.split())
        except ValueError:
            raise IrisError(f"{path}, line {line}: it holds something other than numbers.") from None
        is_predicted = len(numbers) % 2 == 1  # a model's own labels end with its confidence
        if is_predicted:
            numbers.pop()
        shares = np.reshape(numbers, (-1, 2))
        if len(shares) < 2 or not number.is_integer():
            raise IrisError(f"{path}, line {line}: it must hold a class number, and a box or a polygon.")
        if not np.all(np.abs(shares - 0.5) <= 0.5 + SLACK):
            raise IrisError(f"{path}, line {line}: positions must be shares of the image's size, from 0 to 1.")
        label = names.get(f"{number:.0f}", f"class {number:.0f}")
        points = shares * shape[::-1]
        if len(points) > 2:
            yield Mark(label, "pixels", points - CORNER, filled(points.astype(np.int32)), is_predicted=is_predicted)
        elif points[1].min() > 0:
            middle, size = points
            yield Mark.of_box(label, middle - size / 2 - CORNER, middle + size / 2 - CORNER)


def filled(corners: Array) -> Raster:
    """The pixels of a polygon, filled as Ultralytics fills it."""
    left, top, width, height = cv2.boundingRect(corners)
    values = cv2.fillPoly(np.zeros((height, width), np.uint8), [corners], (1,), offset=(-left, -top))
    return Raster.of(values, left, top)


def recognises(file: Path, reading: Reading) -> bool:
    if file.suffix.lower() != ENDING or not reading.knows(file.stem):
        return False
    return bool(list(_marks(file, {}, (100, 100))))


FORMAT = Format(
    "YOLO polygons",
    (ENDING,),
    read,
    recognises,
    encode,
    files,
    options=("classes",),
    holds_regions=True,
    reads_pixels=True,
)
