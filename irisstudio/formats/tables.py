"""The one reader and writer for lists and tables, as people and spreadsheets save them."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from irisstudio.core.errors import IrisError
from irisstudio.formats.inputs import read_text
from irisstudio.formats.names import printable
from irisstudio.formats.workbooks import is_workbook, sheets_as_text

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
DELIMITERS = ",;\t"
NO_VALUE = frozenset({"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})
HEADER_WITHIN = 50  # rows; titles and notes may come first
HEADER_CHARACTERS = 100_000
_THOUSANDS = re.compile(r"-?[1-9][.,]\d{3}")
_DECIMAL_COMMA = re.compile(r"-?(?![1-9],\d{3}$)\d+,\d+")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")  # a spreadsheet would run such a cell, unless an apostrophe leads


@dataclass(frozen=True)
class Row:
    """One row of a table, whose errors name the file and the line."""

    path: Path
    line: int
    cells: Mapping[str, str]
    delimiter: str = ""
    titles: Mapping[str, str] = field(default_factory=dict)
    """Each column's name as the header spells it."""

    def __getitem__(self, column: str) -> str:
        """The cell's text; empty if the table has no such column."""
        return self.cells.get(column, "")

    def value(self, column: str) -> str:
        """The cell's text; empty also where R, MATLAB or a database wrote that there is none."""
        text = self.cells.get(column, "")
        return "" if text in NO_VALUE else text

    def error(self, problem: str) -> IrisError:
        return IrisError(f"{self.path}, line {self.line}: {problem}.")

    def name(self, column: str) -> str:
        """The cell's file name, which must be there."""
        if not self[column]:
            raise self.error(f"the {column} is missing")
        if re.search("[\0\r\n]", self[column]):
            raise self.error(f"the {column} is not a file name; look for an unclosed quote on or above this line")
        return self[column]

    def number(self, column: str) -> float | None:
        """The cell's number, with a decimal point or comma; None if it is empty or says NA."""
        text = self.value(column)
        if not text:
            return None
        if _THOUSANDS.fullmatch(text) and self._is_ambiguous(text):
            raise self.error(f"{column} is '{text}', which may be thousands or decimals; save it without separators")
        plain = unicodedata.normalize("NFKC", text).replace(",", ".").replace("−", "-")
        try:
            value = math.nan if "_" in plain else float(plain)  # Python alone reads 1_000
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{column} is '{self[column]}', which is not a number")
        return value

    def numbers(self, column: str) -> list[float]:
        """The cell's numbers, between spaces."""
        words = self.value(column).split()
        numbers = [Row(self.path, self.line, {column: word}).number(column) for word in words]
        if None in numbers:
            raise self.error(f"{column} lacks one of its numbers")
        return [number for number in numbers if number is not None]

    def _is_ambiguous(self, text: str) -> bool:
        """Whether the separator in a number such as 1.200 or 1,200 is not the row's decimal one."""
        has_decimal_commas = any(_DECIMAL_COMMA.fullmatch(cell) for cell in self.cells.values())
        if "." in text:
            return has_decimal_commas
        return self.delimiter == "," and not has_decimal_commas


def column_name(cell: str) -> str:
    """A header cell as `Row` knows it: `Pupil X` is `pupil_x`."""
    return re.sub(r"[\s_-]+", "_", cell.strip().casefold())


def has_columns(path: Path, columns: Sequence[str]) -> bool:
    return bool(_headers(_table_text(path, columns), columns))


def _table_text(path: Path, columns: Sequence[str]) -> str:
    """A table's text. In a workbook, that is the one sheet with these columns, or else the first."""
    if not is_workbook(path):
        return read_text(path)
    sheets = sheets_as_text(path)
    fitting = [title for title, text in sheets.items() if _headers(text, columns)]
    if len(fitting) > 1:
        raise IrisError(f"{path} has a table on the sheet '{fitting[0]}' and another on '{fitting[1]}'; keep one.")
    return sheets[fitting[0]] if fitting else next(iter(sheets.values()), "")


def encoding_hint(names: Iterable[str]) -> str:
    """A sentence to add, with its leading space, if a table's names were not found and may have been misread."""
    if all(name.isascii() for name in names):
        return ""
    return " If the names look garbled, the likely cause is the table's encoding; save it as UTF-8."


def iter_table(
    path: Path, required: Sequence[str], *, most_rows: int | None = None, header_optional: bool = False
) -> Iterator[Row]:
    """The rows below the first line that names all the `required` columns.

    With `header_optional`, a table of just those columns, in order, may go without; spaces may then part its cells.
    """
    text = _table_text(path, required)
    try:
        delimiter, index, names = _header(path, text, required, header_optional)
        if most_rows and text.count("\n") > most_rows and _filled_lines(text) > most_rows + index + 1:
            raise IrisError(f"{path} has more than the limit of {most_rows:,} rows.")
        as_written = _first_rows(text, delimiter)[index] if index >= 0 else names
        titles = dict(zip(names, as_written, strict=True))
        reader = _reader(text, delimiter)
        for cells in islice(reader, index + 1, None):
            values = [_unguarded(cell.strip()) for cell in cells]
            named = {name: value for name, value in zip(names, values, strict=False) if name}
            row = Row(path, reader.line_num, named, delimiter, titles)
            if any(values[len(names) :]):
                raise row.error(f"there are more cells than the table's {len(names)} columns")
            if any(values) and not values[0].startswith("```") and not _repeats_header(values, names):
                yield row
    except csv.Error as error:
        raise IrisError(f"{path} is not a readable table: {error}.") from error


def _filled_lines(text: str) -> int:
    return sum(1 for _ in re.finditer(r"[^\s,;].*", text))


def _first_rows(text: str, delimiter: str) -> list[list[str]]:
    return list(islice(_reader(text[:HEADER_CHARACTERS], delimiter), HEADER_WITHIN))


def _headers(text: str, required: Sequence[str]) -> list[tuple[str, int, list[str]]]:
    """Each way to read one of the first rows as a header with these columns: its delimiter, row and names."""
    headers = []
    for delimiter in DELIMITERS:
        for index, cells in enumerate(_first_rows(text, delimiter)):
            names = [column_name(cell) for cell in cells]
            if set(required) <= set(names):
                headers.append((delimiter, index, names))
    return headers


def _header(path: Path, text: str, required: Sequence[str], is_optional: bool) -> tuple[str, int, list[str]]:
    """The delimiter, the header's row and its column names."""
    headers = _headers(text, required)
    if not headers and is_optional:
        for delimiter in DELIMITERS + " ":
            widths = [_filled_cells(cells) for cells in _first_rows(text, delimiter) if any(cells)]
            if widths.count(len(required)) > len(widths) / 2:
                return delimiter, -1, list(required)
    if not headers:
        columns = "columns" if len(required) > 1 else "column"
        raise IrisError(f"{path} needs a header row with the {columns} {', '.join(required)}.")
    delimiter, index, names = max(headers, key=lambda header: _filled_cells(header[2]))
    for name, count in Counter(names).items():
        if name and count > 1:
            raise IrisError(f"{path} has two columns named {name}.")
    return delimiter, index, names


def _filled_cells(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _repeats_header(values: Sequence[str], names: Sequence[str]) -> bool:
    """Whether a row is the header again, as in tables joined end to end."""
    pairs = zip(values, names, strict=False)
    return all(len(value) >= len(name) and column_name(value) == name for value, name in pairs)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def _reader(text: str, delimiter: str) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def format_table(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """CSV in which text stays text when a spreadsheet opens it."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    for row in rows:
        writer.writerow([_cell(row.get(column)) for column in columns])
    return buffer.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, float | np.floating):
        return f"{value:.7g}" if math.isfinite(value) else ""
    if isinstance(value, str):
        text = printable(value)
        return f"'{text}" if _FORMULA.match(text) else text
    return value
