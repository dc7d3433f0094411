"""Maps of a strip as a figure: each one over the eye and over the strip, with its colour bar."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.models import Model
from irisstudio.core.normalize import to_image
from irisstudio.figures.iris import OPACITY, colour_key, draw_eye, frame_strip
from irisstudio.figures.style import new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Heatmap:
    title: str
    values: Array | None
    """64 x 512, from 0 to 1; None shows the picture alone."""
    colours: str = "viridis"
    points: tuple[Array, Array] | None = None
    """Rows and columns of application points."""
    model: str = ""
    """The name of the model that made it, where that matters."""

    @classmethod
    def of_quality(cls, values: Array, model: Model) -> Self:
        return cls("Local quality Q", values, model=f"Model: {model.name}")


def heatmap_figure(eye: Eye, title: str, maps: Sequence[Heatmap], opacity: float = OPACITY) -> "Figure":
    """A figure with a row for each map, which lies on the eye and on its strip."""
    with new_figure(9.5, 0.3 + 2.6 * len(maps)) as figure:
        figure.suptitle(title, x=0.01, ha="left")
        rows = figure.subplots(len(maps), 2, width_ratios=(1, 2.4), squeeze=False)
        for (on_eye, on_strip), each in zip(rows, maps, strict=True):
            colouring: dict[str, Any] = {"cmap": each.colours, "vmin": 0, "vmax": 1, "alpha": opacity}
            draw_eye(on_eye, eye, each.values, **colouring)
            on_strip.imshow(eye.strip.pixels, "gray", vmin=0, vmax=255, aspect=1.5)
            on_strip.set(title=each.model, anchor=(0.5, 0.8))
            if each.values is not None:
                on_strip.imshow(each.values, aspect=1.5, **colouring)
                key = on_strip.inset_axes((0.2, -0.42, 0.6, 0.1), in_layout=False)
                figure.colorbar(colour_key(each.colours), key, label=each.title, location="bottom")
            if each.points:
                _draw_points(on_eye, *to_image(eye.segmentation, *each.points))
                _draw_points(on_strip, *each.points[::-1])
            frame_strip(on_strip)
    return figure


def _draw_points(axes: "Axes", x: Array, y: Array) -> None:
    axes.plot(x, y, "o", markersize=2.2, color="white", markeredgecolor="black", markeredgewidth=0.4)
