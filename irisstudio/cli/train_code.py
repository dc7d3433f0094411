"""`irisstudio train code`."""

from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import Input, LayerName, ModelFiles, ModelName, ModelOut, Overwrite, SegmenterName, train
from irisstudio.cli.common import open_methods, tell, train_and_keep


@train.command(name="code")
def train_code(
    source: Input,
    /,
    *,
    name: ModelName = None,
    out: ModelOut = None,
    steps: Annotated[int, Parameter(help="Batches to train on.")] = 1000,
    from_scratch: Annotated[bool, Parameter(help="Start from nothing instead of the filters in use.")] = False,
    seed: Annotated[int, Parameter(help="The same seed gives the same model.")] = 0,
    segmenter: SegmenterName = None,
    layer: LayerName = None,
    models: ModelFiles = (),
    overwrite: Overwrite = False,
) -> None:
    """Learn the filters of the cascade matcher from images with eye labels."""
    from irisstudio.workflows.train_code import train_code as fit

    dataset, _ = open_methods(source, segmenter, layer, models)
    model = train_and_keep(
        dataset,
        "code",
        name,
        out,
        overwrite,
        lambda name, job: fit(dataset, name, steps=steps, from_scratch=from_scratch, seed=seed, job=job),
    )
    print(f"Trained '{model.name}' on {model.info['eyes']} eyes.")
    tell("New filters can move the distances; run irisstudio train thresholds with them.")
