"""Exporting a plot or a table for a paper."""

import re
from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from irisstudio.figures.chart import Chart
from irisstudio.figures.export import SIZES, write_chart, write_table_file
from irisstudio.figures.style import FORMATS, Provenance
from irisstudio.figures.table import Table
from irisstudio.gui.dialogs.destination import save_as
from irisstudio.gui.model.session import Session
from irisstudio.gui.widgets.basic import Dialog, choice, form, label

FIGURE_KINDS = {ending: ending.upper() for ending in FORMATS}
TABLE_KINDS = {"tex": "LaTeX", "csv": "CSV with exact numbers"}


def width_choice(columns: int = 1) -> QComboBox:
    """A list of the figure widths. An item's data is its number of columns."""
    box = choice()
    for count, words in ((1, "One column"), (2, "Two columns")):
        box.addItem(f"{words} ({SIZES[count][0]:g} inches)", count)
    box.setCurrentIndex(box.findData(columns))
    return box


def paths_switch() -> QCheckBox:
    switch = QCheckBox("Name images with their folders")
    switch.setToolTip("Folders are often named after the people whose eyes they hold.")
    return switch


def export_chart(parent: QWidget, session: Session, chart: Chart, provenance: Callable[[], Provenance]) -> None:
    """Ask for a width and a file, and write the chart there. `provenance` is called on a worker."""
    width = width_choice()
    text = label("Save it as PDF, SVG or PNG, or choose CSV for its data.")

    def save() -> None:
        columns = width.currentData()
        kinds = FIGURE_KINDS | {"csv": "The plot's data as CSV"}
        name = _file_name(chart.title)
        save_as(
            parent,
            session,
            "Export the plot",
            name,
            kinds,
            lambda path, _: write_chart(chart, path, columns, provenance()),
        )

    Dialog(parent, f"Export: {chart.title}", text, form({"Width": width}), action="Save…", run=save).open()


def export_table(parent: QWidget, session: Session, table: Table, provenance: Callable[[], Provenance]) -> None:
    name = _file_name(table.title)
    save_as(
        parent,
        session,
        "Export the table",
        name,
        TABLE_KINDS,
        lambda path, _: write_table_file(table, path, provenance()),
    )


def _file_name(title: str) -> str:
    words = re.findall(r"[^\W_]+", title.lower())
    return "-".join(words)
