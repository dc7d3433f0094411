"""Evaluating systems on a dataset: encode, compare in tiles, and reduce or write the distances as they come."""

from collections.abc import Collection, Generator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any, overload

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.match.base import Encoder, Matcher
from irisstudio.core.methods.registry import is_reference
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.metrics.performance import Performance, Statistics
from irisstudio.core.metrics.quality_profile import Profiler
from irisstudio.core.metrics.tally import Ranker, Tally
from irisstudio.formats.listings.pairs import PairTable, read_pairs
from irisstudio.formats.outputs import check_free
from irisstudio.formats.scores.reading import ScoreFile, read_scores
from irisstudio.formats.scores.writing import (
    Sink,
    add_provenance,
    bob_writer,
    is_bob_csv,
    matrix_writer,
    put_both_ways,
    write_listed,
)
from irisstudio.workflows.configure import MatcherChoice, matcher_of
from irisstudio.workflows.datasets.dataset import Dataset, Source, open_dataset
from irisstudio.workflows.evaluation.cluster import cluster_pool
from irisstudio.workflows.evaluation.encoding import Encoded, encode_each
from irisstudio.workflows.evaluation.outcome import Evaluation, Evaluations
from irisstudio.workflows.evaluation.plan import Plan, Trials
from irisstudio.workflows.evaluation.scored import LARGEST_MATRIX
from irisstudio.workflows.evaluation.systems import System, named_apart
from irisstudio.workflows.evaluation.tiles import LocalPool, Pool, TileRunner
from irisstudio.workflows.runtime.jobs import Job

Batches = Generator[Pairs, None, None]
Scorer = MatcherChoice | Path | ScoreFile
"""What gives a system its distances."""


@overload
def evaluate(source: Source, matcher: Scorer = None, job: Job | None = None, **options: Any) -> Evaluation: ...
@overload
def evaluate(
    source: Source,
    matcher: list[Any] | tuple[Scorer, ...] | Mapping[str, Scorer],
    job: Job | None = None,
    **options: Any,
) -> Evaluations: ...
def evaluate(  # type: ignore[misc]
    source: Source,
    matcher: Scorer | Sequence[Scorer] | Mapping[str, Scorer] = None,
    job: Job | None = None,
    *,
    pairs: str | Path | Sequence[tuple[str, str]] | None = None,
    gallery: Collection[str] | None = None,
    exclude: Sequence[str] = (),
    split: str | None = None,
    scores: str | Path | Sequence[str | Path] | None = None,
    overwrite: bool = False,
    quality: bool = False,
    statistics: Statistics | None = None,
    executor: Executor | str | None = None,
) -> Evaluation | Evaluations:
    """Measure the error rates of a matcher, or of several on the same pairs.

    Parameters
    ----------
    source
        A folder, a list, a project, a dataset or the paths of some images. Error rates need eye labels.
    matcher
        A matcher, or the `Path` of a file of another algorithm's scores. A list compares several, and a dict also
        names them.
    job
        For progress and cancelling.
    pairs
        Compare only these: the file of a pair list, or pairs of image names. All pairs unless given.
    gallery
        The names of some images, against which all the others are compared.
    exclude
        Pairs to leave out of the rates, by a column of the list: `same:session` or `different:sensor`.
    split
        A column by whose values the rates are also given.
    scores
        A file to write the distances to, or one for each matcher.
    overwrite
        Replace such a file if it exists.
    quality
        Also measure the images, for the curves of error against discard.
    statistics
        Which rates and which kind of interval to give.
    executor
        A `concurrent.futures` executor, or the address of a Dask scheduler, to compare the pairs on.

    Returns
    -------
    Evaluation
        It has `summary()`, `plot()`, `to_frame()`, the images' `failures`, and `distance`: an (n, n) float32 matrix
        with NaN for no result. For several matchers, a list of these that also has `plot()` and `to_frame()`.

    Raises
    ------
    IrisError
        If the source, a list or a matcher cannot be used. A bad image does not raise, but is one of the `failures`.

    Examples
    --------
    >>> paths = sorted(Path("eyes/images").glob("00[12]-*/*.png"))
    >>> results = irisstudio.evaluate(paths, {"ours": "cascade", "classic": "daugman"})
    >>> [(each.name, each.summary()["eer_percent"]) for each in results]
    [('ours', 0.0), ('classic', 0.0)]
    """
    dataset = open_dataset(source)
    is_one = False
    if isinstance(matcher, Mapping):
        systems = [_system(dataset, each, title) for title, each in matcher.items()]
    elif isinstance(matcher, Sequence) and not isinstance(matcher, str):
        systems = [_system(dataset, each) for each in matcher]
    else:
        systems = [_system(dataset, matcher)]
        is_one = True
    if isinstance(scores, str | PathLike):
        scores = [scores]
    paths = [Path(each) for each in scores or () if each]
    if not systems:
        raise IrisError("The list of matchers is empty.")
    if paths and len(paths) != len(systems):
        raise IrisError(f"scores needs a file for each matcher, and has {len(paths)} for {len(systems)}.")
    if isinstance(pairs, str | Path):
        pairs = read_pairs(Path(pairs))
    plan = Plan(pairs, gallery, tuple(exclude), split)
    results = evaluate_systems(
        systems, plan, job, scores=paths, overwrite=overwrite, quality=quality, statistics=statistics, executor=executor
    )
    return results[0] if is_one else Evaluations(results)


def _system(dataset: Dataset, scorer: Scorer, title: str = "") -> System:
    """The models that a matcher was given count for its own images only."""
    if isinstance(scorer, ScoreFile):
        return System(dataset, scorer, title)
    if isinstance(scorer, Path) and not is_reference(scorer.name):
        return System(dataset, read_scores(scorer, dataset.images), title)
    matcher = matcher_of(str(scorer) if isinstance(scorer, Path) else scorer, dataset.models)
    return System(open_dataset(dataset, models=matcher.models.chosen), matcher, title)


def evaluate_systems(
    systems: Sequence[System],
    plan: Plan | None = None,
    job: Job | None = None,
    *,
    scores: Sequence[Path] = (),
    overwrite: bool = False,
    quality: bool = False,
    statistics: Statistics | None = None,
    executor: Executor | str | None = None,
) -> list[Evaluation]:
    """Several systems on the same pairs, each with its file in `scores`. One `Dataset` is segmented once."""
    job = job or Job()
    systems = named_apart(systems)
    trials = trials_of(systems, plan or Plan())
    check_free(scores, overwrite, systems[0].dataset.listing)
    if any(map(is_bob_csv, scores)) and not trials.is_labelled:
        raise IrisError("A bob.measure CSV needs eye labels; without them, write the scores to an .npz file.")
    with _pool(executor, job) as pool:
        encodings = _encode(systems, trials, quality and trials.is_labelled, job)
        return [
            _Run(system, trials, job).evaluate(encodings.pop(system), pool, path, statistics or Statistics())
            for system, path in zip_longest(systems, scores)
        ]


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


def _pool(executor: Executor | str | None, job: Job) -> AbstractContextManager[Pool | None]:
    """The pool for the user's executor or cluster; None for this machine's own cores."""
    if isinstance(executor, str):
        return cluster_pool(executor)
    return nullcontext(Pool(executor, job.workers) if executor else None)


@dataclass(frozen=True)
class _Encodings:
    templates: Encoded | None
    """None if the system's scores come from a file."""
    profiles: Encoded | None
    """The images' quality, if that is wanted."""


def _encode(systems: Sequence[System], trials: Trials, quality: bool, job: Job) -> dict[System, _Encodings]:
    """Systems that share a dataset share one pass over its images."""
    found = {}
    for dataset in {id(system.dataset): system.dataset for system in systems}.values():
        sharing = [system for system in systems if system.dataset is dataset]
        matchers = {system: system.method for system in sharing if not isinstance(system.method, ScoreFile)}
        encoders: list[Encoder] = list(matchers.values())
        if quality:
            encoders.append(Profiler())
        encoded = encode_each(dataset.subset(trials.images), encoders, job) if encoders else []
        profiles = encoded.pop() if quality else None
        templates = dict(zip(matchers, encoded, strict=True))
        for system in sharing:
            found[system] = _Encodings(templates.get(system), profiles)
    return found


@dataclass
class _Run:
    """One system's pass over the pairs."""

    system: System
    trials: Trials
    job: Job
    done: int = 0
    compared: int = 0

    def evaluate(self, encoded: _Encodings, pool: Pool | None, path: Path | None, statistics: Statistics) -> Evaluation:
        """Compare the pairs or look up their scores, write them to `path` if given, and work out the rates."""
        trials = self.trials
        method = self.system.method
        if isinstance(method, ScoreFile):
            threshold = None
            failures = self._absent_from(method)
            batches = self._read(method)
        else:
            assert encoded.templates
            threshold = float(method.threshold)
            failures = encoded.templates.failures
            batches = self._compare(method, encoded.templates, pool)
        tally = Tally(trials.eyes, trials.total)
        ranker = Ranker(trials.eyes, both_ways=trials.gallery is None)
        kept = self._feed(batches, [tally.add, ranker.add] if trials.is_labelled else [], path)
        genuine, impostor = tally.genuine(), tally.impostor()
        performance = None
        if len(genuine) and len(impostor):
            ranking = ranker.ranking()
            scale = self.system.scale
            performance = Performance(genuine, impostor, trials.eyes, ranking, threshold, statistics, scale)
        result = Evaluation(self.system, trials, failures, performance, self.compared, kept, encoded.profiles)
        if path:
            add_provenance(path, result.provenance)
        return result

    def _report(self) -> None:
        self.job.report(f"Comparing by {self.system.name}", self.done, self.trials.total)

    def _compare(self, matcher: Matcher, encoded: Encoded, pool: Pool | None) -> Batches:
        trials = self.trials
        with nullcontext(pool) if pool else LocalPool(self.job.workers, trials.total, encoded.templates) as in_use:
            runner = TileRunner(matcher, encoded, in_use, self._cache_slot(matcher))
            for tile, distance in runner.run(trials.tiles(matcher.cost), self._report):
                yield Pairs.of(*trials.cells(tile), distance)
        self.compared = runner.compared

    def _cache_slot(self, matcher: Matcher) -> object:
        """What tells this system's cached tiles from those of the others that a user keeps going back to."""
        dataset = self.system.dataset
        return {
            "matcher": (matcher.cache_key(), dataset.models.only(matcher.model_kinds)),
            "segmentations": (dataset.layers, dataset.segmenter and dataset.segmenter.cache_key()),
            "project": dataset.project and dataset.project.path,
            "listed images": self.trials.listed and len(self.trials.images),
        }

    def _places_in(self, file: ScoreFile) -> Array:
        """Where each image of the trials is among those that the file was read with."""
        places = {image.name: place for place, image in enumerate(file.images)}
        if any(image.name not in places for image in self.trials.images):
            raise IrisError(f"{file.name} was read for other images than these.")
        return np.array([places[image.name] for image in self.trials.images])

    def _absent_from(self, file: ScoreFile) -> dict[str, str]:
        absent = np.flatnonzero(~np.isin(self._places_in(file), file.present))
        return {self.trials.images[position].name: f"{file.name} has no score for it." for position in absent}

    def _read(self, file: ScoreFile) -> Batches:
        place = self._places_in(file)
        for first, second in map(self.trials.cells, self.trials.tiles()):
            yield Pairs.of(first, second, file.lookup(place[first], place[second]))

    def _feed(self, batches: Batches, reducers: list[Sink], path: Path | None) -> Array | None:
        """Give the pairs that count to the reducers, and write the file. Returns the distances, if they are kept."""
        trials = self.trials
        size = len(trials.images)
        matrix = None
        table = PairTable(*trials.listed) if trials.listed else None
        with ExitStack() as stack, closing(batches):
            keepers: list[Sink] = [table.put] if table else []
            if not table and size <= LARGEST_MATRIX:
                matrix = np.full((size, size), np.nan, np.float32)
                keepers.append(partial(put_both_ways, matrix))
            if path and is_bob_csv(path):
                reducers = [*reducers, stack.enter_context(bob_writer(path, trials.images))]
            elif path and not table:
                keepers.append(stack.enter_context(matrix_writer(path, trials.images, trials.gallery)))
            self._report()
            for pairs in batches:
                for keep in keepers:
                    keep(pairs)
                counted = trials.counted(pairs) if reducers else pairs
                for reduce in reducers:
                    reduce(counted)
                self.done += len(pairs)
                self._report()
        if path and table and not is_bob_csv(path):
            write_listed(path, trials.images, table)
        return table.distance if table else matrix
