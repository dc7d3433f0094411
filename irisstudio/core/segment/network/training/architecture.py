"""The two networks of the `network` segmenter."""

from typing import Any

from irisstudio.core.trainable import Operations


def _hourglass(ops: Operations, x: Any, widths: tuple[int, ...]) -> Any:
    """Halve the size once for each width, then climb back to the first."""
    skips = []
    for level, width in enumerate(widths):
        x = ops.conv(f"body{level}", ops.conv(f"down{level}", x, width, 4 if level < 2 else 2, 2), width)
        skips.append(x)
    x = ops.conv("bottom", x, widths[-1])
    for level in reversed(range(len(widths) - 1)):
        narrowed = ops.conv(f"narrow{level}", x, widths[level], 1)
        x = ops.conv(f"up{level}", ops.merge(narrowed, skips[level]), widths[level])
    return x


def locator(ops: Operations, x: Any) -> dict[str, Any]:
    """For each cell: a score, the offset to the iris's centre in radii, and the logarithm of its radius."""
    x = _hourglass(ops, ops.conv("stem", x, 8, 4, 2), (16, 32, 48, 64))
    return {"maps": ops.conv("head", x, 4, 1, relu=False)}


def outliner(ops: Operations, x: Any) -> dict[str, Any]:
    """Logits of the pupil, the whole iris disc and the open side of each eyelid; finer ones of lashes and glints."""
    stem = ops.conv("stem", x, 16, 4, 2)
    x = _hourglass(ops, stem, (24, 48, 64, 96))
    fine = ops.merge(ops.conv("context", x, 16, 1, relu=False), stem)
    return {
        "maps": ops.conv("head", x, 4, relu=False),
        "detail": ops.conv("detail_head", ops.conv("fine", fine, 16, 1), 8, relu=False),
    }
