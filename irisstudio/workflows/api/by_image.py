"""A result for each image, which shows itself briefly in a notebook."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any, TypeVar

from irisstudio.core.segmentation import Failure
from irisstudio.core.support.words import counted

Result = TypeVar("Result")
ROWS_SHOWN = 10


class ByImage(dict[str, Result | Failure]):
    """A dict from each image's name to its result, or to the `Failure` that says why it has none."""

    def __init__(
        self, results: Iterable[tuple[str, Result | Failure]], columns: Callable[[Result], Mapping[str, object]]
    ) -> None:
        """`columns` gives a result as a row of a table."""
        super().__init__(results)
        self._columns = columns

    def _row(self, name: str) -> dict[str, object]:
        result = self[name]
        if isinstance(result, Failure):
            return {"image": name, "failure": result.reason}
        return {"image": name, **self._columns(result)}

    def to_frame(self) -> Any:
        """A pandas `DataFrame` with a row for each image. That of a failed image has only its `failure`."""
        from irisstudio.figures.table import data_frame

        return data_frame([self._row(name) for name in self])

    def __repr__(self) -> str:
        failed = sum(isinstance(result, Failure) for result in self.values())
        return f"<Results of {counted(len(self), 'image')}, {failed:,} failed>"

    def _repr_html_(self) -> str:
        from irisstudio.figures.table import Table, table_html

        rows = [self._row(name) for name in islice(self, ROWS_SHOWN)]
        header = list(dict.fromkeys(key for row in rows for key in row))
        cells = [[_text(row.get(key)) for key in header] for row in rows]
        notes = ["to_frame() gives every row."] if len(self) > ROWS_SHOWN else []
        return table_html(Table(repr(self).strip("<>"), header, cells, notes))


def _text(value: object) -> str:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
