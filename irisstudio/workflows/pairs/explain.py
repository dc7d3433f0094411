"""One pair in depth: its evidence, and its figure."""

from collections.abc import Sequence
from pathlib import Path

from irisstudio.core.diagnosis.study import Study
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Matcher, compare
from irisstudio.core.segment import Segmenter
from irisstudio.figures.pair import PANELS, PairFigure, check_panels
from irisstudio.figures.style import figure_format, save_figure
from irisstudio.formats.outputs import check_free
from irisstudio.workflows.configure import MatcherChoice, make_segmenter
from irisstudio.workflows.pairs.diagnose import diagnose
from irisstudio.workflows.privacy import file_name
from irisstudio.workflows.provenance import provenance
from irisstudio.workflows.single import Picture, prepare_pair


def study_pair(matcher: Matcher, a: Eye, b: Eye) -> Study:
    return Study((a, b), compare(matcher, a, b, explain=True))


def write_match_figure(
    a: Picture | Eye,
    b: Picture | Eye,
    path: str | Path,
    matcher: MatcherChoice = None,
    *,
    names: tuple[str, str] | None = None,
    panels: Sequence[str] = tuple(PANELS),
    columns: int = 2,
    segmenter: Segmenter | None = None,
    overwrite: bool = False,
) -> None:
    """Write the Match view of two images as a `.pdf`, `.svg` or `.png` file, one or two `columns` of a page wide.

    `panels` are any of `verdict`, `eyes`, `strips`, `measures`, `plots` and `causes`. The eyes are captioned with
    `names`, or else with their files' names and no folder. `segmenter` is the one that found eyes given as `Eye`,
    for the file's provenance.
    Raises `IrisError` if an image shows no iris, or if the file exists and `overwrite` is not set.
    """
    chosen = check_panels(panels)
    figure_format(Path(path))
    files = [Path(each) if isinstance(each, str | Path) else None for each in (a, b)]
    check_free([Path(path)], overwrite, inputs=files)
    first_name, second_name = names or (file_name(str(each or "")) for each in files)
    method, first, second = prepare_pair(a, b, matcher)
    diagnosis = diagnose(first, second, method) if "causes" in chosen else None
    figure = PairFigure(study_pair(method, first, second), (first_name, second_name), diagnosis)
    if not (isinstance(a, Eye) and isinstance(b, Eye)):
        segmenter = make_segmenter()
    save_figure(figure.draw(chosen, columns), Path(path), provenance(method, segmenter, models=first.models))
