"""`irisstudio train quality`."""

from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import Input, LayerName, ModelName, ModelOut, Overwrite, SegmenterName, train
from irisstudio.cli.common import open_methods, train_and_keep


@train.command(name="quality")
def train_quality(
    source: Input,
    /,
    *,
    name: ModelName = None,
    out: ModelOut = None,
    components: Annotated[int, Parameter(help="Gaussians in the mixture.")] = 10,
    seed: Annotated[int, Parameter(help="The same seed gives the same model.")] = 0,
    patches: Annotated[int, Parameter(help="Patches of each class to suggest, if INPUT is not a project.")] = 50,
    segmenter: SegmenterName = None,
    layer: LayerName = None,
    overwrite: Overwrite = False,
) -> None:
    """Train the texture-quality mixture on a project's patches, or on suggested ones."""
    from irisstudio.workflows.train_quality import train_quality as fit

    dataset, _ = open_methods(source, segmenter, layer, ())
    model = train_and_keep(
        dataset,
        "quality",
        name,
        out,
        overwrite,
        lambda name, job: fit(dataset, name, components=components, seed=seed, count=patches, job=job),
    )
    print(f"Trained '{model.name}' on {model.info['patches']['high']} high-texture patches.")
