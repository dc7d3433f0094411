"""The two networks of the `network` segmenter."""

from typing import Any

from irisstudio.core.methods.trainable import Operations
from irisstudio.core.segment.network.views import ROLLS

FIRST_COARSE_LEVEL = 2


def _residual(ops: Operations, name: str, x: Any, width: int) -> Any:
    inner = ops.conv(f"{name}_in", x, width)
    return ops.add(x, ops.conv(f"{name}_out", inner, width, relu=False))


def _hourglass(ops: Operations, x: Any, widths: tuple[int, ...]) -> list[Any]:
    """Halve the size once for each width, then climb back. Returns the climb's maps, the finest first."""
    levels = []
    for level, width in enumerate(widths):
        x = ops.conv(f"down{level}", x, width, 4 if level < FIRST_COARSE_LEVEL else 2, 2)
        x = ops.conv(f"body{level}", x, width)
        if level >= FIRST_COARSE_LEVEL:  # depth costs least where the maps are small
            x = _residual(ops, f"deep{level}", x, width)
        levels.append(x)
    levels[-1] = _residual(ops, "deepest", ops.conv("bottom", x, widths[-1]), widths[-1])
    for level in reversed(range(len(widths) - 1)):
        merged = ops.merge(ops.conv(f"narrow{level}", levels[level + 1], widths[level], 1), levels[level])
        x = ops.conv(f"up{level}", merged, widths[level])
        levels[level] = _residual(ops, f"rise{level}", x, widths[level]) if level >= FIRST_COARSE_LEVEL else x
    return levels


def locator(ops: Operations, x: Any) -> dict[str, Any]:
    """For each cell: a score, the offset to the iris's centre in radii, and the logarithm of its radius.

    On cells four times as wide, it gives a logit for each of the `ROLLS`.
    """
    levels = _hourglass(ops, ops.conv("stem", x, 8, 4, 2), (16, 32, 48, 64))
    return {
        "maps": ops.conv("head", levels[0], 4, 1, relu=False),
        "rolls": ops.conv("roll_head", ops.conv("roll", levels[2], 48), len(ROLLS), 1, relu=False),
    }


def outliner(ops: Operations, x: Any) -> dict[str, Any]:
    """Logits of the pupil, the whole disc and its visible part; finer ones of lashes and glints; and verdicts."""
    stem = ops.conv("stem", x, 16, 4, 2)
    levels = _hourglass(ops, stem, (24, 48, 64, 96))
    fine = ops.merge(ops.conv("context", ops.some(levels[0]), 16, 1, relu=False), ops.some(stem))
    return {
        "maps": ops.conv("head", levels[0], 3, relu=False),
        "detail": ops.conv("detail_head", ops.conv("fine", fine, 16, 1), 8, relu=False),
        "verdicts": ops.conv("verdict_head", ops.conv("verdict", levels[2], 64, 2, 2), 3, 1, relu=False),
    }
