"""`irisstudio train`, with a command for each kind of model."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import App, Parameter

from irisstudio.cli.app import (
    OTHER,
    AsJson,
    Cores,
    Input,
    LayerName,
    ModelFiles,
    Names,
    Overwrite,
    SegmenterName,
    Settings,
    app,
    option,
)
from irisstudio.cli.common import open_methods, progress, show, tell

if TYPE_CHECKING:
    from irisstudio.core.models import Model
    from irisstudio.workflows.datasets.dataset import Dataset

train = App(
    name="train",
    help="Train a model, into a project or a file.",
    help_format="plaintext",
    group=OTHER,
    group_commands="Models",
)
app.command(train)

Seed = Annotated[int, Parameter(help="The same seed gives the same model.")]


@Parameter(name="*")
@dataclass(frozen=True)
class Training:
    """The options that every `train` command has."""

    name: Annotated[str | None, Parameter(help="The model's name.")] = None
    out: Annotated[Path | None, Parameter(help="Write the model to this file; needed unless INPUT is a project.")] = (
        None
    )
    layer: LayerName = None
    models: ModelFiles = ()
    overwrite: Overwrite = False
    jobs: Cores = None

    def run(self, kind: str, dataset: "Dataset", **options: Any) -> "Model":
        from irisstudio.workflows.training.kinds import train

        keep = bool(dataset.project) or not self.out
        with progress(self.jobs) as job:
            return train(
                kind,
                dataset,
                name=self.name,
                out=self.out,
                keep=keep,
                overwrite=self.overwrite,
                job=job,
                notify=tell,
                **options,
            )


@Parameter(name="*")
@dataclass(frozen=True)
class OnEyes(Training):
    """For the models that learn from segmented images."""

    segmenter: SegmenterName = None
    settings: Settings = ()

    def open(self, source: Path, *reads: str) -> "Dataset":
        return open_methods(source, self.segmenter, self.layer, self.models, self.settings, reads=reads)[0]


USUAL = OnEyes()


@train.command
def quality(
    source: Input,
    /,
    *,
    components: Annotated[int, Parameter(help="Gaussians in the mixture.")] = 10,
    patches: Annotated[int, Parameter(help="Patches of each class to suggest, if INPUT is not a project.")] = 50,
    test: Annotated[bool, option("Did it help? Test on eyes left out of training; cascade uses it if so.")] = False,
    against: Annotated[str | None, Parameter(help="Test against this file or project model, not the shipped.")] = None,
    matcher: Annotated[str | None, Parameter(help="Test by this matcher's errors, not cascade's.")] = None,
    plot: Annotated[Path | None, Parameter(help="Write the test's plot to this PDF, SVG or PNG file.")] = None,
    from_scratch: Annotated[bool, option("Learn the classifier from INPUT's masks, not from the shipped one.")] = False,
    keep_mixture: Annotated[bool, option("Keep the thesis's mixture of the model in use, for its matchers.")] = False,
    seed: Seed = 0,
    json: AsJson = False,
    shared: OnEyes = USUAL,
) -> None:
    """Train local quality on a project's patches, or on suggested ones, and refit the thresholds that depend on it."""
    from irisstudio.figures.export import CHART_FORMATS
    from irisstudio.figures.style import format_of
    from irisstudio.formats.outputs import check_free
    from irisstudio.workflows.datasets.trained_on import FILES
    from irisstudio.workflows.provenance import provenance
    from irisstudio.workflows.training.patches import CHANGED
    from irisstudio.workflows.training.quality.training import left_out_notes

    dataset = shared.open(source)
    if plot:
        format_of(plot, CHART_FORMATS)
        check_free([shared.out, plot], shared.overwrite, dataset.listing)
    fitting = {"components": components, "seed": seed, "from_scratch": from_scratch, "keep_mixture": keep_mixture}
    testing = {"test": test, "against": against, "matcher": matcher, "plot": plot}
    model = shared.run("quality", dataset, count=patches, **fitting, **testing)
    # Every kind of training names the files that have changed.
    for note in left_out_notes({name: why for name, why in model.info["left_out"].items() if why != CHANGED.reason}):
        tell(note)
    if json:
        figures = {key: value for key, value in model.info.items() if key != FILES}
        record = provenance(dataset=dataset, models=dataset.models.using([model]))
        show({"name": model.name, **figures, "provenance": record}, True)
    else:
        _print_quality(model, dataset)


def _print_quality(model: "Model", dataset: "Dataset") -> None:
    from irisstudio.core.match.decision.shifts import shifts_in
    from irisstudio.core.texture.gmm import USUAL_QUALITY
    from irisstudio.workflows.training.quality.benefit_result import Difference

    info = model.info
    print(f"Trained '{model.name}' on {sum(info['patches'].values())} patches. Q on held-out patches:")
    print(f"{'class':12}{'patches':>8}{'mean':>7}{'SD':>7}{'thesis':>8}")
    for label, row in info["held_out"].items():
        print(f"{label:12}{row['count']:8}{row['mean']:7.2f}{row['spread']:7.2f}{USUAL_QUALITY[label]:8.2f}")
    if info["auc"] is not None:
        print(f"Q tells clear patches from spoiled ones at AUC {info['auc']:.3f}.")
    if info["keep_mixture"]:
        print("The thesis's mixture was kept as it was.")
    if shifts_in(model):
        print("The thresholds that depend on the model were refitted, and travel with it.")
    else:
        tell("There are too few different eyes to refit thresholds on, so they are estimated from synthetic eyes.")
    if test := info.get("test"):
        print(f"\nDid it help? {test['sentence']}")
        rows = [Difference(key, **figures).texts() for key, figures in test["changes"].items()]
        for title, before, after, interval in [("", "before", "after", "95% interval"), *rows] if rows else ():
            print(f"{title:45}{before:>8}{after:>8}{interval:>20}")
        if test["remedies_tried"]:
            print(test["remedies_tried"])
        if test["matcher"] and dataset.listing.labelling:
            tell(dataset.listing.labelling)


@train.command
def noise(
    source: Input,
    /,
    *,
    hidden: Annotated[int, Parameter(help="Units in the hidden layer.")] = 5,
    stopping_error: Annotated[float, Parameter(help="Stop at this fraction of training pixels wrong.")] = 0.03,
    seed: Seed = 0,
    shared: OnEyes = USUAL,
) -> None:
    """Train Proença's noise classifier on a project's masks and painted occlusions, or on a segmenter's."""
    model = shared.run("noise", shared.open(source), hidden=hidden, stopping_error=stopping_error, seed=seed)
    info = model.info
    print(f"Trained '{model.name}' on {info['images']} images. Pixels of {info['held_out_images']} held-out images:")
    print(f"{'rule':18}{'error %':>9}{'false positives %':>19}{'false negatives %':>19}")
    for rule, rates in info["errors"].items():
        print("{:18}{:9.2f}{:19.2f}{:19.2f}".format(rule, *rates.values()))


@train.command
def points(
    source: Input,
    /,
    *,
    count: Annotated[int, Parameter(help="How many points.")] = 198,
    spacing: Annotated[float, Parameter(help="The least distance between points, in strip pixels.")] = 5.0,
    osiris: Annotated[Path | None, Parameter(help="Also write the points as OSIRIS's points.txt here.")] = None,
    shared: OnEyes = USUAL,
) -> None:
    """Choose the application points that INPUT's masks occlude least (Rodrigues et al.)."""
    from irisstudio.core.quality.points import describe, stored_points
    from irisstudio.formats.osiris_points import format_points
    from irisstudio.formats.outputs import check_free, write_bytes

    dataset = shared.open(source)
    check_free([shared.out, osiris], shared.overwrite, dataset.listing)
    model = shared.run("points", dataset, count=count, spacing=spacing)
    if osiris:
        write_bytes(osiris, format_points(*stored_points(model)[:2]))
    print(f"Trained '{model.name}'. {describe(model)}")


@train.command
def off_angle(
    source: Input,
    /,
    *,
    false_positives: Annotated[float, Parameter(help="The fraction of unflagged images that may pass it.")] = 0.015,
    shared: OnEyes = USUAL,
) -> None:
    """Calibrate the off-angle threshold for a sensor, from the images that are flagged off-angle and the rest."""
    from irisstudio.core.quality.off_angle import KIND, describe

    model = shared.run(KIND, shared.open(source), false_positives=false_positives)
    print(f"Trained '{model.name}'. {describe(model)}")


@train.command
def thresholds(
    source: Input,
    /,
    *,
    matcher: Annotated[Names, option("A matcher; cascade unless given. May repeat.")] = (),
    far: Annotated[float, Parameter(help="The false accept rate to allow, as a fraction.")] = 1e-4,
    shared: OnEyes = USUAL,
) -> None:
    """Set matchers' thresholds from the pairs of different eyes in INPUT. Other matchers keep theirs."""
    from irisstudio.core.match.decision.calibration import TAIL_PAIRS
    from irisstudio.core.match.decision.thresholds import entry_name

    dataset, matchers = open_methods(
        source, shared.segmenter, shared.layer, shared.models, shared.settings, matcher or [None]
    )
    model = shared.run("thresholds", dataset, matchers=matchers, far=far)
    for each in matchers:
        threshold = each.with_models(each.models.using([model])).threshold
        pairs = model.info["fitted"][entry_name(each)]["pairs"]
        print(f"{each.name}: threshold {threshold:.4f} for a false accept rate of {far:g}, from {pairs:,} pairs.")
        if pairs * far < TAIL_PAIRS:
            tell(f"{pairs:,} pairs are too few to show that rate, so the threshold of {each.name} is extrapolated.")


@train.command
def code(
    source: Input,
    /,
    *,
    steps: Annotated[int, Parameter(help="Batches to train on.")] = 1000,
    from_scratch: Annotated[bool, option("Start from random weights, not from the model in use.")] = False,
    seed: Seed = 0,
    shared: OnEyes = USUAL,
) -> None:
    """Learn the filters of the cascade matcher from images with eye labels."""
    model = shared.run("code", shared.open(source, "code"), steps=steps, from_scratch=from_scratch, seed=seed)
    print(f"Trained '{model.name}' on {model.info['eyes']} eyes.")
    tell("New filters can move the distances; run irisstudio train thresholds with them.")


@train.command
def segmenter(
    source: Input,
    /,
    *,
    steps: Annotated[int, Parameter(help="Steps for the network that outlines the iris.")] = 1200,
    locator_steps: Annotated[int, Parameter(help="Steps for the network that finds it.")] = 400,
    synthetic: Annotated[int, Parameter(help="Synthetic eyes to mix in.")] = 400,
    aside: Annotated[float, Parameter(help="The share of annotated eyes to keep out of training, to score on.")] = 0.2,
    from_scratch: Annotated[bool, option("Start from random weights, not from the model in use.")] = False,
    self_label: Annotated[bool, option("Also learn from proposals that matching confirms.")] = False,
    by_folder: Annotated[bool, option("Draw evenly from each top folder.")] = False,
    weights: Annotated[
        tuple[int, int, int],
        Parameter(help="How often to draw from each annotated source, each model-labelled one, and synthetic eyes."),
    ] = (2, 1, 1),
    seed: Seed = 0,
    json: AsJson = False,
    shared: Training = USUAL,
) -> None:
    """Fine-tune the segmenter network on the accepted and edited images of a layer, by default your own."""
    from irisstudio.workflows.training.segmenter import Recipe, check_installed, comparison, is_worse

    check_installed()
    recipe = Recipe(steps, locator_steps, synthetic, aside, from_scratch, self_label, by_folder, weights, seed)
    dataset, _ = open_methods(source, None, shared.layer, shared.models, reads=["segmenter"])
    model = shared.run("segmenter", dataset, **vars(recipe))
    info = model.info
    for image, reason in info["left_out"].items():
        tell(f"{image} was left out: {reason}")
    if dataset.project and is_worse(model):
        tell("The new model scored lower, so the project stores it but goes on with the one it had.")
    if json:
        show({"name": model.name, **info}, True)
        return
    print(
        f"Trained '{model.name}' on {info['annotated']} annotated images, {info['model_labelled']} model-labelled "
        f"ones and {synthetic} synthetic eyes."
    )
    if rows := comparison(model):
        heading = f"{info['tested']} images kept aside", "before", "after"
        print("\n".join(f"{title:24}{before:>8}{after:>8}" for title, before, after in (heading, *rows)))
    else:
        print("No annotated eye was kept aside, so there are no scores.")
