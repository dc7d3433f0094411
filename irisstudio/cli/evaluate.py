"""`irisstudio evaluate`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

from irisstudio.cli.app import (
    IMAGES,
    AsJson,
    Cores,
    Input,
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
    name: Annotated[Names, option("What to call the systems, in their order. May repeat.", group=SYSTEMS)] = (),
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
    measure: Annotated[
        Names,
        option("A quality measure to plot error against discard by, such as sharpness. May repeat.", group=FIGURES),
    ] = (),
    discard_fmr: Annotated[float, Parameter(group=FIGURES, help="The FMR of error against discard.")] = 1e-3,
    scores: Annotated[
        Path | None, Parameter(group=OUTPUTS, help="Write the distances: .npz, or .csv for bob.measure.")
    ] = None,
    report: Annotated[Path | None, Parameter(group=OUTPUTS, help="Write a one-file HTML report.")] = None,
    report_images: Annotated[bool, option("Put the worst pairs' eyes in the report.", group=OUTPUTS)] = False,
    export: Annotated[
        Path | None,
        Parameter(
            group=OUTPUTS, help="Write into this folder every plot with its data, and every table as LaTeX and CSV."
        ),
    ] = None,
    figure_format: Annotated[Literal["pdf", "svg", "png"], Parameter(group=OUTPUTS, help="Of exported plots.")] = "pdf",
    columns: Annotated[Literal[1, 2], Parameter(group=OUTPUTS, help="Exported plots' width, in a page's columns.")] = 1,
    show_paths: Annotated[bool, option("Name images with their folders in reports and tables.", group=OUTPUTS)] = False,
    settings: Settings = (),
    models: ModelFiles = (),
    json: AsJson = False,
    overwrite: Overwrite = False,
    jobs: Cores = None,
    scheduler: Annotated[str | None, Parameter(help="Compare on the Dask cluster at this address.")] = None,
) -> None:
    """Give the error rates of a database, for one system or several side by side."""
    from irisstudio.core.metrics.performance import Statistics
    from irisstudio.formats.listings.pairs import read_pairs
    from irisstudio.formats.outputs import check_free
    from irisstudio.formats.scores.reading import ScoreFile
    from irisstudio.workflows.evaluation.measures import check_measures
    from irisstudio.workflows.evaluation.paper import PROVENANCE_FILE, write_all
    from irisstudio.workflows.evaluation.plan import Plan, choose_gallery
    from irisstudio.workflows.evaluation.report import write_report
    from irisstudio.workflows.evaluation.run import evaluate_systems, trials_of
    from irisstudio.workflows.evaluation.systems import SHIPPED, renamed, why_no_rates

    if sum(bool(each) for each in (pairs, probes, gallery)) > 1:
        raise IrisError("Choose one of --pairs, --probes and --gallery.")
    statistics = Statistics(intervals, far or Statistics.fars, frr or Statistics.frrs, search, discard_fmr)
    measures = check_measures(measure)
    changes = [key_and_value(change, "--versus") for change in versus]
    systems, enrolled = _systems(source, probes, matcher, segmenter, layer, changes, read_scores, models, settings)
    systems = renamed(systems, name)
    dataset = systems[0].dataset
    enrolled = choose_gallery(dataset.images, gallery) if gallery else enrolled
    plan = Plan(read_pairs(pairs) if pairs else None, enrolled, exclude, split)

    model_files = [*models, *(Path(value) for key, value in changes if key == "model" and value != SHIPPED)]
    matchers = [system.method for system in systems if not isinstance(system.method, ScoreFile)]
    segmenters = [system.dataset.segmenter for system in systems]
    needs_quality = bool(report or export or measures)
    tell_unused(model_files, [*matchers, *segmenters], reads=["quality"] if needs_quality else [])
    score_paths = _score_paths(scores, len(systems)) if scores else []
    outputs = [*score_paths, report, export and export / PROVENANCE_FILE]
    check_free(outputs, overwrite, dataset.listing, inputs=[pairs, probes, *read_scores, *model_files])
    if needs_quality or not scores:
        trials = trials_of(systems, plan)
        if not trials.is_labelled:
            advice = "" if needs_quality else " For the distances alone, give --scores FILE."
            raise IrisError(why_no_rates(systems[0], trials) + advice)

    with progress(jobs) as job:
        results = evaluate_systems(
            systems,
            plan,
            job,
            scores=score_paths,
            overwrite=overwrite,
            quality=needs_quality,
            statistics=statistics,
            executor=scheduler,
        )
    _tell_about(results, score_paths)
    _show(results, json, with_measures=bool(measures))
    if report:
        write_report(report, results, images=report_images, paths=show_paths, measures=measures, overwrite=overwrite)
    if export:
        write_all(
            export,
            results,
            ending=figure_format,
            columns=columns,
            measures=measures,
            paths=show_paths,
            overwrite=overwrite,
        )


def _score_paths(first: Path, count: int) -> list[Path]:
    return [first, *(first.with_stem(f"{first.stem}-{number}") for number in range(2, count + 1))]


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
    from irisstudio.workflows.datasets.dataset import open_dataset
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


def _tell_about(results: "Sequence[Evaluation]", score_paths: Sequence[Path]) -> None:
    if len(score_paths) > 1:
        for result, path in zip(results, score_paths, strict=True):
            tell(f"The scores of {result.name} are in {path}.")
    for failures in dict.fromkeys(tuple(result.failures.items()) for result in results):
        tell_failures(dict(failures), len(results[0].images))
    for note in dict.fromkeys(note for result in results for note in result.notes):
        tell(note)
    if not results[0].performance:
        tell(results[0].why_no_rates)


def _show(results: "Sequence[Evaluation]", as_json: bool, *, with_measures: bool) -> None:
    """Print the results as JSON or as tables."""
    from irisstudio.figures.table import table_text
    from irisstudio.workflows.evaluation.tables import own_tables, shared_tables

    first, *others = results
    if as_json:
        summaries = [first.summary(), *(other.summary(first) for other in others)]
        show({"systems": summaries} if others else summaries[0], as_json)
        return
    blocks = []
    for result in results:
        tables = own_tables(result)
        tables["counts"] = replace(tables["counts"], notes=[result.labelling])  # the other notes have been told
        blocks.append(f"{result.name}\n" + "\n\n".join(map(table_text, tables.values())))
    is_wanted = {"systems": bool(others), "differences": True, "discard": with_measures}
    blocks += [table_text(table) for kind, table in shared_tables(results).items() if is_wanted[kind]]
    print("\n\n".join(blocks))
