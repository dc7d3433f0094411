"""`irisstudio train segmenter`."""

from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import Input, Json, ModelFiles, ModelName, ModelOut, Overwrite, train
from irisstudio.cli.common import open_methods, show, tell, train_and_keep


@train.command(name="segmenter")
def train_segmenter(
    source: Input,
    /,
    *,
    layer: Annotated[str | None, Parameter(help="Learn from this layer's ground truth; by default your own.")] = None,
    name: ModelName = None,
    out: ModelOut = None,
    steps: Annotated[int, Parameter(help="Steps for the network that outlines the iris.")] = 1200,
    locator_steps: Annotated[int, Parameter(help="Steps for the network that finds it.")] = 400,
    synthetic: Annotated[int, Parameter(help="Synthetic eyes to mix in.")] = 400,
    aside: Annotated[float, Parameter(help="The share of annotated eyes to keep out of training, to score on.")] = 0.2,
    from_scratch: Annotated[bool, Parameter(help="Start from random weights, not from the model in use.")] = False,
    self_label: Annotated[bool, Parameter(help="Also learn from proposals that matching confirms.")] = False,
    by_folder: Annotated[bool, Parameter(help="Draw evenly from each top folder.")] = False,
    weights: Annotated[
        tuple[int, int, int],
        Parameter(help="How often to draw from each annotated source, each model-labelled one, and synthetic eyes."),
    ] = (2, 1, 1),
    seed: Annotated[int, Parameter(help="The same seed gives the same model on the same computer.")] = 0,
    models: ModelFiles = (),
    json: Json = False,
    overwrite: Overwrite = False,
) -> None:
    """Fine-tune the segmenter network on a project's accepted and edited annotations."""
    from irisstudio.workflows import train_segmenter as training

    training.check_installed()
    recipe = training.Recipe(steps, locator_steps, synthetic, aside, from_scratch, self_label, by_folder, weights, seed)
    dataset, _ = open_methods(source, None, layer, models)
    project = dataset.project
    in_use = project.setting("models", {}).get("segmenter") if project else None
    model = train_and_keep(
        dataset,
        "segmenter",
        name,
        out,
        overwrite,
        lambda name, job: training.train_segmenter(dataset, name, recipe, job),
    )
    info = model.info
    for image, reason in info["left_out"].items():
        tell(f"{image} was left out: {reason}")
    if project and training.is_worse(model):
        project.use_model("segmenter", in_use)
        tell("The new model scored lower, so the project stores it but goes on with the one it had.")
    if json:
        show({"name": model.name, **info}, True)
        return
    print(
        f"Trained '{model.name}' on {info['annotated']} annotated images, {info['model_labelled']} model-labelled "
        f"ones and {synthetic} synthetic eyes."
    )
    if rows := training.comparison(model):
        heading = f"{info['tested']} images kept aside", "before", "after"
        print("\n".join(f"{title:24}{before:>8}{after:>8}" for title, before, after in (heading, *rows)))
    else:
        print("No annotated eye was kept aside, so there are no scores.")
