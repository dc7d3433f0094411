"""The two networks of the `network` segmenter."""

from typing import Any

from irisstudio.core.arrays import Array
from irisstudio.core.networks.trainable import Operations, Trainable
from irisstudio.core.segment.network.training.backbone import coarse_level, fine_levels
from irisstudio.core.segment.network.views import LOCATOR_SIZE, OUTLINER_SIZE, ROLLS


def _climb(ops: Operations, name: str, coarse: Any, fine: Any, width: int) -> Any:
    """Features at the size of `fine`, which also know what `coarse` saw at half that size."""
    from_coarse = ops.conv(f"{name}_coarse", coarse, width, 1, relu=False)
    from_fine = ops.conv(f"{name}_fine", fine, width, 1, relu=False)
    return ops.conv(name, ops.merge(from_coarse, from_fine), width)


def locator(ops: Operations, x: Any) -> dict[str, Any]:
    """For each cell: a score, the offset to the iris's centre in radii, and the logarithm of its radius.

    On cells four times as wide, it gives a logit for each of the `ROLLS`.
    """
    quarter, eighth, sixteenth = fine_levels(ops, x)
    top = ops.conv("top", sixteenth, 64)
    eighth = _climb(ops, "eighth", top, eighth, 32)
    quarter = _climb(ops, "quarter", eighth, quarter, 16)
    return {
        "maps": ops.conv("head", quarter, 4, 1, relu=False),
        "rolls": ops.conv("roll_head", ops.conv("roll", top, 32), len(ROLLS), 1, relu=False),
    }


def outliner(ops: Operations, x: Any) -> dict[str, Any]:
    """Logits of the pupil, the whole disc and its visible part; finer ones of lashes and glints; and verdicts."""
    quarter, eighth, sixteenth = fine_levels(ops, x)
    sixteenth = _climb(ops, "sixteenth", coarse_level(ops, sixteenth), sixteenth, 64)
    top = ops.conv("top", sixteenth, 64)
    eighth = _climb(ops, "eighth", top, eighth, 48)
    quarter = _climb(ops, "quarter", eighth, quarter, 24)

    # Lashes are finer than a cell, so their branch looks at the pixels again.
    context = ops.conv("context", ops.some(quarter), 16, 1, relu=False)
    half = ops.merge(context, ops.conv("hairs", ops.some(x), 16, 4, 2))
    return {
        "maps": ops.conv("head", quarter, 3, relu=False),
        "detail": ops.conv("detail_head", ops.conv("detail", half, 16, 1), 8, relu=False),
        "verdicts": ops.conv("verdict_head", ops.conv("verdict", top, 64, 2, 2), 3, 1, relu=False),
    }


def network_of(part: str, start: Array | None) -> Trainable:
    """The `locator` or the `outliner`: untrained, or with the weights of the ONNX bytes `start`."""
    if part == "locator":
        return Trainable(locator, (LOCATOR_SIZE, LOCATOR_SIZE), start)
    return Trainable(outliner, (OUTLINER_SIZE, OUTLINER_SIZE), start, channels=4)
