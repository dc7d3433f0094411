import gc

import numpy as np

from irisstudio.gui.views.plot import Plot


def test_a_plot_can_be_drawn_again_with_rules_and_keeps_its_axes_unscaled(qtbot):
    qtbot.addWidget(plot := Plot())
    plot.show()
    for top in (0.005, 0.5, 20):
        plot.start("<b>", "x", "y")
        plot.add_line(np.array([0, top]), np.array([0, top]), "<i>")
        plot.add_rule(top / 2, "{threshold}")
        plot.grab()
        gc.collect()
        assert plot.item.getAxis("left").autoSIPrefixScale == 1
    assert [name.text for _, name in plot.legend.items] == ["&lt;i&gt;"]
