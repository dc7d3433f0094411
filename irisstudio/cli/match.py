"""`irisstudio match`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import Json, ModelFiles, SegmenterName, Settings, app
from irisstudio.cli.common import parse_settings, show


@app.command
def match(
    a: Annotated[Path, Parameter(help="An image.")],
    b: Annotated[Path, Parameter(help="Another image.")],
    /,
    *,
    matcher: Annotated[str | None, Parameter(help="The matcher; cascade unless given.")] = None,
    segmenter: SegmenterName = None,
    settings: Settings = (),
    models: ModelFiles = (),
    json: Json = False,
) -> None:
    """Compare two images. A lower distance means more alike."""
    from irisstudio.core.models import Models
    from irisstudio.core.segment import SEGMENTERS
    from irisstudio.formats.inputs import read_model
    from irisstudio.workflows import single
    from irisstudio.workflows.configure import configured

    loaded = tuple(map(read_model, models))
    methods = (
        SEGMENTERS.create(segmenter or SEGMENTERS.default, {}, Models(loaded)),
        single.make_matcher(matcher, loaded),
    )
    finder, comparer = configured(methods, parse_settings(settings))
    result = single.match(single.analyse(a, finder, loaded), single.analyse(b, finder, loaded), comparer)
    fields = ("matcher", "distance", "threshold", "decision", "rotation_deg")
    show({name: getattr(result, name) for name in fields}, json)
