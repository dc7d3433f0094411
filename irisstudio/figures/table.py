"""A table of results, and its forms: plain text, HTML, CSV and LaTeX."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Self

from irisstudio.core.errors import IrisError
from irisstudio.formats.tables import format_table

NONE = "–"
DAGGER = "†"


class Number(str):
    """A cell that reads as rounded text, and keeps its exact values for CSV files and data frames."""

    values: tuple[float | None, ...]
    """One value, or an interval's two ends; None where there is none."""

    def __new__(cls, text: str, *values: float | None) -> Self:
        cell = super().__new__(cls, text)
        cell.values = values
        return cell

    @classmethod
    def whole(cls, value: int) -> Self:
        return cls(f"{value:,}", value)


@dataclass(frozen=True)
class Table:
    """Text, ready to show in the terminal, the window or the report."""

    title: str
    header: Sequence[str]
    """Empty for a list of names and values."""
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    text_columns: int = 1
    """The columns after these hold numbers."""
    footnote: str = ""
    """What `DAGGER` in a cell means. Unlike the notes, it is printed with the table in a paper."""

    @property
    def all_notes(self) -> list[str]:
        has_dagger = any(DAGGER in cell for row in self.rows for cell in row)
        return [*self.notes, f"{DAGGER} {self.footnote}"] if self.footnote and has_dagger else list(self.notes)

    def records(self) -> list[dict[str, object]]:
        """Each row with exact numbers, and a column for each end of an interval."""
        return [_record(self.header or ("Name", "Value"), row) for row in self.rows]


def _record(header: Sequence[str], row: Sequence[str]) -> dict[str, object]:
    record: dict[str, object] = {}
    for title, cell in zip(header, row, strict=True):
        if not isinstance(cell, Number):
            record[title] = cell
        elif len(cell.values) == 1:
            record[title] = cell.values[0]
        else:
            record[f"{title}, low"], record[f"{title}, high"] = cell.values
    return record


def data_frame(records: Sequence[Mapping[str, object]]) -> Any:
    """A pandas `DataFrame`. pandas is optional, so it is imported here."""
    try:
        import pandas
    except ImportError:
        raise IrisError("A data frame needs pandas: pip install pandas.") from None
    return pandas.DataFrame(records)


def table_text(table: Table) -> str:
    """The table as text for a terminal, with its columns lined up."""
    rows = [table.header, *table.rows] if table.header else table.rows
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        return cell.ljust(widths[column]) if column < table.text_columns else cell.rjust(widths[column])

    lines = []
    for row in rows:
        lines.append("  ".join(padded(column, cell) for column, cell in enumerate(row)))
    return "\n".join([*lines, *table.all_notes])


def table_html(table: Table) -> str:
    def line(row: Sequence[str], tag: str) -> str:
        sides = ["left" if column < table.text_columns else "right" for column in range(len(row))]
        cells = (
            f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>' for side, cell in zip(sides, row, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    head = f"<thead>{line(table.header, 'th')}</thead>" if table.header else ""
    body = "\n".join(line(row, "td") for row in table.rows)
    notes = "".join(f'<p class="note">{escape(note)}</p>\n' for note in table.all_notes)
    return f"<table>{head}<tbody>\n{body}\n</tbody></table>\n{notes}"


def table_csv(table: Table) -> str:
    records = table.records()
    return format_table(list(records[0]) if records else table.header, records)


# LaTeX

_PLAIN_RULES = r"\providecommand{\toprule}{\hline}\providecommand{\midrule}{\hline}\providecommand{\bottomrule}{\hline}"
_LATEX = {
    **{sign: "\\" + sign for sign in "#$%&{}"},
    **{sign: "{" + sign + "}" for sign in "[]*"},  # at the start of a row, they would be read as options of \\
    "_": r"\textunderscore{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    NONE: "--",
    DAGGER: r"$\dagger$",
    "′": "$'$",
    "−": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
}
_GREEK = re.compile(r"GREEK SMALL LETTER (?!OMICRON)(\w+)")


def latex_text(text: str) -> str:
    """Text that LaTeX prints as it is, on one line."""
    composed = unicodedata.normalize("NFC", " ".join(text.split()))
    unjoined = re.split(r"(?<=-)(?=-)", composed)  # or two hyphens would become a dash
    return "{}".join("".join(map(_latex_sign, part)) for part in unjoined)


def _latex_sign(sign: str) -> str:
    if greek := _GREEK.fullmatch(unicodedata.name(sign, "")):
        return "$\\" + greek[1].lower().replace("lamda", "lambda") + "$"
    return _LATEX.get(sign, sign if sign.isprintable() else "")


def _latex_row(cells: Sequence[str]) -> str:
    with_minus_signs = [cell.replace("-", "−") if isinstance(cell, Number) else cell for cell in cells]
    return " & ".join(map(latex_text, with_minus_signs)) + r" \\"


def table_latex(table: Table, comments: Sequence[str] = ()) -> str:
    """A `tabular` that needs no package, and uses the rules of `booktabs` if the document loads it."""
    width = len(table.header or table.rows[0])
    alignment = "".join("l" if column < table.text_columns else "r" for column in range(width))
    lines = [f"% {' '.join(text.split())}" for text in (table.title, *table.notes, *comments)]
    lines += [_PLAIN_RULES + "%", rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    if table.header:
        lines += [_latex_row(table.header), r"\midrule"]
    lines += [*map(_latex_row, table.rows), r"\bottomrule"]
    for footnote in table.all_notes[len(table.notes) :]:
        lines.append(rf"\multicolumn{{{width}}}{{l}}{{\footnotesize {latex_text(footnote)}}} \\")
    return "\n".join([*lines, r"\end{tabular}", ""])
