import gc

import numpy as np

from irisstudio.figures.chart import Axis, Chart, Rule, Series
from irisstudio.gui import steps
from irisstudio.gui.views.chart_view import ChartView


def chart(top):
    axis, line = Axis("<b>", (0, top)), np.array([0, top])
    return Chart("title", axis, axis, [Series("<i>", line, line)], [Rule("{threshold}", top / 2)])


def test_a_plot_can_be_drawn_again_with_rules_and_keeps_its_axes_unscaled(qtbot):
    qtbot.addWidget(view := ChartView())
    view.show()
    for top in (0.005, 0.5, 20):
        view.set_contents({"only": chart(top)})
        qtbot.waitUntil(steps.are_done)
        view.grab()
        gc.collect()
        assert view.plot.frame.axis("left").autoSIPrefixScale == 1
        assert view.plot.box.viewRange() == [[0, top], [0, top]]
    assert view.legend.names == ["<i>", "{threshold}"]
    assert view.legend.heightForWidth(120) > view.legend.heightForWidth(600)


def test_the_chosen_plot_comes_back_when_it_is_offered_again(qtbot):
    qtbot.addWidget(view := ChartView(1))
    view.set_contents(three := {"a": chart(1), "b": chart(2), "c": "Nothing yet."})
    assert view.chart is three["b"]
    view.choose("c")
    view.set_contents({"a": three["a"]})
    assert view.chart is three["a"]
    view.set_contents(three)
    assert view.plot.content == "Nothing yet."


def test_a_longer_axis_label_is_centred_again(qtbot):
    qtbot.addWidget(view := ChartView())
    view.show()
    for text in ("x", "A much longer label"):
        view.set_contents({"only": Chart("only", Axis(text, (0, 1)), Axis("y", (0, 1)))})
        qtbot.waitUntil(steps.are_done)
        view.grab()
    axis = view.plot.frame.axis("bottom")
    assert abs(axis.label.mapRectToParent(axis.label.boundingRect()).center().x() - axis.width() / 2) < 2
