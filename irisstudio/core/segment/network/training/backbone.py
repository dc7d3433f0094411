"""The first layers of both networks: MobileNetV4-Conv-Small (Qin et al., ECCV 2024), which can start from ImageNet."""

from typing import Any

from irisstudio.core.networks.trainable import Operations


def _block(
    ops: Operations, name: str, x: Any, widths: tuple[int, int], before: int = 0, inside: int = 0, stride: int = 1
) -> Any:
    """Widen the channels and narrow them again. `before` and `inside` are depthwise kernels' sizes, or 0 for none."""
    wide, narrow = widths
    mixed = ops.depthwise(f"{name}_dw_start", x, before, relu=False) if before else x
    mixed = ops.conv(f"{name}_pw_exp", mixed, wide, 1)
    if inside:
        mixed = ops.depthwise(f"{name}_dw_mid", mixed, inside, stride)
    mixed = ops.project(f"{name}_pw_proj", mixed, narrow)
    return ops.add(x, mixed) if stride == 1 else mixed


def fine_levels(ops: Operations, x: Any) -> tuple[Any, Any, Any]:
    """Features at a quarter, an eighth and a sixteenth of the view's size."""
    x = ops.conv("stem", x, 32, 3, 2)
    x = ops.conv("blocks_0_0", x, 32, 3, 2)
    quarter = ops.conv("blocks_0_1", x, 32, 1)
    x = ops.conv("blocks_1_0", quarter, 96, 3, 2)
    eighth = ops.conv("blocks_1_1", x, 64, 1)
    x = _block(ops, "blocks_2_0", eighth, (192, 96), before=5, inside=5, stride=2)
    for number in range(1, 5):
        x = _block(ops, f"blocks_2_{number}", x, (192, 96), inside=3)
    return quarter, eighth, _block(ops, "blocks_2_5", x, (384, 96), before=3)


def coarse_level(ops: Operations, sixteenth: Any) -> Any:
    """Features at a thirty-second of the view's size, each of which sees the whole eye."""
    x = _block(ops, "blocks_3_0", sixteenth, (576, 128), before=3, inside=3, stride=2)
    x = _block(ops, "blocks_3_1", x, (512, 128), before=5, inside=5)
    return _block(ops, "blocks_3_2", x, (512, 128), inside=5)
