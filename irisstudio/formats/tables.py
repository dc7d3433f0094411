"""The one reader and writer for lists and tables, as people and spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.formats.inputs import read_text

DELIMITERS = ",;\t"
HEADER_WITHIN = 50  # rows; titles and notes may come first
_FORMULA = r"(?='*[=+\-@\t\r])"  # a spreadsheet would run such a cell, unless an apostrophe leads


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        """The cell's text; empty if the table has no such column."""
        return self.cells.get(column, "")

    def error(self, problem: str) -> IrisError:
        return IrisError(f"{self.path}, line {self.line}: {problem}.")

    def number(self, column: str) -> float | None:
        """The cell's number, with a decimal point or comma; None if it is empty."""
        if not self[column]:
            return None
        try:
            value = float(self[column].replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{column} is '{self[column]}', which is not a number")
        return value


def _column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().casefold())


def read_table(path: Path, required: Sequence[str]) -> list[Row]:
    """The rows below the first line that names all the `required` columns."""
    text = read_text(path)
    try:
        headers = [
            (len(cells), delimiter, index, names)
            for delimiter in DELIMITERS
            for index, cells in enumerate(islice(_reader(text, delimiter), HEADER_WITHIN))
            if set(required) <= set(names := [_column_name(cell) for cell in cells])
        ]
        if not headers:
            raise IrisError(
                f"{path} needs a header row with the column{'s' * (len(required) > 1)} {', '.join(required)}."
            )
        _, delimiter, index, names = max(headers, key=lambda header: header[0])
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise IrisError(f"{path} has two columns named {twice[0]}.")
        rows = []
        for line, cells in enumerate(islice(_reader(text, delimiter), index + 1, None), index + 2):
            values = [re.sub(f"^'{_FORMULA}", "", cell.strip()) for cell in cells]
            row = Row(path, line, {name: value for name, value in zip(names, values, strict=False) if name})
            if any(values[len(names) :]):
                raise row.error(f"there are more cells than the header's {len(names)} columns")
            if any(values):
                rows.append(row)
    except csv.Error as error:
        raise IrisError(f"{path} is not a readable table: {error}.") from error
    return rows


def _reader(text: str, delimiter: str) -> Iterable[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def format_table(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """CSV in which text stays text when a spreadsheet opens it."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return buffer.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        return re.sub(f"^{_FORMULA}", "'", value)
    if isinstance(value, float):
        return f"{value:.7g}" if math.isfinite(value) else ""
    return value
