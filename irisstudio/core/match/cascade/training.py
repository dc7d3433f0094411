"""Learning the cascade's filters from images of known eyes. Needs the `train` extra.

A patch of one image's code must find the same patch of another image of that eye among the patches of other eyes.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from irisstudio.core.arrays import Array, blur
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import Boundary
from irisstudio.core.match.cascade.code import CODE_ROWS, FILTERS, INPUT_SHAPE, MARGIN, STEP, SURE, network_input
from irisstudio.core.normalize import COLUMNS, Strip, unwrap
from irisstudio.core.synthetic.parts import draw_hairs, noise
from irisstudio.core.trainable import Operations, Tensors, Trainable, fit

Pair = tuple[Eye, Eye, int]
"""Two images of one eye, and the strip columns by which the second is turned."""

EYES_IN_BATCH = 6
PATCH = 16  # code columns; a patch is half of the rows
SLIDES = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1), (0, -2), (0, 2))
SHARPNESS = 0.9  # turns a patch's score into a logit


def encoder(ops: Operations, x: Any) -> dict[str, Any]:
    stem = ops.conv("stem", x, 16, 4, 2)
    context = ops.conv("body2", ops.conv("body", ops.conv("down", stem, 32, 4, 2), 32), 32)
    merged = ops.merge(ops.conv("narrow", context, 16, 1, relu=False), stem)
    return {"code": ops.conv("out", ops.conv("up", merged, 16), FILTERS, relu=False)}


def _spoiled(eye: Eye, rng: np.random.Generator) -> Strip:
    """The strip with what real captures add: unmasked lashes, defocus, noise, and boundaries a little off."""
    found, grey = eye.segmentation, eye.grey.copy()
    pupil, limbus = found.boundaries()
    left, top, width, height = found.box(grey.shape)
    crop, scale = grey[top : top + height, left : left + width].astype(np.float32), limbus.radius / 100
    if found.upper and rng.random() < 0.4:
        hairs, x = np.zeros(crop.shape, np.uint8), rng.uniform(0, width, rng.integers(2, 25))
        roots = np.stack([x, found.upper.height(x + left, "upper") - top], 1)
        heading = (x / width - 0.5) * rng.uniform(0, 1.6) + rng.normal(-np.pi / 2, 0.3) + rng.normal(0, 0.15, len(x))
        draw_hairs(hairs, roots, heading, rng.uniform(0.3, 1.6, len(x)) * limbus.radius, int(rng.integers(1, 4)), rng)
        crop *= 1 - blur(hairs.astype(np.float32), scale * rng.uniform(0.6, 2.5)) * rng.uniform(0.2, 0.7) / 255
    if rng.random() < 0.4:
        crop = blur(crop, scale * rng.uniform(0.5, 2.4))
    if rng.random() < 0.5:
        crop += noise((height, width), scale * rng.uniform(1, 2.2), rng) * rng.exponential(1.3)
    grey[top : top + height, left : left + width] = crop.clip(0, 255)

    def jittered(boundary: Boundary, spread: float) -> Boundary:
        dx, dy, dr = rng.normal(0, spread * scale, 3)
        return boundary.moved(dx, dy).resized(boundary.radius + dr)

    moved = replace(found, pupil=jittered(pupil, 0.3), limbus=jittered(limbus, 0.7))
    return unwrap(grey, found if moved.problem() else moved)


def _samples(pair: Pair, rng: np.random.Generator) -> list[Mapping[str, Array]]:
    """Both strips, lined up, then turned and mirrored alike."""
    direction, start = int(rng.choice([-1, 1])), int(rng.integers(COLUMNS))
    samples: list[Mapping[str, Array]] = []
    for eye, turn in ((pair[0], 0), (pair[1], pair[2])):
        strip = _spoiled(eye, rng)
        pixels, mask = (np.roll(each, start - turn, 1)[:, ::direction] for each in (strip.pixels, strip.mask))
        samples.append({"image": network_input(pixels, mask), "mask": mask[None, : STEP * CODE_ROWS : STEP, ::STEP]})
    return samples


def _patches(code: torch.Tensor) -> torch.Tensor:
    """(2, eyes x patches, values): the inner and the outer ring."""
    split = code.reshape(len(code), FILTERS, 2, CODE_ROWS // 2, -1, PATCH)
    return split.permute(2, 0, 4, 1, 3, 5).flatten(3).flatten(1, 2)


def _patch_sums(values: torch.Tensor) -> torch.Tensor:
    return values.reshape(len(values), FILTERS, 2, CODE_ROWS // 2, -1, PATCH).sum((1, 3, 5)).transpose(0, 1).flatten(1)


def _loss(output: Tensors, batch: Tensors) -> torch.Tensor:
    response = output["code"].float()[:, :, :CODE_ROWS, MARGIN // STEP : -MARGIN // STEP].contiguous()
    soft = torch.tanh(response) * batch["mask"]
    code = soft + 0.5 * ((soft.abs() > SURE) * soft.sign() - soft).detach()  # halfway to the stored three levels
    a, b = code[0::2], code[1::2]
    wide = functional.pad(torch.cat([b[..., -2:], b, b[..., :2]], -1), (0, 0, 1, 1))
    slid = (wide[:, :, 1 + down : 1 + down + CODE_ROWS, 2 + along : 2 + along + a.shape[-1]] for down, along in SLIDES)
    same = torch.stack([_patch_sums(a * each) for each in slid], -1) / (_patch_sums((a * b) ** 2) + 8).sqrt()[..., None]
    ours, theirs = _patches(a), torch.cat([_patches(b), _patches(b.roll(PATCH // 2, -1))], 1).transpose(1, 2)
    other = ours @ theirs / (ours**2 @ theirs**2 + 8).sqrt()
    eye = torch.arange(ours.shape[1]) // (ours.shape[1] // len(a))
    other = other.masked_fill(eye[:, None] == eye.repeat(2), -99)
    return functional.softplus((SHARPNESS * other).logsumexp(-1) - (SHARPNESS * same).logsumexp(-1) + 1.5).mean()


def train_encoder(
    groups: Sequence[Sequence[Sequence[Pair]]],
    steps: int,
    *,
    start: Array | None = None,
    seed: int = 0,
    on_step: Callable[[float], None] = lambda loss: None,
) -> Array:
    """ONNX bytes from groups (sensors) of eyes of pairs. A batch keeps to one group, so the sensor is no clue."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)

    def draw() -> list[Mapping[str, Array]]:
        eyes = groups[int(rng.integers(len(groups)))]
        chosen = (eyes[k] for k in rng.permutation(len(eyes))[:EYES_IN_BATCH])
        return [sample for pairs in chosen for sample in _samples(pairs[int(rng.integers(len(pairs)))], rng)]

    return fit(Trainable(encoder, INPUT_SHAPE, start), draw, _loss, steps, 6e-3 if start is None else 5e-4, on_step)
