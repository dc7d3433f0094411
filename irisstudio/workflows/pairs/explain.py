"""One pair in depth: its evidence, and its figure."""

from collections.abc import Sequence
from pathlib import Path

from irisstudio.core.diagnosis.study import AGREEMENT, Study
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Matcher, compare
from irisstudio.core.match.evidence import StripMap
from irisstudio.core.segment import Segmenter
from irisstudio.figures.pair import PairFigure, check_panels
from irisstudio.figures.style import format_of, save_figure
from irisstudio.formats.outputs import check_free
from irisstudio.workflows.configure import MatcherChoice, make_segmenter
from irisstudio.workflows.pairs.diagnose import diagnose
from irisstudio.workflows.privacy import file_name
from irisstudio.workflows.provenance import provenance
from irisstudio.workflows.single import ImageSource, prepare_pair


def study_pair(matcher: Matcher, a: Eye, b: Eye) -> Study:
    """A matcher with no map of agreement beyond chance borrows that of the default one."""
    comparison = compare(matcher, a, b, explain=True)
    has_its_own = any(isinstance(each, StripMap) and each.kind == AGREEMENT for each in comparison.evidence)
    if has_its_own or matcher.name == MATCHERS.default:
        return Study((a, b), comparison)
    return Study((a, b), comparison, compare(MATCHERS.create(MATCHERS.default, {}, a.models), a, b, explain=True))


def write_match_figure(
    a: ImageSource | Eye,
    b: ImageSource | Eye,
    path: str | Path,
    matcher: MatcherChoice = None,
    *,
    names: tuple[str, str] | None = None,
    panels: Sequence[str] = (),
    columns: int = 2,
    segmenter: Segmenter | None = None,
    overwrite: bool = False,
) -> None:
    """Draw the comparison of two images as a figure for a paper.

    Parameters
    ----------
    a, b
        Each is a path, a uint8 array that is grey (h, w) or RGB (h, w, 3), or an `Eye` from `analyse`.
    path
        The file, whose name ends in `.pdf`, `.svg` or `.png`.
    matcher
        A name, a reference or an object; the default matcher unless given.
    names
        The captions of A and B; their files' names, without folders, unless given.
    panels
        Any of `verdict`, `eyes`, `strips`, `measures`, `plots` and `causes`; all of them unless given.
    columns
        1 for a figure that is 3.4 inches wide, or 2 for 7 inches.
    segmenter
        The one that found the eyes, if both are given as an `Eye`. It is only named in the file's provenance.
    overwrite
        Replace the file if it exists.

    Raises
    ------
    IrisError
        If an image cannot be read or shows no iris, or if the file exists and `overwrite` is not set.

    Examples
    --------
    >>> a, b = "eyes/images/001-L/001-L-01.png", "eyes/images/001-L/001-L-02.png"
    >>> irisstudio.write_match_figure(a, b, "pair.pdf", panels=["eyes", "strips"], columns=1)
    """
    chosen = check_panels(panels)
    format_of(Path(path))
    files = [Path(each) if isinstance(each, str | Path) else None for each in (a, b)]
    check_free([Path(path)], overwrite, inputs=files)
    first_name, second_name = names or (file_name(str(each or "")) for each in files)
    method, first, second = prepare_pair(a, b, matcher)
    diagnosis = diagnose(first, second, method) if "causes" in chosen else None
    figure = PairFigure(study_pair(method, first, second), (first_name, second_name), diagnosis)
    if not (isinstance(a, Eye) and isinstance(b, Eye)):
        segmenter = make_segmenter()
    save_figure(figure.draw(chosen, columns), Path(path), provenance(method, segmenter, models=first.models))
