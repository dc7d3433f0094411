"""`irisstudio match`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from irisstudio.cli.app import (
    IMAGES,
    AsJson,
    MatcherName,
    ModelFiles,
    Names,
    Overwrite,
    SegmenterName,
    Settings,
    app,
    option,
)
from irisstudio.cli.common import parse_settings, show, tell, tell_unused
from irisstudio.core.errors import NoPupil

if TYPE_CHECKING:
    from irisstudio.core.diagnosis.cause import Cause
    from irisstudio.core.diagnosis.reasoning import Diagnosis
    from irisstudio.core.match.base import Comparison

FIELDS = "matcher", "distance", "threshold", "decision", "rotation_deg", "reason", "rarity"


@app.command(group=IMAGES)
def match(
    a: Annotated[Path, Parameter(help="An image.")],
    b: Annotated[Path, Parameter(help="Another image.")],
    /,
    *,
    matcher: MatcherName = None,
    segmenter: SegmenterName = None,
    settings: Settings = (),
    models: ModelFiles = (),
    why: Annotated[bool, option("List the likely causes of a failure, each with its measurement.")] = False,
    figure: Annotated[Path | None, Parameter(help="Draw the comparison into this .png, .svg or .pdf file.")] = None,
    panel: Annotated[
        Names, option("Draw only this part: verdict, eyes, strips, measures, plots or causes. May repeat.")
    ] = (),
    columns: Annotated[Literal[1, 2], Parameter(help="The figure's width, in a page's columns.")] = 2,
    show_paths: Annotated[bool, option("Name the images in the figure with their folders.")] = False,
    overwrite: Overwrite = False,
    json: AsJson = False,
) -> None:
    """Compare two images. A lower distance means more alike."""
    from irisstudio.core.segmentation import DOUBTFUL
    from irisstudio.formats.outputs import check_free
    from irisstudio.workflows import single
    from irisstudio.workflows.configure import configured, load_models, make_matcher, make_segmenter, with_own_values
    from irisstudio.workflows.runtime.threads import meanwhile

    check_free([figure], overwrite, inputs=[a, b, *models])
    loaded = load_models(models)
    values = parse_settings(settings)
    finder = with_own_values(make_segmenter(segmenter, loaded), values)
    # Another core segments the images while this one imports the matcher, which takes longer.
    with meanwhile(lambda: (single.analyse(a, finder, loaded), single.analyse(b, finder, loaded))) as analysed:
        _, comparer = configured([finder, make_matcher(matcher, loaded)], values)
    tell_unused(models, [finder, comparer], ("quality", "off-angle") if why or figure else ())
    record = None
    if json:
        from irisstudio.workflows.provenance import provenance

        record = provenance(comparer, finder)
    try:
        eyes = analysed.result()
    except NoPupil as error:
        if figure:
            tell(f"{figure} was not written, because there is no strip to draw.")
        from irisstudio.core.diagnosis.reasoning import without_pupil

        unseen = without_pupil(comparer, str(error))
        _print(unseen.comparison, unseen if why else None, record)
        return
    for path, eye in zip((a, b), eyes, strict=True):
        if (confidence := eye.segmentation.confidence) is not None and confidence < DOUBTFUL:
            tell(f"{path}: the segmenter is unsure of this iris (confidence {confidence:.2f}).")
    if figure:
        from irisstudio.workflows.pairs.explain import write_match_figure

        names = (str(a), str(b)) if show_paths else (a.name, b.name)
        write_match_figure(
            *eyes, figure, comparer, names=names, panels=panel, columns=columns, segmenter=finder, overwrite=overwrite
        )
    if why:
        from irisstudio.workflows.pairs.diagnose import diagnose

        found = diagnose(*eyes, comparer)
        _print(found.comparison, found, record)
    else:
        _print(single.match(*eyes, comparer), None, record)


def _print(comparison: "Comparison", diagnosis: "Diagnosis | None", record: dict[str, object] | None) -> None:
    """Print a comparison and its causes; as JSON if there is a `record` of the provenance."""
    result = {name: getattr(comparison, name) for name in FIELDS}
    if record:
        if diagnosis:
            result |= {"summary": diagnosis.summary, "causes": [_as_json(cause) for cause in diagnosis.causes]}
        show(result | {"provenance": record}, True)
        return
    show({name: value for name, value in result.items() if value is not None or name == "distance"}, False)
    if diagnosis:
        print(f"\n{diagnosis.summary}")
        for rank, cause in enumerate(diagnosis.causes, 1):
            print(f"{rank}. {cause.title}. {cause.text}")


def _as_json(cause: "Cause") -> dict[str, object]:
    fix = cause.fix and {
        "action": cause.fix.action,
        "distance": cause.fix.comparison.distance,
        "decision": cause.fix.comparison.decision,
        "settings": dict(cause.fix.settings),
    }
    return {name: getattr(cause, name) for name in ("kind", "image", "title", "text")} | {"fix": fix}
