"""One number per image for each aspect of quality: the thesis's two, and nine after ISO/IEC 29794-6."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from irisstudio.core.arrays import Array, in_frame, sample
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import Boundary, angles
from irisstudio.core.models import Models
from irisstudio.core.normalize import ROWS
from irisstudio.core.quality import off_angle
from irisstudio.core.segmentation import Segmentation

HALF_SHARP = 400_000.0  # the mean squared response that scores 50
SIDE_MARGIN, LID_MARGIN = 0.6, 0.2  # iris radii of room towards the corners, and towards the eyelids


@dataclass(frozen=True)
class Measure:
    """One aspect of quality: its name, its unit, and the range in which it is good."""

    name: str
    title: str
    help: str
    unit: str = ""
    decimals: int = 0
    low: float = -math.inf
    high: float = math.inf

    def good_range(self, models: Models) -> tuple[float, float]:
        """The lowest and highest good values. The off-angle score's limit is the calibrated one."""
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
    return measure_outline(eye.grey, eye.segmentation) | {
        "quality": float(eye.quality.values.mean()),
        "off_angle": reflection.score if reflection else math.nan,
        "iris_sclera_contrast": sclera_contrast,
        "iris_pupil_contrast": pupil_contrast,
        "dilation": 100 * pupil.radius / limbus.radius,
        "concentricity": 100 * max(0, 1 - math.hypot(pupil.x - limbus.x, pupil.y - limbus.y) / limbus.radius),
        "reflection_x": reflection.x if reflection else math.nan,
        "reflection_y": reflection.y if reflection else math.nan,
    }


def measure_outline(grey: Array, segmentation: Segmentation) -> dict[str, float]:
    """Like `measure`, from the limbus and the mask alone. The measures that need a pupil are NaN."""
    limbus = segmentation.limbus
    assert limbus
    return dict.fromkeys([*MEASURES, "reflection_x", "reflection_y"], math.nan) | {
        "usable_area": _usable_area(grey, segmentation, limbus),
        "grey_scale_use": _entropy(grey),
        "iris_radius": limbus.radius,
        "margin": _margin(grey, limbus, segmentation.roll),
        "sharpness": _sharpness(grey, segmentation),
    }


def out_of_range(values: dict[str, float], models: Models) -> list[str]:
    return [name for name, each in MEASURES.items() if not each.is_good(values[name], models)]


def _usable_area(grey: Array, segmentation: Segmentation, limbus: Boundary) -> float:
    """The usable iris as a percentage of the ring, or of the whole disc if there is no pupil."""
    whole = _area(limbus) - (_area(segmentation.pupil) if segmentation.pupil else 0)
    usable = np.count_nonzero(segmentation.mask_in(segmentation.box(grey.shape), "usable"))
    return min(100 * usable / max(whole, 1), 100.0)


def _area(boundary: Boundary) -> float:
    return cv2.contourArea(boundary.points(angles(256)).astype(np.float32))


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
    """The contrast of the iris with the sclera, and with the pupil, each from 0 to 100."""
    pupil, limbus = eye.segmentation.boundaries()
    dark = _level(eye, pupil, 0, 0.8)
    sclera = _level(eye, limbus, 1.1, 1.2)
    radii = np.linspace(pupil.radius, limbus.radius, 2 * ROWS + 1)[1::2, None]
    middle = (pupil.radius + limbus.radius) / 2

    def iris_level(start: float, end: float) -> float:
        in_band = eye.strip.mask[:, ::4] & (radii >= start) & (radii <= end)
        return _median(eye.strip.pixels[:, ::4][in_band])

    inner = iris_level(1.1 * pupil.radius, middle)
    outer = iris_level(middle, 0.9 * limbus.radius)
    # A pupil that is brighter than the iris, as with a cataract or a red eye, has no contrast. NaN stays NaN.
    weber = float(np.maximum(inner - dark, 0)) / (20 + dark)
    against_sclera = 0 if dark >= outer or dark >= sclera else 100 * abs(sclera - outer) / (sclera + outer - 2 * dark)
    return float(against_sclera), 100 * weber / (0.75 + weber)


def _entropy(grey: Array) -> float:
    counts = cv2.calcHist([grey], [0], None, [256], [0, 256]).astype(float)
    shares = counts[counts > 0] / counts.sum()
    return float(shares @ np.log2(1 / shares))


def _margin(grey: Array, limbus: Boundary, roll: float) -> float:
    """The room between the iris and the image's edges, as a percentage of what an eye at this roll needs."""
    rim = limbus.points(angles(256))
    size = np.array(grey.shape[::-1])
    room = np.minimum(rim.min(0) + 0.5, size - 0.5 - rim.max(0))  # across and down
    along = np.abs([math.cos(math.radians(roll)), math.sin(math.radians(roll))])
    needed = np.hypot(SIDE_MARGIN * along, LID_MARGIN * along[::-1]) * limbus.radius
    return float(100 * np.clip((room / needed).min(), 0, 1))


def _laplacian_of_gaussian(sigma: float = 1.4) -> Array:
    """9 x 9, with no response to a constant, and -40 at its centre as in the usual table of integers."""
    half_squares = np.add.outer(*2 * [np.arange(-4, 5) ** 2]) / (2 * sigma**2)
    kernel = 40 * (half_squares - 1) * np.exp(-half_squares)
    return np.asarray(kernel - kernel.mean(), np.float32)


def _sharpness(grey: Array, segmentation: Segmentation) -> float:
    """Measured on usable iris alone: glints and lashes would outweigh the texture."""
    left, top, width, height = box = segmentation.box(grey.shape)
    if not width or not height:
        return math.nan
    usable = segmentation.mask_in(box, "usable").view(np.uint8)
    inside = cv2.erode(usable, np.ones((9, 9), np.uint8)) > 0
    if not inside.any():
        return math.nan
    response = cv2.filter2D(grey[top : top + height, left : left + width], cv2.CV_32F, _laplacian_of_gaussian())
    power = float(np.square(response[inside]).mean())
    return 100 * power**2 / (power**2 + HALF_SHARP**2)
