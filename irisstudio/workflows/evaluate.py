"""Evaluating systems on a dataset: encode, compare in tiles, and reduce or write the distances as they come."""

from collections.abc import Callable, Collection, Generator, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from pathlib import Path

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Matcher
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.metrics.performance import Performance, Statistics
from irisstudio.core.metrics.tally import Ranker, Tally
from irisstudio.core.quality.profile import Profiler
from irisstudio.formats.pairs import PairTable, read_pairs
from irisstudio.formats.scores_in import ScoreFile
from irisstudio.formats.scores_out import Sink, bob_writer, is_bob_csv, listed_writer, matrix_writer, put_both_ways
from irisstudio.workflows.cluster import cluster_pool
from irisstudio.workflows.dataset import Dataset, open_dataset
from irisstudio.workflows.encoding import Encoded, Encoder, encode_each
from irisstudio.workflows.evaluation import LARGEST_MATRIX, Evaluation
from irisstudio.workflows.jobs import Job
from irisstudio.workflows.plan import Plan, Trials
from irisstudio.workflows.systems import System, named_apart
from irisstudio.workflows.tiles import Pool, TileRunner, local_pool


def evaluate(
    dataset: Dataset | str | Path,
    matcher: str | Matcher | ScoreFile | None = None,
    job: Job | None = None,
    *,
    pairs: str | Path | Sequence[tuple[str, str]] | None = None,
    gallery: Collection[str] | None = None,
    exclude: Sequence[str] = (),
    split: str | None = None,
    scores: str | Path | None = None,
    quality: bool = False,
    statistics: Statistics | None = None,
    executor: Executor | str | None = None,
) -> Evaluation:
    """One matcher on all pairs, on `pairs` (a list's file, or pairs of names), or on `gallery` against the rest.

    `scores` is a file to write the distances to, and `quality` adds the curves of error against rejection.
    `executor` is any `concurrent.futures` executor or the address of a Dask scheduler; all local cores unless given.
    """
    dataset = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
    if matcher is None or isinstance(matcher, str):
        matcher = MATCHERS.create(matcher or MATCHERS.default, {}, dataset.models)
    plan = Plan(read_pairs(Path(pairs)) if isinstance(pairs, str | Path) else pairs, gallery, tuple(exclude), split)
    systems, paths = [System(dataset, matcher)], [Path(scores)] if scores else []
    return evaluate_systems(
        systems, plan, job, scores=paths, quality=quality, statistics=statistics, executor=executor
    )[0]


def evaluate_systems(
    systems: Sequence[System],
    plan: Plan | None = None,
    job: Job | None = None,
    *,
    scores: Sequence[Path] = (),
    quality: bool = False,
    statistics: Statistics | None = None,
    executor: Executor | str | None = None,
) -> list[Evaluation]:
    """Several systems on the same pairs, each with its file in `scores`. One `Dataset` is segmented once."""
    job, systems = job or Job(), named_apart(systems)
    trials = trials_of(systems, plan or Plan())
    if sum(map(is_bob_csv, scores)) and not trials.is_labelled:
        raise IrisError("A bob.measure CSV needs eye labels; without them, write the scores to an .npz file.")
    with _pool(executor, job) as pool:
        encodings = _encode(systems, trials, quality and trials.is_labelled, job)
        run = _Run(trials, pool, job, statistics or Statistics())
        return [run.evaluate(system, *encodings.pop(system), path) for system, path in zip_longest(systems, scores)]


def trials_of(systems: Sequence[System], plan: Plan) -> Trials:
    """The plan on the systems' images. If it names no pairs, a score file's own pairs or gallery are used."""
    images = systems[0].dataset.images
    if not images:
        raise IrisError("There are no images to evaluate.")
    if any(system.dataset.images != images for system in systems):
        raise IrisError("Systems that stand side by side need the same images.")
    for file in (system.method for system in systems if isinstance(system.method, ScoreFile)):
        if plan.pairs is None and plan.gallery is None:
            names = np.array([image.name for image in file.images], object)
            if file.listed is not None:
                plan = replace(plan, pairs=list(zip(names[file.listed[0]], names[file.listed[1]], strict=True)))
            elif file.gallery is not None:
                plan = replace(plan, gallery=list(names[file.gallery]))
    return Trials(images, plan)


def _pool(executor: Executor | str | None, job: Job) -> AbstractContextManager[Pool]:
    if isinstance(executor, str):
        return cluster_pool(executor)
    return nullcontext(Pool(executor, job.workers)) if executor else local_pool(job.workers)


def _encode(
    systems: Sequence[System], trials: Trials, quality: bool, job: Job
) -> dict[System, tuple[Encoded | None, Encoded | None]]:
    """Each system's templates, unless its scores come from a file, and its quality profiles, if they are wanted."""
    found: dict[System, tuple[Encoded | None, Encoded | None]] = {}
    for dataset in {id(system.dataset): system.dataset for system in systems}.values():
        sharing = [system for system in systems if system.dataset is dataset]
        matchers = {system: system.method for system in sharing if not isinstance(system.method, ScoreFile)}
        encoders: list[Encoder] = [*matchers.values(), *[Profiler()] * quality]
        encoded = encode_each(dataset.subset(trials.images), encoders, job) if encoders else []
        templates = dict(zip(matchers, encoded, strict=False))
        found |= {system: (templates.get(system), encoded[-1] if quality else None) for system in sharing}
    return found


@dataclass(frozen=True)
class _Run:
    trials: Trials
    pool: Pool
    job: Job
    statistics: Statistics

    def evaluate(
        self, system: System, encoded: Encoded | None, profiles: Encoded | None, path: Path | None
    ) -> Evaluation:
        trials, method, runner, threshold = self.trials, system.method, None, None
        tally, ranker = Tally(trials.eyes, trials.total), Ranker(trials.eyes, both_ways=trials.gallery is None)
        done, stage = 0, f"Comparing by {system.name}"

        def report() -> None:
            self.job.report(stage, done, trials.total)

        if isinstance(method, ScoreFile):
            failures, batches = self._from_file(method)
        else:
            assert encoded
            dataset, subset = system.dataset, trials.listed and len(trials.images)
            project = dataset.project and dataset.project.path
            slot = method, dataset.models, dataset.segmenter, dataset.layers, project, subset
            runner, failures = TileRunner(method, encoded, self.pool, slot), encoded.failures
            batches = (Pairs.of(*trials.cells(tile), found) for tile, found in runner.run(trials.tiles(), report))
        with ExitStack() as stack:
            report()
            stack.callback(batches.close)
            every, counted, kept = self._sinks(path, stack)
            counted += [tally.add, ranker.add] if trials.is_labelled else []
            for pairs in batches:
                for sinks, chosen in ((every, pairs), (counted, trials.counted(pairs) if counted else pairs)):
                    for sink in sinks:
                        sink(chosen)
                done += len(pairs)
                report()
        genuine, impostor, performance = tally.genuine(), tally.impostor(), None
        if len(genuine) and len(impostor):
            threshold = None if isinstance(method, ScoreFile) else float(method.threshold)
            performance = Performance(genuine, impostor, trials.eyes, ranker.ranking(), threshold, self.statistics)
        return Evaluation(system, trials, failures, performance, runner.compared if runner else 0, kept(), profiles)

    def _from_file(self, file: ScoreFile) -> tuple[dict[str, str], Generator[Pairs, None, None]]:
        places = {image.name: place for place, image in enumerate(file.images)}
        place = np.array([places[image.name] for image in self.trials.images])
        absent = np.flatnonzero(~np.isin(place, file.present))
        cells = map(self.trials.cells, self.trials.tiles())
        return (
            {self.trials.images[position].name: f"{file.name} has no score for it." for position in absent},
            (Pairs.of(first, second, file.lookup(place[first], place[second])) for first, second in cells),
        )

    def _sinks(self, path: Path | None, stack: ExitStack) -> tuple[list[Sink], list[Sink], Callable[[], Array | None]]:
        """What takes every pair, what takes those that count, and a function that gives the distances kept."""
        trials, size = self.trials, len(self.trials.images)
        counted = [stack.enter_context(bob_writer(path, trials.images))] if path and is_bob_csv(path) else []
        path = None if counted else path
        if trials.listed is not None:
            table = PairTable(*trials.listed)
            sink = stack.enter_context(listed_writer(path, trials.images, table)) if path else table.put
            return [sink], counted, lambda: table.distance
        every = [stack.enter_context(matrix_writer(path, trials.images, trials.gallery))] if path else []
        if size > LARGEST_MATRIX:
            return every, counted, lambda: None
        matrix = np.full((size, size), np.nan, np.float32)
        return [*every, partial(put_both_ways, matrix)], counted, lambda: matrix
