"""Writing the report of an evaluation."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

import cv2

from irisstudio.core.errors import IrisError
from irisstudio.figures.report import Part, Table, render_report
from irisstudio.formats.images import encode_png
from irisstudio.formats.outputs import check_free, write_bytes
from irisstudio.workflows.evaluation.outcome import Evaluation
from irisstudio.workflows.evaluation.tables import (
    comparison_table,
    detail_tables,
    distance_text,
    own_charts,
    own_tables,
    shared_charts,
)
from irisstudio.workflows.runtime.cache import code_version

LISTED_PAIRS, PICTURED_PAIRS, PICTURE_WIDTH = 25, 4, 320


def write_report(
    path: str | Path, results: Evaluation | Sequence[Evaluation], *, images: bool = False, overwrite: bool = False
) -> None:
    """One HTML file. It holds no eye unless `images` asks for those of the worst pairs."""
    results = [results] if isinstance(results, Evaluation) else results
    first, is_alone = results[0], len(results) == 1
    check_free([Path(path)], overwrite, first.system.dataset.listing)
    parts = [] if is_alone else [Part("All systems", [comparison_table(results)], shared_charts(results))]
    for result in results:
        charts = [*(shared_charts(results) if is_alone else ()), *own_charts(result)]
        details = detail_tables(result, LISTED_PAIRS)
        parts.append(Part(result.name, own_tables(result), charts, details, _pictures(result) if images else {}))
    dataset = first.system.dataset
    source = dataset.project.path.name if dataset.project else dataset.listing.root.name
    run = {
        "Iris Studio": f"{version('irisstudio')} (code {code_version()})",
        "Images": f"{len(first.images):,} in {source}",
        "Labels": dataset.listing.labelling,
        "Pairs": first.trials.plan.describe(),
    }
    settings = {"This run": run} | {f"System: {result.name}": result.system.describe() for result in results}
    parts.append(Part("Settings", [Table(title, (), list(rows.items()), (), 2) for title, rows in settings.items()]))
    subtitle = (
        f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}. {run['Pairs']}. "
        "A lower distance is more alike, and a pair is accepted at or below the threshold."
    )
    write_bytes(Path(path), render_report(f"Evaluation of {source}", subtitle, parts).encode(errors="replace"))


def _pictures(result: Evaluation) -> dict[str, list[bytes]]:
    images, pictures = {image.name: image for image in result.images}, {}
    for kind, worst in (("Genuine", result.worst_genuine), ("Impostor", result.worst_impostor)):
        for a, b, distance in worst(PICTURED_PAIRS):
            with suppress(IrisError):  # scores from a file may name images that cannot be read
                pixels = [result.system.dataset.read(images[name]) for name in (a, b)]
                sizes = [(PICTURE_WIDTH, max(1, PICTURE_WIDTH * len(each) // each.shape[1])) for each in pixels]
                pictures[f"{kind}, distance {distance_text(distance)}: {a} and {b}"] = [
                    encode_png(cv2.resize(each, size, interpolation=cv2.INTER_AREA))
                    for each, size in zip(pixels, sizes, strict=True)
                ]
    return pictures
