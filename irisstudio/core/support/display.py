"""How values show themselves at a prompt and in a notebook."""

import dataclasses
import pkgutil
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, cast

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LONGEST_FIELD = 140  # characters


def brief(instance: Any) -> str:
    """A dataclass's repr less its defaults, with arrays and long fields summed up. Write `__repr__ = brief`."""
    shown = []
    for field in dataclasses.fields(instance):
        value = getattr(instance, field.name)
        is_default = type(value) is type(field.default) and value == field.default
        if field.repr and not field.name.startswith("_") and not is_default:
            shown.append(f"{field.name}={_summary(value)}")
    return f"{type(instance).__name__}({', '.join(shown)})"


def _summary(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"<{' x '.join(map(str, value.shape))} {value.dtype}>"
    if isinstance(value, float):
        return f"{value:.5g}"
    is_collection = isinstance(value, list | tuple | dict | set | frozenset)
    count = len(cast(Collection[object], value)) if is_collection else 0
    if count < LONGEST_FIELD:  # else even making its repr could take long
        text = repr(value)
        if len(text) <= LONGEST_FIELD:
            return text
    if is_collection:
        return f"<{type(value).__name__} of {count:,}>"
    return repr(f"{value[:LONGEST_FIELD]}…") if isinstance(value, str) else f"<{type(value).__name__}>"


class Drawable:
    """Gives a picture and a table. Drawing belongs to a higher layer, which is looked up only when a user asks."""

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw on matplotlib axes, or on new ones, and return the axes."""
        return cast("Axes", _notebook().plot(self, ax))

    def to_frame(self) -> Any:
        """Its numbers, as a pandas `DataFrame` of one row."""
        return _notebook().to_frame(self)

    def _repr_html_(self) -> str:
        return str(_notebook().html(self))


def _notebook() -> Any:
    return pkgutil.resolve_name("irisstudio.workflows.api.notebook")
