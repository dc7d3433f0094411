from dataclasses import replace

import numpy as np

from irisstudio.core.geometry import Contour, Ellipse, SplineLid, angles, rim_distance
from irisstudio.core.segment.edges import Edges
from irisstudio.core.segment.fitting import fit_curves
from irisstudio.core.segmentation import Segmentation


def test_a_clicked_contour_stays_smooth_under_the_eyelid():
    circle = Ellipse.circle(0, 0, 100)
    lid = SplineLid.through(np.array([[-100.0, -20], [0, -30], [100, -20]]))
    edges = Edges.of(Segmentation(limbus=circle, upper=lid))
    guessed = edges.hidden_limbus
    wobbling = guessed * (1 + 0.08 * np.cos(8 * np.arctan2(*guessed.T)))[:, None]
    clicks = np.array([[0.0, 108], [66, 66], [-66, 66]])

    limbus = fit_curves(replace(edges, hidden_limbus=wobbling).through(clicks), 0).limbus

    assert isinstance(limbus, Contour)
    top = circle.points(angles(64)[8:25])
    assert np.abs(np.diff(rim_distance(limbus, top), 2)).max() < 0.5
