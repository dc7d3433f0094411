"""`irisstudio quality`, and `train quality`, `noise`, `points` and `off-angle`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from irisstudio.cli.app import (
    Input,
    Jobs,
    LayerName,
    ModelFiles,
    ModelName,
    ModelOut,
    Overwrite,
    SegmenterName,
    Settings,
    app,
    train,
)
from irisstudio.cli.common import open_methods, progress, tell_failures, train_and_keep, write_table

Seed = Annotated[int, Parameter(help="The same seed gives the same model.")]


@app.command
def quality(
    source: Input,
    /,
    *,
    csv: Annotated[Path | None, Parameter(help="Write the table here instead of printing it.")] = None,
    heatmaps: Annotated[Path | None, Parameter(help="Write each image's map of Q under this folder.")] = None,
    heatmap_format: Annotated[Literal["png", "svg", "npy"], Parameter(help="npy is the 64 x 512 array.")] = "png",
    segmenter: SegmenterName = None,
    layer: LayerName = None,
    settings: Settings = (),
    models: ModelFiles = (),
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Measure each image: mean local quality, the off-angle score, and measures after ISO/IEC 29794-6."""
    from irisstudio.core.segmentation import Failure
    from irisstudio.formats.outputs import check_free
    from irisstudio.workflows.quality import format_measures, measure_dataset

    dataset, _ = open_methods(source, segmenter, layer, models, settings)
    check_free([csv], overwrite, dataset.listing)
    with progress(jobs) as job:
        results = measure_dataset(dataset, job, heatmaps=heatmaps, heatmap_format=heatmap_format, overwrite=overwrite)
    write_table(format_measures(results, dataset.models), csv)
    tell_failures({name: each.reason for name, each in results.items() if isinstance(each, Failure)}, len(results))


@train.command(name="quality")
def train_quality(
    source: Input,
    /,
    *,
    name: ModelName = None,
    out: ModelOut = None,
    components: Annotated[int, Parameter(help="Gaussians in the mixture.")] = 10,
    seed: Seed = 0,
    patches: Annotated[int, Parameter(help="Patches of each class to suggest, if INPUT is not a project.")] = 50,
    segmenter: SegmenterName = None,
    layer: LayerName = None,
    models: ModelFiles = (),
    overwrite: Overwrite = False,
) -> None:
    """Train the texture-quality mixture on a project's patches, or on suggested ones."""
    from irisstudio.core.quality.gmm import CLASSES
    from irisstudio.workflows.train_quality import train_quality as fit

    dataset, _ = open_methods(source, segmenter, layer, models)
    model = train_and_keep(
        dataset,
        "quality",
        name,
        out,
        overwrite,
        lambda name, job: fit(dataset, name, components=components, seed=seed, count=patches, job=job),
    )
    print(f"Trained '{model.name}' on {model.info['patches']['high']} high-texture patches. Q on held-out patches:")
    print(f"{'class':12}{'patches':>8}{'mean':>7}{'SD':>7}{'thesis':>8}")
    for label, row in model.info["held_out"].items():
        print(f"{label:12}{row['count']:8}{row['mean']:7.2f}{row['spread']:7.2f}{CLASSES[label]:8.2f}")
    if model.info["auc"] is not None:
        print(f"Q tells clear patches from spoiled ones at AUC {model.info['auc']:.3f}.")


@train.command(name="noise")
def train_noise(
    source: Input,
    /,
    *,
    name: ModelName = None,
    out: ModelOut = None,
    hidden: Annotated[int, Parameter(help="Units in the hidden layer.")] = 5,
    stopping_error: Annotated[float, Parameter(help="Stop at this fraction of training pixels wrong.")] = 0.03,
    seed: Seed = 0,
    segmenter: SegmenterName = None,
    layer: LayerName = None,
    models: ModelFiles = (),
    overwrite: Overwrite = False,
) -> None:
    """Train Proença's noise classifier on a project's masks and painted occlusions, or on a segmenter's."""
    from irisstudio.workflows.train_noise import train_noise as fit

    dataset, _ = open_methods(source, segmenter, layer, models)
    model = train_and_keep(
        dataset,
        "noise",
        name,
        out,
        overwrite,
        lambda name, job: fit(dataset, name, hidden=hidden, stopping_error=stopping_error, seed=seed, job=job),
    )
    info = model.info
    print(f"Trained '{model.name}' on {info['images']} images. Pixels of {info['held_out_images']} held-out images:")
    print(f"{'rule':18}{'error %':>9}{'false positives %':>19}{'false negatives %':>19}")
    for rule, rates in info["errors"].items():
        print("{:18}{:9.2f}{:19.2f}{:19.2f}".format(rule, *rates.values()))


@train.command(name="points")
def train_points(
    source: Input,
    /,
    *,
    name: ModelName = None,
    out: ModelOut = None,
    osiris: Annotated[Path | None, Parameter(help="Also write the points as OSIRIS's points.txt here.")] = None,
    count: Annotated[int, Parameter(help="How many points.")] = 198,
    spacing: Annotated[float, Parameter(help="The least distance between points, in strip pixels.")] = 5.0,
    segmenter: SegmenterName = None,
    layer: LayerName = None,
    models: ModelFiles = (),
    overwrite: Overwrite = False,
) -> None:
    """Choose the application points that INPUT's masks occlude least (Rodrigues et al.)."""
    from irisstudio.core.quality.points import describe, stored_points
    from irisstudio.formats.osiris_points import format_points
    from irisstudio.formats.outputs import check_free, write_bytes
    from irisstudio.workflows.train_points import train_points as fit

    dataset, _ = open_methods(source, segmenter, layer, models)
    check_free([osiris], overwrite, dataset.listing)
    model = train_and_keep(
        dataset,
        "points",
        name,
        out,
        overwrite,
        lambda name, job: fit(dataset, name, count=count, spacing=spacing, job=job),
    )
    if osiris:
        write_bytes(osiris, format_points(*stored_points(model)[:2]))
    print(f"Trained '{model.name}'. {describe(model)}")


@train.command(name="off-angle")
def train_off_angle(
    source: Input,
    /,
    *,
    name: ModelName = None,
    out: ModelOut = None,
    false_positives: Annotated[float, Parameter(help="The fraction of unflagged images that may pass it.")] = 0.015,
    segmenter: SegmenterName = None,
    layer: LayerName = None,
    models: ModelFiles = (),
    overwrite: Overwrite = False,
) -> None:
    """Calibrate the off-angle threshold for a sensor, from the images that are flagged off-angle and the rest."""
    from irisstudio.core.quality.off_angle import KIND, describe
    from irisstudio.workflows.quality import calibrate_off_angle as fit

    dataset, _ = open_methods(source, segmenter, layer, models)
    model = train_and_keep(
        dataset,
        KIND,
        name,
        out,
        overwrite,
        lambda name, job: fit(dataset, name, false_positives=false_positives, job=job),
    )
    print(f"Trained '{model.name}'. {describe(model)}")
