"""`irisstudio evaluate` and `irisstudio cache`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

from irisstudio.cli.app import (
    IMAGES,
    OTHER,
    Input,
    Jobs,
    Json,
    ModelFiles,
    Names,
    Overwrite,
    Settings,
    app,
    option,
)
from irisstudio.cli.common import key_and_value, parse_settings, progress, show, tell, tell_failures, tell_unused
from irisstudio.core.errors import IrisError

if TYPE_CHECKING:
    from irisstudio.figures.report import Table
    from irisstudio.workflows.evaluation.outcome import Evaluation
    from irisstudio.workflows.evaluation.systems import System

SYSTEMS, PAIRS, FIGURES, OUTPUTS = map(
    Group.create_ordered, ("What to evaluate", "Which pairs", "Which figures", "Outputs")
)


@app.command(group=IMAGES)
def evaluate(
    source: Input,
    /,
    *,
    matcher: Annotated[Names, option("A matcher; cascade unless given. May repeat.", group=SYSTEMS)] = (),
    segmenter: Annotated[Names, option("A segmenter; network unless given. May repeat.", group=SYSTEMS)] = (),
    layer: Annotated[Names, option("A layer of a project, instead. May repeat.", group=SYSTEMS)] = (),
    versus: Annotated[
        Names,
        option(
            "Add the first system with one change: matcher=, segmenter=, layer=, model=FILE, model=shipped, "
            "or a setting's KEY=VALUE. May repeat.",
            group=SYSTEMS,
        ),
    ] = (),
    read_scores: Annotated[
        tuple[Path, ...], option("Scores of your own algorithm, .npz or CSV. May repeat.", group=SYSTEMS)
    ] = (),
    pairs: Annotated[Path | None, Parameter(group=PAIRS, help="A CSV list with the columns image1 and image2.")] = None,
    probes: Annotated[Path | None, Parameter(group=PAIRS, help="A folder or list to match against INPUT.")] = None,
    gallery: Annotated[
        str | None, Parameter(group=PAIRS, help="first (of each eye) or COLUMN=VALUE; the other images are probes.")
    ] = None,
    exclude: Annotated[
        Names, option("Leave pairs out of the rates: same:COLUMN or different:COLUMN. May repeat.", group=PAIRS)
    ] = (),
    split: Annotated[str | None, Parameter(group=FIGURES, help="Also give the rates by this column's values.")] = None,
    far: Annotated[tuple[float, ...], option("Give FRR at this FAR, such as 1e-6. May repeat.", group=FIGURES)] = (),
    frr: Annotated[tuple[float, ...], option("Give FAR at this FRR, such as 0.05. May repeat.", group=FIGURES)] = (),
    search: Annotated[int, Parameter(group=FIGURES, help="Give the FAR for a search among this many eyes.")] = 1000,
    intervals: Annotated[
        Literal["bootstrap", "parametric"],
        Parameter(group=FIGURES, help="bootstrap resamples eyes; parametric takes pairs as independent."),
    ] = "bootstrap",
    scores: Annotated[
        Path | None, Parameter(group=OUTPUTS, help="Write the distances: .npz, or .csv for bob.measure.")
    ] = None,
    report: Annotated[Path | None, Parameter(group=OUTPUTS, help="Write a one-file HTML report.")] = None,
    report_images: Annotated[bool, option("Put the worst pairs' eyes in the report.", group=OUTPUTS)] = False,
    settings: Settings = (),
    models: ModelFiles = (),
    json: Json = False,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, Parameter(help="Compare on the Dask cluster at this address.")] = None,
) -> None:
    """Give the error rates of a database, for one system or several side by side."""
    from irisstudio.core.metrics.performance import Statistics
    from irisstudio.formats.outputs import check_free
    from irisstudio.formats.pairs import read_pairs
    from irisstudio.formats.scores.reading import ScoreFile
    from irisstudio.workflows.evaluation.plan import Plan, choose_gallery
    from irisstudio.workflows.evaluation.report import write_report
    from irisstudio.workflows.evaluation.run import evaluate_systems, trials_of
    from irisstudio.workflows.evaluation.systems import SHIPPED

    if sum(bool(each) for each in (pairs, probes, gallery)) > 1:
        raise IrisError("Choose one of --pairs, --probes and --gallery.")
    statistics = Statistics(intervals, far or Statistics.fars, frr or Statistics.frrs, search)
    changes = [key_and_value(change, "--versus") for change in versus]
    systems, enrolled = _systems(source, probes, matcher, segmenter, layer, changes, read_scores, models, settings)
    dataset = systems[0].dataset
    enrolled = choose_gallery(dataset.images, gallery) if gallery else enrolled
    files = [*models, *(Path(value) for key, value in changes if key == "model" and value != SHIPPED)]
    methods = [each for system in systems for each in (system.method, system.dataset.segmenter)]
    tell_unused(files, [each for each in methods if not isinstance(each, ScoreFile)])
    plan = Plan(read_pairs(pairs) if pairs else None, enrolled, exclude, split)
    paths = [scores.with_stem(scores.stem + f"-{k + 1}" * bool(k)) for k in range(len(systems))] if scores else []
    inputs = [each for each in (pairs, probes, *read_scores, *files) if each]
    check_free([*paths, report], overwrite, dataset.listing, inputs=inputs)
    if (report or not scores) and not (trials := trials_of(systems, plan)).is_labelled:
        why = trials.why_no_rates()
        raise IrisError(why if report else f"{why.removesuffix('.')}; for the distances alone, give --scores FILE.")
    with progress(jobs) as job:
        results = evaluate_systems(
            systems,
            plan,
            job,
            scores=paths,
            overwrite=overwrite,
            quality=bool(report),
            statistics=statistics,
            executor=scheduler,
        )
    for result, path in zip(results, paths if len(paths) > 1 else (), strict=False):
        tell(f"The scores of {result.name} are in {path}.")
    for failures in {tuple(result.failures.items()) for result in results}:
        tell_failures(dict(failures), len(results[0].images))
    if not results[0].performance:
        tell(results[0].trials.why_no_rates())
    _show(results, json)
    if report:
        write_report(report, results, images=report_images, overwrite=overwrite)


def _systems(
    source: Path,
    probes: Path | None,
    matchers: Names,
    segmenters: Names,
    layers: Names,
    changes: Sequence[tuple[str, str]],
    score_files: Sequence[Path],
    models: Sequence[Path],
    settings: Names,
) -> "tuple[list[System], list[str] | None]":
    """Every matcher on every source of segmentations, then the rest; and the gallery, if there are probes."""
    from irisstudio.core.match import MATCHERS
    from irisstudio.formats.scores.reading import read_scores
    from irisstudio.workflows.configure import matcher_of
    from irisstudio.workflows.dataset import open_dataset
    from irisstudio.workflows.evaluation.plan import with_probes
    from irisstudio.workflows.evaluation.systems import System, crossed

    if segmenters and layers:
        raise IrisError("Choose segmenters or layers, not both; --versus segmenter=NAME sets one beside a layer.")
    if not matchers and (not score_files or segmenters or layers or changes):
        matchers = (MATCHERS.default,)
    dataset = open_dataset(source, models=models)
    created = [matcher_of(name, dataset.models) for name in matchers]
    dataset, gallery = with_probes(dataset, probes) if probes else (dataset, None)
    kind, sources = ("layer", layers) if layers else ("segmenter", segmenters)
    systems = crossed(dataset, created, kind, sources, parse_settings(settings))
    systems += [systems[0].changed(*change) for change in changes]
    dataset = systems[0].dataset if systems else dataset
    return systems + [System(dataset, read_scores(path, dataset.images)) for path in score_files], gallery


def _show(results: "list[Evaluation]", as_json: bool) -> None:
    from irisstudio.workflows.evaluation.tables import comparison_table, own_tables

    first, *others = results
    if as_json:
        summaries = [first.summary(), *(other.summary(first) for other in others)]
        show({"systems": summaries} if others else summaries[0], as_json)
        return
    blocks = [f"{result.name}\n" + "\n\n".join(map(_text, own_tables(result))) for result in results]
    if others and first.performance:
        blocks.append(_text(comparison_table(results)))
    print("\n\n".join(blocks))


def _text(table: "Table") -> str:
    rows = [table.header, *table.rows] if table.header else table.rows
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = [
        "  ".join(f"{cell:{'<>'[k >= table.text_columns]}{widths[k]}}" for k, cell in enumerate(row)) for row in rows
    ]
    return "\n".join([*lines, *table.notes])


@app.command(group=OTHER)
def cache(*, clear: Annotated[bool, option("Remove all that it holds.")] = False, json: Json = False) -> None:
    """Show or clear the cache of projects' templates and distances."""
    from irisstudio.workflows.runtime.cache import Cache

    store = Cache()
    if clear:
        tell(f"Cleared {store.clear() / 1e6:,.1f} MB.")
    show({"folder": str(store.folder), "size_mb": round(store.size() / 1e6), "limit_mb": store.limit // 10**6}, json)
