"""Writing the report of an evaluation."""

import logging
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import cv2

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.support.words import counted
from irisstudio.figures.report import ReportPart, render_report
from irisstudio.figures.table import Table
from irisstudio.formats.outputs import check_free, write_bytes
from irisstudio.formats.png import encode_png
from irisstudio.workflows.evaluation import plots, tables
from irisstudio.workflows.evaluation.paper import LISTED_PAIRS, ScoredSystems, as_list
from irisstudio.workflows.evaluation.scored import ScoredSystem, joint_provenance

PICTURED_PAIRS = 4
PICTURE_WIDTH = 320

log = logging.getLogger(__name__)


def write_report(
    path: str | Path,
    results: ScoredSystems,
    *,
    images: bool = False,
    paths: bool = False,
    measures: Sequence[str] = (),
    overwrite: bool = False,
) -> None:
    """Write one HTML file with every table and plot of one evaluation, or of several side by side.

    Parameters
    ----------
    path
        The file.
    results
        What `evaluate` returned, or a list of such.
    images
        Show the eyes of the worst pairs. Otherwise the report holds no eye.
    paths
        Name images with their folders, and not by their file names alone.
    measures
        The quality measures in the plot of error against discard.
    overwrite
        Replace the file if it exists.

    Raises
    ------
    IrisError
        If the file exists and `overwrite` is not set.

    Examples
    --------
    >>> result = irisstudio.evaluate(Path("eyes/images").glob("00[12]-*/*-0[12].png"))
    >>> irisstudio.write_report("report.html", result)
    """
    scored = as_list(results)
    check_free([Path(path)], overwrite, scored[0].system.dataset.listing)
    shared_charts = list(plots.shared_charts(scored, measures).values())
    parts = [ReportPart("Overview", list(tables.shared_tables(scored).values()), shared_charts)]
    parts += [_own_part(result, images, paths) for result in scored]
    parts.append(ReportPart("Settings", [_settings_table(result) for result in scored]))
    sources = dict.fromkeys(_source(result, paths) for result in scored)
    plans = dict.fromkeys(result.trials.plan.describe() for result in scored)
    title = f"Evaluation of {' and '.join(sources)}"
    subtitle = f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}. {'. '.join(plans)}."
    write_bytes(Path(path), render_report(title, subtitle, parts, joint_provenance(scored)).encode(errors="replace"))


def _source(result: ScoredSystem, paths: bool) -> str:
    if not paths:
        return counted(len(result.images), "image")
    dataset = result.system.dataset
    return str(dataset.project.path if dataset.project else dataset.listing.root)


def _own_part(result: ScoredSystem, images: bool, paths: bool) -> ReportPart:
    return ReportPart(
        result.name,
        tables=list(tables.own_tables(result).values()),
        charts=list(plots.own_charts(result).values()),
        details=list(tables.image_tables(result, LISTED_PAIRS, paths=paths).values()),
        pictures=_pictures(result, paths) if images else {},
    )


def _settings_table(result: ScoredSystem) -> Table:
    """The provenance, for reading."""
    record = result.provenance
    rows = [(record["program"], f"{record['version']} (code {record['code']})")]
    if "scores" in record:
        rows.append(("Scores", f"read from {record['scores']}"))
    if record["layers"]:
        rows.append(("Segmentations", f"from the layer {', or else '.join(record['layers'])}"))
    for method in record["methods"]:
        settings = ", ".join(f"{key}={value}" for key, value in method["settings"].items())
        rows.append((f"Method {method['name']}", settings or "no settings"))
    models = (f"{kind}: {model['name']} ({model['hash']})" for kind, model in record["models"].items())
    rows.append(("Models", "; ".join(models)))
    return Table(result.name, (), rows, text_columns=2)


def _pictures(result: ScoredSystem, paths: bool) -> dict[str, list[bytes]]:
    images = {image.name: image for image in result.images}
    shown = tables.shown_names(result, paths)
    pictures = {}
    for kind, worst in (("Genuine", result.worst_genuine), ("Impostor", result.worst_impostor)):
        for a, b, score in worst(PICTURED_PAIRS):
            caption = f"{kind}, {result.scale.name} {tables.score_text(score)}: {shown[a]} and {shown[b]}"
            try:
                pictures[caption] = [_small_png(result.system.dataset.read(images[name])) for name in (a, b)]
            except IrisError as error:  # scores from a file may name images that cannot be read
                log.info("A pair is not pictured in the report: %s", error)
    return pictures


def _small_png(pixels: Array) -> bytes:
    height, width = pixels.shape[:2]
    size = PICTURE_WIDTH, max(1, PICTURE_WIDTH * height // width)
    return encode_png(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
