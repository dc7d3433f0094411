"""Evaluations as tables and charts: the same ones in the terminal, the window and the report."""

import math
from collections.abc import Sequence

import numpy as np

from irisstudio.core.metrics.performance import FEWEST_ERRORS, Interval, Performance, Rate
from irisstudio.core.quality.profile import PAIR_MEASURES
from irisstudio.figures import charts
from irisstudio.figures.chart import Chart
from irisstudio.figures.report import Table
from irisstudio.workflows.evaluation.outcome import Evaluation

NONE, MARK = "–", "†"
TOO_FEW = f"{MARK} Too few pairs: a rate this low means fewer than {FEWEST_ERRORS} errors among them."
INTERVALS = {"bootstrap": "bootstrapped over eyes", "parametric": "parametric, which takes pairs to be independent"}


def percent(fraction: float | None, sign: bool = False) -> str:
    """Two decimals, or two significant digits if those need more."""
    if fraction is None:
        return NONE
    value = round(100 * float(fraction), 9) + 0.0
    decimals = max(2, 1 - math.floor(math.log10(abs(float(f"{value:.2g}"))))) if value else 2
    return f"{value:{'+' * (sign and value != 0)}.{decimals}f}"


def distance_text(distance: float | None) -> str:
    return NONE if distance is None or math.isnan(distance) else f"{distance:#.4g}".rstrip(".")


def _span(interval: Interval | None, sign: bool = False) -> str:
    return " to ".join(percent(end, sign) for end in interval) if interval else NONE


def _label(rate: Rate) -> str:
    return rate.label if rate.supported else f"{rate.label} {MARK}"


def _too_few(performances: Sequence[Performance]) -> list[str]:
    return [TOO_FEW] if any(not rate.supported for each in performances for rate in each.rates.values()) else []


def counts_of(result: Evaluation) -> dict[str, str]:
    summary = result.summary()
    counts = {"Images": f"{summary['images']:,}"}
    counts["Failed images"] = f"{summary['failed']:,} ({summary['failed_percent']:.2f}%)"
    if summary["unlabelled"]:
        counts["Unlabelled, left out"] = f"{summary['unlabelled']:,}"
    if performance := result.performance:
        counts["Genuine pairs"], counts["Impostor pairs"] = (f"{count:,}" for count in performance.counts)
        counts["Pairs with no result"] = f"{performance.no_result:,} ({summary['no_result_percent']:.2f}%)"
        counts["d′"] = NONE if performance.d_prime is None else f"{performance.d_prime:.2f}"
    return counts


def rates_table(performance: Performance) -> Table:
    rows = [
        (
            _label(rate),
            percent(rate.value),
            _span(rate.interval),
            distance_text(rate.threshold),
            percent(rate.without_failures),
        )
        for rate in performance.rates.values()
    ]
    notes = [f"Pairs with no result count as rejected. Intervals are {INTERVALS[performance.statistics.intervals]}."]
    if len(sampled := np.flatnonzero(performance.impostor.decided().weight > 1)):
        notes.append(f"FARs up to {percent(sampled[0] / performance.counts[1])}% are exact; higher ones are sampled.")
    header = "Figure", "%", "95% interval", "Threshold", "Without failures (%)"
    return Table("Rates", header, rows, notes + _too_few([performance]))


def comparison_table(results: Sequence[Evaluation]) -> Table:
    """Every other system against the first."""
    first, rows = results[0], []
    for other in results[1:]:
        for key, (change, interval) in other.differences(first).items():
            assert first.performance and other.performance
            rate, before = other.performance.rates[key], first.performance.rates[key]
            values = percent(before.value), percent(rate.value), percent(change, True), _span(interval, True)
            rows.append((other.name, _label(rate), *values))
    header = "System", "Figure", "Baseline (%)", "%", "Difference", "95% interval"
    note = (
        f"The baseline is {first.name}. Differences are in percentage points. Their intervals are paired, and "
        "bootstrapped over eyes: one that holds 0 shows no difference."
    )
    return Table("Side by side", header, rows, [note, *_too_few(list(_performances(results).values()))], 2)


def split_table(result: Evaluation) -> Table:
    rows, header = [], ["Pairs", "Genuine", "Impostor", "EER (%)", "95% interval", "Threshold"]
    assert result.performance
    at_far = {key: rate.label for key, rate in result.performance.rates.items() if key.startswith("frr_percent_at_far")}
    at_far = dict(list(at_far.items())[len(at_far) // 2 :][:1])
    header += [f"{label} (%)" for label in at_far.values()]
    for name, part in result.splits.items():
        if part:
            eer = part.rates["eer_percent"]
            others = [
                f"{percent(part.rates[key].value)} {MARK * (not part.rates[key].supported)}".strip() for key in at_far
            ]
            counts = (f"{count:,}" for count in part.counts)
            rows.append((name, *counts, percent(eer.value), _span(eer.interval), distance_text(eer.threshold), *others))
    notes = [TOO_FEW] if any(row[-1].endswith(MARK) for row in rows) else []
    if lacking := [name for name, part in result.splits.items() if not part]:
        notes.append(f"No rates, for want of genuine or impostor pairs: {', '.join(lacking)}.")
    return Table(f"By {result.trials.plan.split}", header, rows, notes)


def pairs_table(title: str, pairs: Sequence[tuple[str, str, float]]) -> Table:
    return Table(title, ("Image A", "Image B", "Distance"), [(a, b, distance_text(d)) for a, b, d in pairs], (), 2)


def detail_tables(result: Evaluation, count: int) -> list[Table]:
    """Each row begins with the names of its images."""
    return [
        pairs_table("Worst genuine pairs", result.worst_genuine(count)),
        pairs_table("Worst impostor pairs", result.worst_impostor(count)),
        Table("Failed images", ("Image", "Reason"), list(result.failures.items()), (), 2),
    ]


def own_tables(result: Evaluation) -> list[Table]:
    tables = [Table("Counts", (), list(counts_of(result).items()))]
    if result.performance:
        tables.append(rates_table(result.performance))
    return [*tables, split_table(result)] if result.splits else tables


def _performances(results: Sequence[Evaluation]) -> dict[str, Performance]:
    return {result.name: result.performance for result in results if result.performance}


def shared_charts(results: Sequence[Evaluation]) -> list[Chart]:
    """Those with a line for each system."""
    found = _performances(results)
    return [chart(found) for chart in (charts.det_chart, charts.roc_chart, charts.cmc_chart)] if found else []


def own_charts(result: Evaluation) -> list[Chart]:
    if result.performance is None:
        return []
    made = [charts.histogram_chart(result.performance), charts.threshold_chart(result.performance)]
    for title, of_pairs in (("Rejection by pair quality", True), ("Rejection by image quality", False)):
        if curves := {name: each for name, each in result.rejection.items() if (name in PAIR_MEASURES) == of_pairs}:
            made.append(charts.rejection_chart(title, curves))
    if parts := {name: part for name, part in result.splits.items() if part}:
        made.append(charts.det_chart(parts, f"DET by {result.trials.plan.split}"))
    return made
