"""The plots of one pair: the matcher's curves, and the pair's place among the others."""

from dataclasses import replace

import numpy as np

from irisstudio.core.diagnosis.study import Distributions, Study
from irisstudio.core.match.base import Comparison
from irisstudio.core.match.evidence import Curves
from irisstudio.figures.chart import GENUINE, IMPOSTOR, Axis, Chart, Rule, Series

AMONG = "Among the project's pairs"
THIS_PAIR = "this pair"
THRESHOLD = "threshold"


def evidence_charts(study: Study) -> list[Chart]:
    return [_curves_chart(each, study.comparison) for each in study.evidence(Curves)]


def _curves_chart(curves: Curves, comparison: Comparison) -> Chart:
    lines = [Series(name, x, y) for name, (x, y) in curves.lines.items()]
    dots = [Series(name, x, y, is_dots=True) for name, (x, y) in (curves.marks or {}).items()]
    parts = lines + dots
    series = [replace(each, number=number) for number, each in enumerate(parts)]
    if len(series) == 1:  # it needs no legend
        series = [replace(series[0], name="")]
    # The threshold says nothing of a curve that is on another scale than the pair's distance.
    distance = np.nan if comparison.distance is None else comparison.distance
    reaches_distance = any(np.isclose(each.y, distance, atol=5e-4).any() for each in series)
    rules = [Rule(THRESHOLD, comparison.threshold, is_vertical=False)] if curves.kind and reaches_distance else []
    up = Axis.around(curves.y_label, [*(each.y for each in series), [each.at for each in rules]])
    across = Axis.around(curves.x_label, (each.x for each in series))
    return Chart(curves.title, across, up, series, rules)


def distributions_chart(distributions: Distributions, comparison: Comparison) -> Chart:
    scale = distributions.scale
    edges, kinds = distributions.histograms()
    series = [
        Series(caption, edges, heights, GENUINE if kind == "genuine" else IMPOSTOR)
        for kind, (caption, heights) in kinds.items()
    ]
    rules = [Rule(THRESHOLD, scale.scores(comparison.threshold))]
    if comparison.distance is not None:
        rules.append(Rule(THIS_PAIR, scale.scores(comparison.distance), is_dashed=False))
    across = Axis.around(scale.title, [edges, [each.at for each in rules]])
    tallest = max(each.y.max() for each in series)
    up = Axis("Pairs (%)", (0, 1.05 * tallest))
    return Chart(AMONG, across, up, series, rules)
