"""The tables of evaluations, by name: the same ones in the terminal, the window, the report and exported files."""

import math
from collections.abc import Sequence

import numpy as np

from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.discard import AREA_LIMIT
from irisstudio.core.metrics.performance import (
    EER,
    FEWEST_ERRORS,
    FEWEST_EYES,
    FIRST_RANK,
    Performance,
    Rate,
    percent_text,
)
from irisstudio.core.metrics.rates import Interval
from irisstudio.figures.table import DAGGER, NONE, Number, Table
from irisstudio.workflows.evaluation.measures import measure_titles
from irisstudio.workflows.evaluation.scored import WORST, ScoredSystem
from irisstudio.workflows.privacy import names_without_folders

TOO_FEW = f"Too few pairs: a rate this low means fewer than {FEWEST_ERRORS} errors among them."
NO_INTERVAL = "cannot be estimated"
WHY_NO_INTERVAL = f"An interval needs genuine pairs of at least {FEWEST_EYES} eyes that differ in their errors."
INTERVALS = {"bootstrap": "bootstrapped over eyes", "parametric": "parametric, which takes pairs to be independent"}
INTERVAL = "95% interval"

# Cells


def percent(fraction: float | None, sign: bool = False) -> Number:
    """Two decimals, or two significant digits if those need more."""
    if fraction is None:
        return Number(NONE, None)
    value = round(100 * float(fraction), 9) + 0.0
    if value == 0:
        return Number("0.00", value)
    leading_digit = math.floor(math.log10(abs(float(f"{value:.2g}"))))
    decimals = max(2, 1 - leading_digit)
    return Number(f"{value:{'+' if sign else ''}.{decimals}f}", value)


def score_text(score: float | None) -> Number:
    if score is None or math.isnan(score):
        return Number(NONE, None)
    return Number(f"{score:#.4g}".rstrip("."), score)


def interval_text(interval: Interval | None, sign: bool = False) -> Number:
    if interval is None:
        return Number(NO_INTERVAL, None, None)
    low, high = (percent(end, sign) for end in interval)
    return Number(f"{low} to {high}", *low.values, *high.values)


def _label(rate: Rate) -> str:
    return rate.label if rate.supported else f"{rate.label} {DAGGER}"


def _marked_value(rate: Rate) -> Number:
    """A rate in per cent, with a dagger if there are too few pairs to measure it."""
    value = percent(rate.value)
    return value if rate.supported else Number(f"{value} {DAGGER}", *value.values)


def _threshold(performance: Performance, rate: Rate) -> Number:
    return score_text(performance.scale.score(rate.threshold))


def _d_prime(performance: Performance) -> Number:
    return Number(NONE if performance.d_prime is None else f"{performance.d_prime:.2f}", performance.d_prime)


def _count_of(count: int, whole: int) -> Number:
    return Number(f"{count:,} ({100 * count / whole:.2f}%)" if count else "0", count)


def _why_no_interval(intervals: Sequence[Interval | None]) -> list[str]:
    return [WHY_NO_INTERVAL] if None in intervals else []


# One system


def counts_table(result: ScoredSystem) -> Table:
    counts = {
        "Images": Number.whole(len(result.images)),
        "Failed images": _count_of(len(result.failures), len(result.images)),
    }
    if result.unlabelled:
        counts["Unlabelled, left out"] = Number.whole(result.unlabelled)
    if performance := result.performance:
        genuine, impostor = performance.counts
        counts["Genuine pairs"] = Number.whole(genuine)
        counts["Impostor pairs"] = Number.whole(impostor)
        counts["Pairs with no result"] = _count_of(performance.no_result, genuine + impostor)
        counts["d′"] = _d_prime(performance)
    return Table("Counts", (), list(counts.items()), [result.without_folders(result.labelling), *result.notes])


def rates_table(performance: Performance) -> Table:
    header = ["Figure", "%", INTERVAL, "Threshold"]
    rates = list(performance.rates.values())
    rows = [
        [_label(rate), percent(rate.value), interval_text(rate.interval), _threshold(performance, rate)]
        for rate in rates
    ]
    if performance.no_result:
        header.append("Without failures (%)")
        rows = [[*row, percent(rate.without_failures)] for row, rate in zip(rows, rates, strict=True)]
    method = INTERVALS[performance.statistics.intervals]
    notes = [performance.scale.rule, f"Pairs with no result count as rejected. Intervals are {method}."]
    notes += _why_no_interval([rate.interval for rate in rates]) + _sampling_notes(performance)
    return Table("Rates", header, rows, notes, footnote=TOO_FEW)


def _sampling_notes(performance: Performance) -> list[str]:
    notes = []
    worst_first = performance.genuine.decided().weight[::-1], performance.impostor.decided().weight
    for name, weights, count in zip(("FRR", "FAR"), worst_first, performance.counts, strict=True):
        if len(sampled := np.flatnonzero(weights > 1)):
            notes.append(f"{name}s up to {percent(sampled[0] / count)}% are exact; higher ones are sampled.")
    return notes


def split_table(result: ScoredSystem, whole: Performance) -> Table:
    key = whole.headline_key
    header = "Pairs", "Genuine", "Impostor", "EER (%)", INTERVAL, "Threshold", f"{whole.rates[key].label} (%)"
    parts = {name: part for name, part in result.splits.items() if part}
    rows = []
    for name, part in parts.items():
        eer = part.rates[EER]
        eer_cells = percent(eer.value), interval_text(eer.interval), _threshold(part, eer)
        rows.append((name, *map(Number.whole, part.counts), *eer_cells, _marked_value(part.rates[key])))
    notes = _why_no_interval([part.rates[EER].interval for part in parts.values()])
    if lacking := [name for name in result.splits if name not in parts]:
        notes.append(f"These have no rates, because they lack genuine or impostor pairs: {', '.join(lacking)}.")
    return Table(f"By {result.trials.plan.split}", header, rows, notes, footnote=TOO_FEW)


def own_tables(result: ScoredSystem) -> dict[str, Table]:
    tables = {"counts": counts_table(result)}
    if result.performance:
        tables["rates"] = rates_table(result.performance)
        if result.splits:
            tables["split"] = split_table(result, result.performance)
    return tables


def shown_names(result: ScoredSystem, paths: bool) -> dict[str, str]:
    """What to call each image: its own name, or with `paths` off, a name that holds no folder."""
    names = [image.name for image in result.images]
    return dict(zip(names, names if paths else names_without_folders(names), strict=True))


def image_tables(result: ScoredSystem, count: int = WORST, *, paths: bool = False) -> dict[str, Table]:
    """The tables that name images. Their first `text_columns` cells are the names, but for a failure's reason."""
    shown = shown_names(result, paths)

    def pairs_table(title: str, pairs: Sequence[tuple[str, str, float]]) -> Table:
        rows = [(shown[a], shown[b], score_text(score)) for a, b, score in pairs]
        return Table(title, ("Image A", "Image B", result.scale.title), rows, text_columns=2)

    failures = [(shown[name], result.reason_for(name, paths=paths)) for name in result.failures]
    return {
        "worst-genuine": pairs_table("Worst genuine pairs", result.worst_genuine(count)),
        "worst-impostor": pairs_table("Worst impostor pairs", result.worst_impostor(count)),
        "failed-images": Table("Failed images", ("Image", "Reason"), failures, text_columns=2),
    }


# Several systems


def systems_table(performances: dict[str, Performance]) -> Table:
    """A row for each system, with the figures that papers quote. The first system's `statistics` choose them."""
    first = next(iter(performances.values()))
    key = first.headline_key
    header = "System", "EER (%)", INTERVAL, f"{first.rates[key].label} (%)", "Rank 1 (%)", "d′"
    rows, intervals = [], []
    for name, performance in performances.items():
        rates = performance.with_statistics(first.statistics).rates
        eer_cells = percent(rates[EER].value), interval_text(rates[EER].interval)
        first_rank = percent(rates[FIRST_RANK].value if FIRST_RANK in rates else None)
        rows.append((name, *eer_cells, _marked_value(rates[key]), first_rank, _d_prime(performance)))
        intervals.append(rates[EER].interval)
    notes = [f"{_pair_counts(performances)} Pairs with no result count as rejected.", *_why_no_interval(intervals)]
    return Table("Systems", header, rows, notes, footnote=TOO_FEW)


def _pair_counts(performances: dict[str, Performance]) -> str:
    """How many pairs the rates rest on: once, or for each system in turn if they differ."""
    counts = [each.counts for each in performances.values()]
    if len(set(counts)) == 1:
        counts = counts[:1]
    genuine, impostor = (" / ".join(f"{count:,}" for count in kind) for kind in zip(*counts, strict=True))
    return f"Genuine pairs: {genuine}. Impostor pairs: {impostor}."


def differences_table(results: Sequence[ScoredSystem]) -> Table:
    """Every other system against the first."""
    baseline, *others = results
    rows, intervals = [], []
    for other in others:
        for key, (change, interval) in other.differences(baseline).items():
            assert baseline.performance and other.performance
            rate = other.performance.rates[key]
            before_and_after = percent(baseline.performance.rates[key].value), percent(rate.value)
            difference = percent(change, sign=True), interval_text(interval, sign=True)
            rows.append((other.name, _label(rate), *before_and_after, *difference))
            intervals.append(interval)
    header = "System", "Figure", "Baseline (%)", "%", "Difference", INTERVAL
    note = (
        f"The baseline is {baseline.name}. Differences are in percentage points. Their intervals are paired, and "
        "bootstrapped over eyes: one that holds 0 shows no difference."
    )
    return Table("Differences", header, rows, [note, *_why_no_interval(intervals)], text_columns=2, footnote=TOO_FEW)


def discard_table(results: Sequence[ScoredSystem]) -> Table:
    """Every quality measure's partial area for each system, the first system's best measure first."""
    first = results[0]
    assert first.performance
    titles = measure_titles()
    best_first = sorted(first.discard, key=lambda measure: first.discard[measure].partial_area)
    rows = []
    for key in best_first:
        areas = [percent(result.discard[key].partial_area) for result in results]
        rows.append((titles[key], *areas))
    rows.append(("Nothing discarded", *(percent(result.best_discard.fnmr[0]) for result in results)))
    rows.append(("Best possible", *(percent(result.best_discard.partial_area) for result in results)))
    note = (
        f"pAUC is the mean FNMR while up to {AREA_LIMIT:.0%} of the genuine pairs are discarded, worst quality first, "
        f"at the threshold for an FMR of {percent_text(first.performance.statistics.discard_far)}. Lower is better."
    )
    header = "pAUC by measure", *(f"{result.name} (%)" for result in results)
    return Table("Quality measures", header, rows, [note])


def shared_tables(results: Sequence[ScoredSystem]) -> dict[str, Table]:
    performances = {result.name: result.performance for result in results if result.performance}
    if not performances:
        return {}
    tables = {"systems": systems_table(performances)}
    if len(results) > 1 and all(map(results[0].has_pairs_of, results[1:])):
        tables["differences"] = differences_table(results)
    if measured := [result for result in results if result.discard]:
        tables["discard"] = discard_table(measured)
    return tables


def table_named(results: Sequence[ScoredSystem], kind: str, count: int = WORST, *, paths: bool = False) -> Table:
    """A table of all the systems, or one of the first system's own."""
    first = results[0]
    tables = shared_tables(results) | own_tables(first) | image_tables(first, count, paths=paths)
    if kind in tables:
        return tables[kind]
    if not first.performance:
        raise IrisError(first.why_no_rates)
    raise IrisError(f"This evaluation has no table named '{kind}'; it has {', '.join(tables)}.")
