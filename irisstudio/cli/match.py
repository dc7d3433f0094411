"""`irisstudio match`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from irisstudio.cli.app import (
    IMAGES,
    Json,
    MatcherName,
    ModelFiles,
    Overwrite,
    SegmenterName,
    Settings,
    app,
    option,
)
from irisstudio.cli.common import parse_settings, show, tell, tell_unused

if TYPE_CHECKING:
    from irisstudio.core.diagnosis.causes import Cause

DOUBTFUL = 0.35  # a segmenter's confidence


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
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Compare two images. A lower distance means more alike."""
    from irisstudio.formats.outputs import check_free
    from irisstudio.workflows import single
    from irisstudio.workflows.configure import configured, load_models, make_matcher, make_segmenter

    check_free([figure], overwrite, inputs=[a, b, *models])
    loaded = load_models(models)
    methods = make_segmenter(segmenter, loaded), make_matcher(matcher, loaded)
    finder, comparer = configured(methods, parse_settings(settings))
    tell_unused(models, [finder, comparer], ("quality", "off-angle") if why or figure else ())
    eyes = single.analyse(a, finder, loaded), single.analyse(b, finder, loaded)
    for path, eye in zip((a, b), eyes, strict=True):
        if (confidence := eye.segmentation.confidence) is not None and confidence < DOUBTFUL:
            tell(f"{path}: the segmenter is unsure of this iris (confidence {confidence:.2f}).")
    comparison = single.match(*eyes, comparer)
    if comparison.distance is None:
        tell("The two images share too little usable iris for a decision.")
    result = {
        name: getattr(comparison, name) for name in ("matcher", "distance", "threshold", "decision", "rotation_deg")
    }
    if figure:
        from irisstudio.workflows.pairs.explain import write_match_figure

        write_match_figure(*eyes, figure, comparer, names=(str(a), str(b)), overwrite=overwrite)
    if not why:
        show(result, json)
        return
    from irisstudio.core.diagnosis.causes import diagnose

    found = diagnose(comparer, *eyes)
    if json:
        show(result | {"summary": found.summary, "causes": [_as_json(cause) for cause in found.causes]}, json)
        return
    show(result, json)
    print(f"\n{found.summary}")
    for rank, cause in enumerate(found.causes, 1):
        print(f"{rank}. {cause.title}. {cause.text}")


def _as_json(cause: "Cause") -> dict[str, object]:
    fix = cause.fix and {
        "action": cause.fix.action,
        "distance": cause.fix.comparison.distance,
        "decision": cause.fix.comparison.decision,
        "settings": dict(cause.fix.settings),
    }
    return {name: getattr(cause, name) for name in ("kind", "image", "title", "text")} | {"fix": fix}
