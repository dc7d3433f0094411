"""Learning the cascade's filters from images of known eyes. Needs the `train` extra.

A patch of one image's code must find the same patch of another image of that eye among the patches of other eyes.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from irisstudio.core.arrays import Array
from irisstudio.core.match.cascade.code import (
    CODE_ROWS,
    FILTERS,
    INPUT_SHAPE,
    MARGIN,
    STEP,
    SURE,
    code_input,
    local_mean_matrices,
)
from irisstudio.core.match.cascade.examples import IrisCrop
from irisstudio.core.match.cascade.marks import without_marks
from irisstudio.core.match.cascade.spoiling import Camera
from irisstudio.core.networks.optimising import fit
from irisstudio.core.networks.trainable import Operations, Tensors, Trainable
from irisstudio.core.normalize import COLUMNS

TurnedCrop = tuple[IrisCrop, int]
"""An image of an eye, and the strip columns by which it is turned."""
Sensor = Sequence[Sequence[TurnedCrop]]
"""The eyes that one sensor took, each with two views or more."""

EYES_IN_BATCH = 6
PATCH = 16  # code columns; a patch is half of the rows
FURTHEST_TURN = 6  # code columns by which the views may still be out of line
SLIDES = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1), (0, -2), (0, 2))
SLOW_SPREAD, SLOW_SHARE = 3.5, 0.85  # how training takes out what changes slowly; matching takes out more
SHARPNESS = 0.9  # turns a patch's score into a logit
MARGIN_OF_SAFETY = 1.5  # in logits
SAME_PLACE = 1.5  # in logits: a stranger's patch from the same place counts more, since that is the one a patch meets
ONE_POOR_CAMERA, ONE_POOR_IMAGE = 0.4, 0.25  # the shares of the batches, and of the other batches' images


def encoder(ops: Operations, x: Any) -> dict[str, Any]:
    stem = ops.conv("stem", x, 16, 4, 2)
    context = ops.conv("body2", ops.conv("body", ops.conv("down", stem, 32, 4, 2), 32), 32)
    context = ops.add(context, ops.conv("body4", ops.conv("body3", context, 32), 32, relu=False))
    merged = ops.merge(ops.conv("narrow", context, 16, 1, relu=False), stem)
    return {"code": ops.conv("out", ops.conv("up", merged, 16), FILTERS, relu=False)}


def _batch(sensor: Sensor, rng: np.random.Generator) -> list[Mapping[str, Array]]:
    """Two views each of a few eyes, lined up, then all turned and mirrored alike."""
    direction, start = int(rng.choice([-1, 1])), int(rng.integers(COLUMNS))
    shared_camera = Camera.random(rng) if rng.random() < ONE_POOR_CAMERA else None
    counts = np.array([len(views) for views in sensor])
    samples: list[Mapping[str, Array]] = []
    for eye in rng.choice(len(sensor), min(EYES_IN_BATCH, len(sensor)), replace=False, p=counts / counts.sum()):
        for view in rng.choice(counts[eye], 2, replace=False):
            example, turn = sensor[eye][view]
            camera = shared_camera or (Camera.random(rng) if rng.random() < ONE_POOR_IMAGE else Camera())
            pixels, mask = (np.roll(each, start - turn, 1)[:, ::direction] for each in example.spoiled(camera, rng))
            pixels, clear = without_marks(np.ascontiguousarray(pixels), mask)
            samples.append({"image": code_input(pixels, mask), "mask": clear[None, : STEP * CODE_ROWS : STEP, ::STEP]})
    return samples


def _turned_to_fit(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """Each code of `b` at the small turn that best fits its mate in `a`."""
    turns = range(-FURTHEST_TURN, FURTHEST_TURN + 1)
    with torch.no_grad():
        by_columns = a.flatten(1, 2).transpose(1, 2) @ b.flatten(1, 2)
        best = torch.stack([by_columns.diagonal(turn, 1, 2).sum(1) for turn in turns]).argmax(0)
    return torch.stack([code.roll(-turns[k], -1) for code, k in zip(b, best.tolist(), strict=True)])


def _patches(code: torch.Tensor) -> torch.Tensor:
    """(2, eyes x patches, values): the inner and the outer ring."""
    split = code.reshape(len(code), FILTERS, 2, CODE_ROWS // 2, -1, PATCH)
    return split.permute(2, 0, 4, 1, 3, 5).flatten(3).flatten(1, 2)


def _patch_sums(values: torch.Tensor) -> torch.Tensor:
    return values.reshape(len(values), FILTERS, 2, CODE_ROWS // 2, -1, PATCH).sum((1, 3, 5)).transpose(0, 1).flatten(1)


def _codes(output: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Much as `code.signs` makes them, but only halfway to its three levels, so that gradients pass."""
    response = output.float()[:, :, :CODE_ROWS, MARGIN // STEP : -MARGIN // STEP].contiguous() * mask
    by_rows, by_columns = (torch.from_numpy(each) for each in local_mean_matrices(SLOW_SPREAD))
    soft = torch.tanh(response - SLOW_SHARE * by_rows @ response @ by_columns) * mask
    return soft + 0.5 * ((soft.abs() > SURE) * soft.sign() - soft).detach()


def _loss(output: Tensors, batch: Tensors) -> torch.Tensor:
    code = _codes(output["code"], batch["mask"])
    a = code[0::2]
    b = _turned_to_fit(a, code[1::2])

    wide = functional.pad(torch.cat([b[..., -2:], b, b[..., :2]], -1), (0, 0, 1, 1))
    slid = (wide[:, :, 1 + down : 1 + down + CODE_ROWS, 2 + along : 2 + along + a.shape[-1]] for down, along in SLIDES)
    compared = _patch_sums((a * b) ** 2) + 8
    with_mate = torch.stack([_patch_sums(a * each) for each in slid], -1) / compared.sqrt()[..., None]

    ours = _patches(a)
    theirs = torch.cat([_patches(b), _patches(b.roll(PATCH // 2, -1))], 1).transpose(1, 2)
    with_others = ours @ theirs / (ours**2 @ theirs**2 + 8).sqrt()
    patches, in_a_ring = torch.arange(ours.shape[1]), ours.shape[1] // len(a)
    eye, place = patches // in_a_ring, patches % in_a_ring
    with_strangers = SHARPNESS * with_others + SAME_PLACE * (place[:, None] == place.repeat(2))
    with_strangers = with_strangers.masked_fill(eye[:, None] == eye.repeat(2), -99)

    lead = (SHARPNESS * with_mate).logsumexp(-1) - with_strangers.logsumexp(-1)
    return functional.softplus(MARGIN_OF_SAFETY - lead).mean()


def train_encoder(
    sensors: Sequence[Sensor],
    steps: int,
    *,
    start: Array | None = None,
    seed: int = 0,
    on_step: Callable[[float], None] = lambda loss: None,
) -> Array:
    """The bytes of an ONNX file. A batch keeps to one sensor, so the sensor is no clue to the eye."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    weights = np.sqrt([sum(map(len, sensor)) for sensor in sensors])

    def draw() -> list[Mapping[str, Array]]:
        return _batch(sensors[rng.choice(len(sensors), p=weights / weights.sum())], rng)

    peak_rate = 6e-3 if start is None else 2e-3
    return fit(Trainable(encoder, INPUT_SHAPE, start), draw, _loss, steps, peak_rate, on_step, muon=True)
