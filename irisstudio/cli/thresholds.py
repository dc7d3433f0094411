"""`irisstudio train thresholds`."""

from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import (
    Input,
    LayerName,
    ModelFiles,
    ModelName,
    ModelOut,
    Overwrite,
    SegmenterName,
    Settings,
    train,
)
from irisstudio.cli.common import open_methods, tell, train_and_keep


@train.command(name="thresholds")
def train_thresholds(
    source: Input,
    /,
    *,
    matcher: Annotated[tuple[str, ...], Parameter(help="The matcher; the default one unless given. May repeat.")] = (),
    far: Annotated[float, Parameter(help="The false accept rate to allow, as a fraction.")] = 1e-4,
    name: ModelName = None,
    out: ModelOut = None,
    segmenter: SegmenterName = None,
    layer: LayerName = None,
    settings: Settings = (),
    models: ModelFiles = (),
    overwrite: Overwrite = False,
) -> None:
    """Set matchers' thresholds from the pairs of different eyes in INPUT. Other matchers keep theirs."""
    from irisstudio.core.match import MATCHERS
    from irisstudio.core.match.thresholds import KIND, TAIL_PAIRS, key_of, scales_in
    from irisstudio.workflows.calibrate import calibrate

    dataset, matchers = open_methods(source, segmenter, layer, models, settings, matcher or [MATCHERS.default])
    model = train_and_keep(
        dataset, KIND, name, out, overwrite, lambda name, job: calibrate(dataset, matchers, far, name, job)
    )
    for each in matchers:
        threshold, pairs = scales_in(model)[key_of(each)].threshold, model.info["fitted"][key_of(each)]["pairs"]
        print(f"{each.name}: threshold {threshold:.4f} for a false accept rate of {far:g}, from {pairs:,} pairs.")
        if pairs * far < TAIL_PAIRS:
            tell(f"{pairs:,} pairs are too few to show that rate, so the threshold of {each.name} is extrapolated.")
