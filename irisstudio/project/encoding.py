"""Segmentations as the project stores them: geometry as JSON, rasters as PNG."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from irisstudio.core.geometry import CircleLid, Contour, Ellipse, ParabolaLid, SplineLid
from irisstudio.core.segmentation import CURVES, Raster, Segmentation
from irisstudio.formats.images import decode_png, encode_png

SHAPES = {"ellipse": Ellipse, "contour": Contour, "circle": CircleLid, "parabola": ParabolaLid, "spline": SplineLid}
_KINDS = {shape: kind for kind, shape in SHAPES.items()}
_RASTERS = ("occlusion", "base")


def encode(segmentation: Segmentation) -> tuple[str, bytes | None, bytes | None]:
    """The geometry, the occlusion and the base mask."""
    curves = {name: getattr(segmentation, name) for name in CURVES}
    rasters = {name: getattr(segmentation, name) for name in _RASTERS}
    geometry: dict[str, Any] = {
        name: {"kind": _KINDS[type(curve)], **asdict(curve)} for name, curve in curves.items() if curve
    }
    geometry |= {name: {"left": each.left, "top": each.top} for name, each in rasters.items() if each}
    occlusion, base = (encode_png(each.values) if each and each.values.size else None for each in rasters.values())
    return json.dumps(geometry, default=float), occlusion, base


def decode(text: str, occlusion: bytes | None, base: bytes | None, confidence: float | None) -> Segmentation:
    geometry = json.loads(text)
    parts: dict[str, Any] = {name: _curve(**geometry[name]) for name in CURVES if name in geometry}
    for name, png in zip(_RASTERS, (occlusion, base), strict=True):
        if name in geometry:
            values = decode_png(png) if png else np.zeros((0, 0), np.uint8)
            parts[name] = Raster(int(geometry[name]["left"]), int(geometry[name]["top"]), values)
    return Segmentation(**parts, confidence=confidence)


def _curve(kind: str, **fields: Any) -> Any:
    return SHAPES[kind](**{name: _field(name, value) for name, value in fields.items()})


def _field(name: str, value: Any) -> Any:
    """Raises `ValueError` or `TypeError` unless the value has the form that its name calls for."""
    if name not in ("radii", "points"):
        return float(value)
    if len(value) < 2:
        raise ValueError(name)
    return tuple(map(float, value)) if name == "radii" else tuple((float(x), float(y)) for x, y in value)
