"""One number per image for each aspect of quality: the thesis's two, and nine after ISO/IEC 29794-6."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from irisstudio.core.arrays import Array, in_frame, sample
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import Boundary, angles
from irisstudio.core.models import Models
from irisstudio.core.normalize import COLUMNS, ROWS, to_image
from irisstudio.core.quality import off_angle

HALF_SHARP = 400_000.0  # the mean squared response that scores 50


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    help: str
    unit: str = ""
    decimals: int = 0
    low: float = -math.inf
    high: float = math.inf

    def good_range(self, models: Models) -> tuple[float, float]:
        """The off-angle score's limit is the calibrated one."""
        return self.low, off_angle.threshold(models[off_angle.KIND]) if self.name == "off_angle" else self.high

    def is_good(self, value: float, models: Models) -> bool:
        """A value that could not be measured (NaN) is not held against the image."""
        low, high = self.good_range(models)
        return not (value < low or value > high)

    def text(self, value: float) -> str:
        return f"{value:.{self.decimals}f}{self.unit}" if math.isfinite(value) else "none"

    def range_text(self, models: Models) -> str:
        low, high = (f"{limit:.3g}" if math.isfinite(limit) else "" for limit in self.good_range(models))
        return f"{low}–{high}" if low and high else f"≥ {low}" if low else f"≤ {high}" if high else ""


MEASURES = {
    each.name: each
    for each in (
        Measure("quality", "Mean Q", "Mean local quality over the whole strip, 0 to 1", decimals=2),
        Measure("off_angle", "Off-angle score", "Main reflection to pupil centre, in pupil radii", decimals=2),
        Measure("usable_area", "Usable iris", "The part of the ring free of eyelids, lashes and glints", "%", low=70),
        Measure("iris_sclera_contrast", "Iris–sclera contrast", "Contrast across the limbus, 0 to 100", low=5),
        Measure("iris_pupil_contrast", "Iris–pupil contrast", "Contrast across the pupil's edge, 0 to 100", low=30),
        Measure("grey_scale_use", "Grey-scale use", "Entropy of the image's histogram", " bits", 1, low=6),
        Measure("iris_radius", "Iris radius", "The radius of the limbus", " px", low=80),
        Measure("dilation", "Dilation", "The pupil's radius over the iris's", "%", low=20, high=70),
        Measure("concentricity", "Concentricity", "100 when the pupil and the iris share a centre", low=90),
        Measure("margin", "Margin", "Room between the iris and the image's edges, 0 to 100", low=80),
        Measure("sharpness", "Sharpness", "Fine detail on the usable iris, 0 to 100"),
    )
}  # fmt: skip


def measure(eye: Eye) -> dict[str, float]:
    """Every one of `MEASURES`, and where the off-angle score's reflection is. NaN is what the image does not show."""
    pupil, limbus = eye.segmentation.boundaries()
    reflection = off_angle.off_angle(eye)
    sclera_contrast, pupil_contrast = _contrasts(eye)
    return {
        "quality": float(eye.quality.values.mean()),
        "off_angle": reflection.score if reflection else math.nan,
        "usable_area": _usable_area(eye),
        "iris_sclera_contrast": sclera_contrast,
        "iris_pupil_contrast": pupil_contrast,
        "grey_scale_use": _entropy(eye.grey),
        "iris_radius": limbus.radius,
        "dilation": 100 * pupil.radius / limbus.radius,
        "concentricity": 100 * max(0, 1 - math.hypot(pupil.x - limbus.x, pupil.y - limbus.y) / limbus.radius),
        "margin": _margin(eye),
        "sharpness": _sharpness(eye),
        "reflection_x": reflection.x if reflection else math.nan,
        "reflection_y": reflection.y if reflection else math.nan,
    }


def out_of_range(values: dict[str, float], models: Models) -> list[str]:
    return [name for name, each in MEASURES.items() if not each.is_good(values[name], models)]


def _usable_area(eye: Eye) -> float:
    """Each strip pixel counts for the area of the image that it covers."""
    x, y = to_image(eye.segmentation, np.arange(ROWS + 1)[:, None] - 0.5, np.arange(0, COLUMNS + 1, 4))
    area = np.abs(np.diff(x, axis=0)[:, 1:] * np.diff(y)[1:] - np.diff(y, axis=0)[:, 1:] * np.diff(x)[1:])
    return float(100 * area[eye.strip.mask[:, 2::4]].sum() / area.sum())


def _median(values: Array) -> float:
    return float(np.median(values)) if values.size else math.nan


def _level(eye: Eye, boundary: Boundary, inner: float, outer: float) -> float:
    """The median grey level between two multiples of a boundary, where the frame and the eyelids show it."""
    centre = np.array([boundary.x, boundary.y])
    reach = np.sqrt(np.linspace(inner**2, outer**2, 8))[:, None, None]
    x, y = np.moveaxis(centre + reach * (boundary.points(angles(96)) - centre), -1, 0)
    shown = in_frame(eye.grey, x, y) & eye.segmentation.between_lids(x, y)
    return _median(sample(eye.grey, x, y)[shown])


def _contrasts(eye: Eye) -> tuple[float, float]:
    pupil, limbus = eye.segmentation.boundaries()
    dark, sclera = _level(eye, pupil, 0, 0.8), _level(eye, limbus, 1.1, 1.2)
    radii = np.linspace(pupil.radius, limbus.radius, 2 * ROWS + 1)[1::2, None]
    middle = (pupil.radius + limbus.radius) / 2
    inner, outer = (
        _median(eye.strip.pixels[:, ::4][eye.strip.mask[:, ::4] & (radii >= start) & (radii <= end)])
        for start, end in ((1.1 * pupil.radius, middle), (middle, 0.9 * limbus.radius))
    )
    weber = abs(inner - dark) / (20 + dark)
    against_sclera = 0 if dark >= outer or dark >= sclera else 100 * abs(sclera - outer) / (sclera + outer - 2 * dark)
    return float(against_sclera), 100 * weber / (0.75 + weber)


def _entropy(grey: Array) -> float:
    counts = cv2.calcHist([grey], [0], None, [256], [0, 256]).astype(float)
    shares = counts[counts > 0] / counts.sum()
    return float(shares @ np.log2(1 / shares))


def _margin(eye: Eye) -> float:
    limbus = eye.segmentation.boundaries()[1]
    rim = limbus.points(angles(256))
    room = np.minimum(rim.min(0) + 0.5, np.array(eye.grey.shape[::-1]) - 0.5 - rim.max(0))
    return float(100 * np.clip((room / (np.array([0.6, 0.2]) * limbus.radius)).min(), 0, 1))


def _laplacian_of_gaussian(sigma: float = 1.4) -> Array:
    """9 x 9, with no response to a constant, and -40 at its centre as in the usual table of integers."""
    half_squares = np.add.outer(*2 * [np.arange(-4, 5) ** 2]) / (2 * sigma**2)
    kernel = 40 * (half_squares - 1) * np.exp(-half_squares)
    return np.asarray(kernel - kernel.mean(), np.float32)


def _sharpness(eye: Eye) -> float:
    """Measured on usable iris alone: glints and lashes would outweigh the texture."""
    left, top, width, height = box = eye.segmentation.box(eye.grey.shape)
    if not width or not height:
        return math.nan
    usable = eye.segmentation.mask_in(box, "usable").view(np.uint8)
    inside = cv2.erode(usable, np.ones((9, 9), np.uint8)) > 0
    if not inside.any():
        return math.nan
    response = cv2.filter2D(eye.grey[top : top + height, left : left + width], cv2.CV_32F, _laplacian_of_gaussian())
    power = float(np.square(response[inside]).mean())
    return 100 * power**2 / (power**2 + HALF_SHARP**2)
