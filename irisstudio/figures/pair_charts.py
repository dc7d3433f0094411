"""The plots of one pair: the matcher's curves, and the pair's place among the others."""

from irisstudio.core.diagnosis.study import Distributions, Study
from irisstudio.core.match.base import Comparison
from irisstudio.core.match.evidence import Curves
from irisstudio.figures.chart import GENUINE, IMPOSTOR, Axis, Chart, Rule, Series

AMONG, THIS_PAIR = "Among the project's pairs", "this pair"


def evidence_charts(study: Study) -> list[Chart]:
    return [_curves_chart(each, study.comparison.threshold) for each in study.evidence(Curves)]


def _curves_chart(curves: Curves, threshold: float) -> Chart:
    parts = [(*line, False) for line in curves.lines.items()] + [(*dots, True) for dots in (curves.marks or {}).items()]
    series = [
        Series(name if len(parts) > 1 else "", x, y, number, is_dots=is_dots)
        for number, (name, (x, y), is_dots) in enumerate(parts)
    ]
    is_on_the_matchers_scale = curves.y_label == "Distance"
    rules = [Rule("threshold", threshold, is_vertical=False)] if is_on_the_matchers_scale else []
    up = Axis.around(curves.y_label, [*(each.y for each in series), [each.at for each in rules]])
    return Chart(curves.title, Axis.around(curves.x_label, (each.x for each in series)), up, series, rules)


def distributions_chart(distributions: Distributions, comparison: Comparison) -> Chart:
    edges, kinds = distributions.histograms()
    series = [
        Series(caption, edges, heights, GENUINE if kind == "genuine" else IMPOSTOR)
        for kind, (caption, heights) in kinds.items()
    ]
    rules = [Rule("threshold", comparison.threshold)]
    if comparison.distance is not None:
        rules.append(Rule(THIS_PAIR, comparison.distance, is_dashed=False))
    across = Axis.around("Distance", [edges, [each.at for each in rules]])
    return Chart(AMONG, across, Axis("Pairs (%)", (0, 1.05 * max(each.y.max() for each in series))), series, rules)
