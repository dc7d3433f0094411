"""Segmentations, exactly, as a project and our COCO files store them: geometry as JSON, rasters as PNG.

Decoding raises one of the project's `database.MALFORMED` for anything that encoding could not have written.
"""

import base64
import json
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from irisstudio.core.geometry import SIDES, CircleLid, Contour, Ellipse, ParabolaLid, SplineLid
from irisstudio.core.segmentation import CURVES, LARGEST_COORDINATE, Landmark, Raster, Region, Segmentation
from irisstudio.formats.png import decode_png, encode_png

BOUNDARIES = {"ellipse": Ellipse, "contour": Contour}
LIDS = {"circle": CircleLid, "parabola": ParabolaLid, "spline": SplineLid}
LARGEST_STORED = 1e15  # one damaged digit can make an exponent, and its square would overflow
_KINDS = {shape: kind for kind, shape in (BOUNDARIES | LIDS).items()}


class StoredSegmentation(NamedTuple):
    """Columns of the `versions` table."""

    geometry: str
    occlusion: bytes | None
    base: bytes | None
    confidence: float | None


def encode(segmentation: Segmentation) -> StoredSegmentation:
    """A segmentation as the columns that store it. `decode` gives it back exactly."""
    geometry: dict[str, Any] = {}
    for name in CURVES:
        if curve := getattr(segmentation, name):
            geometry[name] = {"kind": _KINDS[type(curve)], **asdict(curve)}
    for column, raster in (("occlusion", segmentation.occlusion), ("base", segmentation.base)):
        if raster:
            geometry[column] = _corner(raster)
    extras = {
        "roll": segmentation.roll,
        "clicks": segmentation.clicks,
        "by_hand": sorted(segmentation.by_hand),
        "regions": [_encode_region(region) for region in segmentation.regions],
        "landmarks": [asdict(landmark) for landmark in segmentation.landmarks],
    }
    geometry |= {name: value for name, value in extras.items() if value}
    confidence = None if segmentation.confidence is None else float(segmentation.confidence)
    text = json.dumps(geometry, default=float)
    return StoredSegmentation(text, _png(segmentation.occlusion), _png(segmentation.base), confidence)


def _corner(raster: Raster) -> dict[str, int]:
    return {"left": int(raster.left), "top": int(raster.top)}


def _png(raster: Raster | None) -> bytes | None:
    return encode_png(raster.values) if raster and raster.values.size else None


def _encode_region(region: Region) -> dict[str, object]:
    png = base64.b64encode(_png(region.pixels) or b"").decode()
    return {"category": region.category, "hides_iris": bool(region.hides_iris), **_corner(region.pixels), "png": png}


def decode(stored: StoredSegmentation) -> Segmentation:
    geometry = json.loads(stored.geometry)
    curves = {name: _curve(name, **geometry[name]) for name in CURVES if name in geometry}
    return Segmentation(
        **curves,
        occlusion=_raster(geometry["occlusion"], stored.occlusion) if "occlusion" in geometry else None,
        base=_raster(geometry["base"], stored.base) if "base" in geometry else None,
        confidence=None if stored.confidence is None else float(stored.confidence),
        roll=_number(geometry.get("roll", 0)),
        clicks=_points(geometry.get("clicks", ())),
        by_hand=frozenset(geometry.get("by_hand", ())),
        regions=tuple(map(_decode_region, geometry.get("regions", ()))),
        landmarks=tuple(map(_decode_landmark, geometry.get("landmarks", ()))),
    )


def _raster(corner: dict[str, Any], png: bytes | None) -> Raster:
    left, top = int(corner["left"]), int(corner["top"])
    if max(abs(left), abs(top)) > LARGEST_COORDINATE:
        raise ValueError("a raster lies out of reach")
    return Raster(left, top, decode_png(png) if png else np.zeros((0, 0), np.uint8))


def _decode_region(region: dict[str, Any]) -> Region:
    pixels = _raster(region, base64.b64decode(region["png"]))
    return Region(str(region["category"]), pixels, bool(region["hides_iris"]))


def _decode_landmark(landmark: dict[str, Any]) -> Landmark:
    return Landmark(str(landmark["category"]), _number(landmark["x"]), _number(landmark["y"]))


def _curve(name: str, /, kind: str, **fields: Any) -> Any:
    shape = LIDS[kind] if name in SIDES else BOUNDARIES[kind]
    return shape(**{field: _field(field, value) for field, value in fields.items()})


def _field(name: str, value: Any) -> Any:
    if name not in ("radii", "points"):
        return _number(value)
    if len(value) < 2:
        raise ValueError(f"a curve has too few {name}")
    return tuple(map(_number, value)) if name == "radii" else _points(value)


def _points(pairs: Any) -> tuple[tuple[float, float], ...]:
    return tuple((_number(x), _number(y)) for x, y in pairs)


def _number(value: Any) -> float:
    number = float(value)
    if abs(number) > LARGEST_STORED:
        raise ValueError("a number is larger than any that was written")
    return number
