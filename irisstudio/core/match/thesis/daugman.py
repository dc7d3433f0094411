"""Daugman's iris code, with the thesis's ways of handling occlusion (Cremer 2012, 3.1.1 and 5.1)."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.match import gabor
from irisstudio.core.match.base import Templates
from irisstudio.core.match.decision.thresholds import Calibrated
from irisstudio.core.match.evidence import Evidence, Note, Points
from irisstudio.core.match.hamming import count_bits, weigh_bits
from irisstudio.core.match.overlap import usable
from irisstudio.core.match.rotation import best_shift, disagreement_map, lowest, rotation_curve, rotation_setting
from irisstudio.core.methods.base import setting
from irisstudio.core.quality.noise.classifier import noise_map

CODE_ROWS = gabor.grid_rows(8)
CODE_BITS = gabor.CODE_COLUMNS * len(CODE_ROWS) * gabor.BITS_PER_POINT
FEWEST_BITS = CODE_BITS // 10
TYPICAL_BITS = 11800  # eq. 3.3's 911, for this code: the mean shared by pairs of the training sets
SWITCH_QUALITY = 0.1
MASKS = ("segmentation", "proenca", "both")
VARIANTS = ("normalised", "mask", "no-mask", "weighted", "switched")


@dataclass(frozen=True)
class Daugman(Calibrated):
    name: ClassVar[str] = "daugman"
    variant: str = setting("normalised", "How occlusion is handled", choices=VARIANTS)
    mask: str = setting("segmentation", "Where the mask comes from; proenca is the noise model", choices=MASKS)
    rotation: float = rotation_setting()

    @property
    def model_kinds(self) -> tuple[str, ...]:
        for_mask = () if self.mask == "segmentation" else ("noise",)
        for_weights = ("quality",) if self.variant in ("weighted", "switched") else ()
        return *for_mask, *for_weights

    def _mask(self, eye: Eye) -> Array:
        if self.mask == "segmentation":
            return usable(eye.strip)
        clean = noise_map(eye.strip, self.models["noise"]) <= 0.5
        return usable(replace(eye.strip, mask=clean & eye.strip.mask if self.mask == "both" else clean))

    def encode(self, eye: Eye) -> Templates:
        arrays = {
            "code": gabor.iris_code(eye.strip.pixels, CODE_ROWS),
            "mask": gabor.on_grid(gabor.clear_around(self._mask(eye)), CODE_ROWS) * np.uint8(255),
        }
        if self.variant in ("weighted", "switched"):
            arrays["quality"] = gabor.quality_bytes(gabor.on_grid(eye.thesis_quality.values, CODE_ROWS))
        return Templates.single(**{name: array.ravel() for name, array in arrays.items()})

    def compare(self, probe: Templates, gallery: Templates) -> tuple[Array, Array]:
        distance, rotation = lowest(self._by_shift(probe, gallery))
        return np.maximum(distance, 0), rotation  # eq. 3.3 passes zero for near copies that share many bits

    def _by_shift(self, probe: Templates, gallery: Templates) -> Array:
        """(gallery, shifts): the variant's distance at each rotation, or infinity where too few bits are shared."""
        reach = gabor.shifts_within(self.rotation)
        code, codes, mask, masks = (
            each[name].view(np.uint64) for name in ("code", "mask") for each in (probe, gallery)
        )
        differing, shared = count_bits(code[0], mask[0], codes, masks, reach, 1)
        distance = _share(differing, shared)
        if self.variant == "normalised":
            distance = 0.5 - (0.5 - distance) * np.sqrt(shared / np.float32(TYPICAL_BITS), dtype=np.float32)
        elif self.variant == "no-mask":
            distance = _share(*count_bits(code[0], mask[0] | ~mask[0], codes, masks | ~masks, reach, 1))
        elif self.variant != "mask":
            arguments = probe["code"][0], probe["quality"][0], gallery["code"], gallery["quality"]
            differing, weight = weigh_bits(*arguments, reach, len(CODE_ROWS))
            is_poor = weight[:, reach, None] < SWITCH_QUALITY * 255 * CODE_BITS  # GlobQ1, before any rotation
            distance = np.where(is_poor & (self.variant == "switched"), distance, _share(differing, weight))
        return np.where(shared >= FEWEST_BITS, distance, np.float32(np.inf))

    def explain(self, a: Eye, b: Eye) -> list[Evidence]:
        first, second = self.encode(a), self.encode(b)
        by_shift = self._by_shift(first, second)[0]
        shift = best_shift(by_shift)
        code_a, mask_a = _code_and_mask(first, 0)
        code_b, mask_b = _code_and_mask(second, shift)
        notes = []
        is_masked = self.variant in ("normalised", "mask")
        if self.variant == "switched":
            quality = np.minimum(first["quality"], second["quality"]).mean() / 255
            is_masked = bool(quality < SWITCH_QUALITY)
            branch = "Masked: GlobQ1 is {:.3f}, under {}." if is_masked else "Weighted: GlobQ1 is {:.3f}, not under {}."
            notes.append(Note("Branch taken", branch.format(quality, SWITCH_QUALITY)))
        used = (mask_a & mask_b > 0) | (not is_masked)
        columns, rows = np.nonzero(used)
        return [
            *notes,
            Points("Application points", CODE_ROWS[rows], columns * gabor.COLUMN_STEP),
            disagreement_map(np.where(used, gabor.disagreement(code_a, code_b), np.nan), CODE_ROWS),
            rotation_curve(by_shift),
        ]


def _code_and_mask(templates: Templates, shift: int) -> tuple[Array, Array]:
    """One eye's code and mask, each as (columns, rows), turned back by so many columns."""
    code = templates["code"].reshape(gabor.CODE_COLUMNS, -1)
    mask = templates["mask"].reshape(gabor.CODE_COLUMNS, -1)
    return np.roll(code, -shift, 0), np.roll(mask, -shift, 0)


def _share(differing: Array, shared: Array) -> Array:
    """The share of the shared bits that differ; 0.5, as by chance, where none are shared."""
    return np.divide(differing, shared, out=np.full(shared.shape, 0.5, np.float32), where=shared > 0, dtype=np.float32)
