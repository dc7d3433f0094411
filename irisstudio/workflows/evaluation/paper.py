"""An evaluation's plots and tables as files for a paper."""

import json
from collections.abc import Sequence
from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.figures.chart import Chart
from irisstudio.figures.export import CHART_FORMATS, TABLE_FORMATS, write_chart, write_table_file
from irisstudio.figures.style import format_of
from irisstudio.figures.table import Table
from irisstudio.formats.outputs import check_free, write_bytes
from irisstudio.workflows.evaluation import plots, tables
from irisstudio.workflows.evaluation.scored import ScoredSystem, joint_provenance
from irisstudio.workflows.evaluation.systems import numbered_apart

ScoredSystems = ScoredSystem | Sequence[ScoredSystem]
PROVENANCE_FILE = "provenance.json"
LISTED_PAIRS = 25  # of the worst; so many fit on a page


def as_list(results: ScoredSystems) -> list[ScoredSystem]:
    found = list(results) if isinstance(results, list | tuple) else [results]
    scored = [each for each in found if isinstance(each, ScoredSystem)]
    if not scored or len(scored) < len(found):
        raise IrisError("The results must be what evaluate returned, or a list of such.")
    names = numbered_apart([each.name for each in scored])
    return [each.named(name) for each, name in zip(scored, names, strict=True)]


def write_figure(
    path: str | Path,
    results: ScoredSystems,
    kind: str = "det",
    *,
    columns: int = 1,
    measures: Sequence[str] = (),
    overwrite: bool = False,
) -> None:
    """Write a plot of one evaluation, or of several side by side.

    Parameters
    ----------
    path
        A `.pdf`, `.svg` or `.png` file; or `.csv`, for the plot's data.
    results
        What `evaluate` returned, or a list of such.
    kind
        Which plot, as for `Evaluation.plot`: `det`, `roc`, `cmc`, `histogram` and others.
    columns
        1 for a figure that is 3.4 inches wide, or 2 for 7 inches.
    measures
        The quality measures in the plot `discard`.
    overwrite
        Replace the file if it exists.

    Raises
    ------
    IrisError
        If there is no such plot, or the file exists and `overwrite` is not set.

    Examples
    --------
    >>> result = irisstudio.evaluate(Path("eyes/images").glob("00[12]-*/*-0[12].png"))
    >>> irisstudio.write_figure("det.pdf", result)
    """
    scored = as_list(results)
    format_of(Path(path), CHART_FORMATS)
    check_free([Path(path)], overwrite, scored[0].system.dataset.listing)
    write_chart(plots.chart_named(scored, kind, measures), Path(path), columns, joint_provenance(scored))


def write_table(
    path: str | Path, results: ScoredSystems, kind: str = "systems", *, paths: bool = False, overwrite: bool = False
) -> None:
    """Write a table of one evaluation, or of several side by side.

    Parameters
    ----------
    path
        A `.tex` file; or `.csv`, with exact numbers.
    results
        What `evaluate` returned, or a list of such.
    kind
        Which table, as for `Evaluation.to_frame`: `systems`, `rates`, `worst-genuine` and others.
    paths
        Name images with their folders, and not by their file names alone.
    overwrite
        Replace the file if it exists.

    Raises
    ------
    IrisError
        If there is no such table, or the file exists and `overwrite` is not set.

    Examples
    --------
    >>> result = irisstudio.evaluate(Path("eyes/images").glob("00[12]-*/*-0[12].png"))
    >>> irisstudio.write_table("systems.tex", result)
    """
    scored = as_list(results)
    format_of(Path(path), TABLE_FORMATS)
    check_free([Path(path)], overwrite, scored[0].system.dataset.listing)
    write_table_file(tables.table_named(scored, kind, LISTED_PAIRS, paths=paths), Path(path), joint_provenance(scored))


def write_all(
    folder: Path,
    results: Sequence[ScoredSystem],
    *,
    ending: str = "pdf",
    columns: int = 1,
    measures: Sequence[str] = (),
    paths: bool = False,
    overwrite: bool = False,
) -> None:
    """Every plot with its data, every table as LaTeX and CSV, and the provenance.

    The second system's own plots and tables have `-2` after their names, and so on.
    """
    named_charts = plots.shared_charts(results, measures)
    named_tables = tables.shared_tables(results)
    for number, result in enumerate(results, 1):
        suffix = f"-{number}" if number > 1 else ""
        own_tables = tables.own_tables(result) | tables.image_tables(result, LISTED_PAIRS, paths=paths)
        named_charts |= {kind + suffix: chart for kind, chart in plots.own_charts(result).items()}
        named_tables |= {kind + suffix: table for kind, table in own_tables.items()}
    files: dict[Path, Chart | Table] = {}
    for name, chart in named_charts.items():
        files |= {folder / "figures" / f"{name}.{each}": chart for each in (ending, "csv")}
    for name, table in named_tables.items():
        files |= {folder / "tables" / f"{name}.{each}": table for each in TABLE_FORMATS}
    check_free([*files, folder / PROVENANCE_FILE], overwrite, results[0].system.dataset.listing)
    record = joint_provenance(results)
    for path, content in files.items():
        if isinstance(content, Chart):
            write_chart(content, path, columns, record)
        else:
            write_table_file(content, path, record)
    write_bytes(folder / PROVENANCE_FILE, json.dumps(record, indent=2).encode())
