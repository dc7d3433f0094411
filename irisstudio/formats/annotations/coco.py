"""The `coco` format: images, categories and their masks in one JSON file, with (0, 0) at the first pixel's corner."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
import numpy as np

from irisstudio.core.annotate.categories import Category
from irisstudio.core.arrays import Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import LARGEST_COORDINATE, Raster, Segmentation
from irisstudio.formats import segmentations
from irisstudio.formats.annotations.shared import areas, run_lengths
from irisstudio.formats.annotations.shared.assembly import add_marks
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.annotations.shared.incoming import Reading, files_under
from irisstudio.formats.annotations.shared.marks import CORNER, Mark
from irisstudio.formats.annotations.shared.outgoing import File, Outgoing, Writing
from irisstudio.formats.annotations.shared.records import OUR_KEY, StoredRecord, reading_json
from irisstudio.formats.annotations.shared.vocabulary import BUILT_IN, Vocabulary, outward_name
from irisstudio.formats.inputs import read_bytes
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.names import item_name, printable, split_item

ENDING = ".json"
VISIBLE = 2
"""A keypoint's third number. 0 means that it was not marked."""
CVATS_OWN = ("rotation", "track_id", "keyframe")
"""It writes these among the attributes of every shape."""
JsonObject = dict[str, Any]


# Out


@dataclass(frozen=True)
class _Eye:
    image: ImageRef
    shape: Shape
    annotations: list[JsonObject]


def encode(item: Outgoing) -> _Eye:
    """An annotation for each area and each point. The first also carries the exact curves and the record."""
    shape = item.shape
    found = _renamed(item.segmentation, {each.id: outward_name(each) for each in item.writing.categories})
    numbers = {name: number for number, name in enumerate(_category_names(item.writing), 1)}
    annotations = [_area_annotation(numbers[name], area, shape) for name, area in _areas(found, shape).items()]
    annotations += [_point_annotation(numbers[each.category], each.x, each.y) for each in found.landmarks]
    if not annotations:
        raise IrisError("The mask is empty.")
    for annotation in annotations:
        annotation[OUR_KEY] = {"item": item.image.name}
    annotations[0]["attributes"] = {
        each.name: each.name in item.image.flags if each.is_tick else item.image.attributes.get(each.name, "")
        for each in item.writing.attributes
    }
    annotations[0][OUR_KEY] = item.record() | {"exact": segmentations.encode(found)}
    if item.image.page:
        item.remark(
            "COCO has no pages, so a further page is named as its item is, and other programs will not find it."
        )
    return _Eye(item.image, shape, annotations)


def _category_names(writing: Writing) -> list[str]:
    return [*BUILT_IN, *map(outward_name, writing.categories)]


def _renamed(found: Segmentation, names: Mapping[str, str]) -> Segmentation:
    """The segmentation with each class called by its value in `names`. Other classes are left out."""
    regions = (replace(each, category=names[each.category]) for each in found.regions if each.category in names)
    landmarks = (replace(each, category=names[each.category]) for each in found.landmarks if each.category in names)
    return replace(found, regions=tuple(regions), landmarks=tuple(landmarks))


def _areas(found: Segmentation, shape: Shape) -> dict[str, Raster]:
    return areas.built_in_areas(found, shape) | areas.region_areas(found, shape)


def _area_annotation(category: int, area: Raster, shape: Shape) -> JsonObject:
    return {
        "category_id": category,
        "segmentation": {"size": shape, "counts": run_lengths.to_text(area, shape)},
        "area": areas.size_of(area),
        "bbox": area.box,
        "iscrowd": 0,
    }


def _point_annotation(category: int, x: float, y: float) -> JsonObject:
    """A point as a COCO keypoint.

    Its segmentation is a pixel's square, since pycocotools cannot make a mask of nothing.
    """
    return {
        "category_id": category,
        "keypoints": [x + CORNER, y + CORNER, VISIBLE],
        "num_keypoints": 1,
        "segmentation": [[x, y, x + 1, y, x + 1, y + 1, x, y + 1]],
        "area": 1,
        "bbox": [x, y, 1, 1],
        "iscrowd": 0,
    }


def files(encoded: Iterator[tuple[Outgoing, _Eye]], writing: Writing) -> Iterator[File]:
    """A file for each subset. A file that the user named is written too, and holds them all."""
    pages: dict[tuple[str, int], JsonObject] = {}
    annotations: list[JsonObject] = []
    for item, eye in encoded:
        height, width = eye.shape
        name = item_name(eye.image.path, eye.image.page + 1)
        page = {"id": len(pages) + 1, "file_name": printable(name), "height": height, "width": width}
        if item.subset:
            page["split"] = item.subset
        page = pages.setdefault((eye.image.path, eye.image.page), page)
        for annotation in eye.annotations:
            annotations.append({"id": len(annotations) + 1, "image_id": page["id"], **annotation})
    writing.remark_on_unfinished_pages()

    def dataset(subset: str | None) -> bytes:
        images = [page for page in pages.values() if subset in (None, page.get("split"))]
        ids = {page["id"] for page in images}
        contents = {
            "info": {"description": "Iris ground truth from Iris Studio"},
            "licenses": [],
            "categories": _categories(writing),
            "images": images,
            "annotations": [each for each in annotations if each["image_id"] in ids],
        }
        return _ascii_json(contents)

    if writing.file_name or not writing.subsets:
        yield writing.file_name or "annotations.json", dataset(None)
    prefix = f"{PurePosixPath(writing.file_name).stem}_" if writing.file_name else ""
    for subset in dict.fromkeys(writing.subsets.values()):
        yield f"{prefix}{subset}{ENDING}", dataset(subset)


def _ascii_json(contents: JsonObject) -> bytes:
    """pycocotools opens a file in the system's own encoding, which on Windows is not UTF-8."""
    text = json.dumps(contents, separators=(",", ":"), default=msgspec.to_builtins)  # which gives bytes as base64
    return text.encode()


def _categories(writing: Writing) -> list[JsonObject]:
    listed: list[JsonObject] = [{"name": name, "color": colour} for name, colour in BUILT_IN.items()]
    for category in writing.categories:
        name = outward_name(category)
        exact = msgspec.to_builtins(replace(category, name=name))
        listed.append({"name": name, "color": category.colour, OUR_KEY: exact})
        if category.kind == "point":
            listed[-1] |= {"keypoints": [name], "skeleton": []}
    return [{"id": number, "supercategory": "eye", **each} for number, each in enumerate(listed, 1)]


# In


class _Runs(msgspec.Struct):
    size: tuple[int, int]
    counts: str | list[int]


class _Ours(StoredRecord):
    exact: segmentations.StoredSegmentation | None = None


class _Annotation(msgspec.Struct):
    image_id: int | str
    category_id: int | str
    segmentation: _Runs | list[list[float] | float] | None = None
    bbox: list[float] | None = None
    keypoints: list[float] | None = None
    score: float | None = None
    """A model's confidence. Some converters give ground truth a 1."""
    attributes: Any = None
    irisstudio: _Ours = msgspec.field(default_factory=_Ours)


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    height: int | None = None
    width: int | None = None


class _Category(msgspec.Struct):
    id: int | str
    name: str
    keypoints: list[str] | None = None
    irisstudio: Category | None = None


class _Dataset(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


@dataclass(frozen=True)
class _Page:
    """One image of a file, with what is marked on it."""

    path: Path
    image: _Image
    annotations: list[_Annotation]
    categories: Mapping[str, _Category]


def _load(path: Path) -> _Dataset | None:
    """A COCO file's contents; None for a JSON file of some other kind."""
    with reading_json(path, "COCO"):
        contents = json.loads(read_bytes(path))
        if not isinstance(contents, dict) or not {"images", "annotations"} <= contents.keys():
            return None
        return msgspec.convert(contents, _Dataset, strict=False)


def recognises(file: Path, reading: Reading) -> bool:
    if file.suffix.lower() != ENDING or reading.knows(file.stem):
        return False
    dataset = _load(file)
    return dataset is not None and any(reading.knows(image.file_name) for image in dataset.images)


def read(source: Path, reading: Reading) -> None:
    """Add the annotations of a COCO file, or of all those under a folder, to the reading."""
    pages: dict[str, _Page] = {}
    for path in files_under(source, [ENDING]).values():
        for page in _pages(path, reading.vocabulary):
            other = pages.setdefault(page.image.file_name, page)
            if (other.annotations, other.categories) != (page.annotations, page.categories):
                twice = f"{other.path} and {path} both have" if other.path != path else f"{path} twice has"
                raise IrisError(f"{twice} the image {page.image.file_name}; import one set at a time.")

    for name, image in reading.each(pages):
        page = pages[name]
        stated = (page.image.height, page.image.width) if page.image.height and page.image.width else None
        shape = reading.checked_shape(page.path, stated, image)
        for annotations in _by_item(page.annotations):
            try:
                _add(reading, image, shape, annotations, page.categories)
            except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
                raise IrisError(f"{page.path} is damaged: an annotation of {name} cannot be read.") from error


def _by_item(annotations: list[_Annotation]) -> list[list[_Annotation]]:
    """Group a page's annotations by eye. If another program has added some, they all stay in one group."""
    by_item = defaultdict(list)
    for annotation in annotations:
        by_item[annotation.irisstudio.item].append(annotation)
    return [annotations] if len(by_item) < 2 or "" in by_item else list(by_item.values())


def _pages(path: Path, vocabulary: Vocabulary) -> Iterator[_Page]:
    """Each image of a file with its annotations. The file's own classes are declared on the way."""
    if (dataset := _load(path)) is None:
        return
    categories = {str(each.id): each for each in dataset.categories}
    for category in dataset.categories:
        if category.irisstudio:
            vocabulary.declare(replace(category.irisstudio, name=category.name))
    by_image: dict[str, list[_Annotation]] = {str(image.id): [] for image in dataset.images}
    if len(by_image) < len(dataset.images):
        raise IrisError(f"{path} gives two images the same id.")
    for annotation in dataset.annotations:
        if str(annotation.image_id) not in by_image or str(annotation.category_id) not in categories:
            ids = f"the image {annotation.image_id} and the category {annotation.category_id}"
            raise IrisError(f"{path} has an annotation of {ids}, but does not list them both.")
        by_image[str(annotation.image_id)].append(annotation)
    for image in dataset.images:
        yield _Page(path, image, by_image[str(image.id)], categories)


def _add(
    reading: Reading, image: ImageRef, shape: Shape, annotations: list[_Annotation], categories: Mapping[str, _Category]
) -> None:
    """Add the annotations of one item to the reading: exactly, if they are still as we wrote them."""
    marks: list[Mark] = []
    ours = next((each.irisstudio for each in annotations if each.irisstudio.exact), _Ours())
    attributes: JsonObject = {}
    for annotation in annotations:
        category = categories[str(annotation.category_id)]
        is_predicted = annotation.score is not None and annotation.score < 1
        marks += [replace(mark, is_predicted=is_predicted) for mark in _marks(annotation, category, shape)]
        role = reading.vocabulary.role_of(category.name)
        if isinstance(annotation.attributes, dict) and (role == "iris" or annotation.irisstudio is ours):
            attributes |= {name: value for name, value in annotation.attributes.items() if name not in CVATS_OWN}
    record = ours.record(attributes)
    if ours.item:
        _, number = split_item(ours.item)
        item = reading.item_of(image, number)
        if item.page == image.page:
            image = item

    exact = segmentations.decode(ours.exact) if ours.exact else None
    if exact and _is_as_written(exact, marks, shape):
        ids = {each.category: reading.vocabulary.category(each.category, "region").id for each in exact.regions}
        ids |= {each.category: reading.vocabulary.category(each.category, "point").id for each in exact.landmarks}
        reading.add(image, _renamed(exact, ids), record)
    else:
        add_marks(reading, image, marks, shape, record)


def _is_as_written(exact: Segmentation, marks: Sequence[Mark], shape: Shape) -> bool:
    """Our curves stand only as long as no one has changed the masks and the points that were made from them."""
    masks = [(mark.label, mark.pixels) for mark in marks if mark.kind != "points"]
    points = [(mark.label, _rounded(mark.points[0])) for mark in marks if mark.kind == "points"]
    landmarks = [(each.category, _rounded((each.x, each.y))) for each in exact.landmarks]
    return masks == list(_areas(exact, shape).items()) and points == landmarks


def _rounded(point: Any) -> list[float]:
    """The point, without the error that adding and taking away `CORNER` leaves."""
    return list(np.round(point, 6).tolist())


def _marks(annotation: _Annotation, category: _Category, shape: Shape) -> Iterator[Mark]:
    """An annotation's keypoints, and then its mask, its polygons or its box, whichever it has first."""
    names = category.keypoints or []
    keypoints = np.reshape(annotation.keypoints or [], (-1, 3))
    for index, (x, y, visibility) in enumerate(keypoints.tolist()):
        if visibility:
            label = names[index] if index < len(names) else category.name
            yield Mark(label, "points", _as_points([x, y]) - CORNER)
    if names == [category.name]:
        return

    if isinstance(annotation.segmentation, _Runs):
        if annotation.segmentation.size != shape:
            raise ValueError("the mask has another size than its image")
        yield Mark.of_pixels(category.name, run_lengths.area_of(annotation.segmentation.counts, shape))
    elif annotation.segmentation and any(annotation.segmentation):
        is_flat = isinstance(annotation.segmentation[0], float)
        listed = [annotation.segmentation] if is_flat else annotation.segmentation
        polygons = [_as_points(each) - CORNER for each in listed]
        filled = areas.union(areas.polygon_area(corners, shape) for corners in polygons if len(corners) > 2)
        mark = Mark.of_pixels(category.name, filled)
        yield replace(mark, points=polygons[0]) if len(polygons) == 1 else mark
    elif annotation.bbox and not len(keypoints):
        corner, size = _as_points(annotation.bbox)
        if size.min() > 0:
            yield Mark.of_box(category.name, corner - CORNER, corner + size - CORNER)


def _as_points(numbers: Any) -> Any:
    """The numbers as (n, 2) points. Raises `ValueError` if one is absurdly large."""
    points = np.array(numbers, float).reshape(-1, 2)
    if not np.all(np.abs(points) < LARGEST_COORDINATE):
        raise ValueError("a point is out of reach")
    return points


FORMAT = Format(
    "COCO JSON", (ENDING,), read, recognises, encode, files, stored_in="either", holds_regions=True, holds_points=True
)
