import pytest

from irisstudio.core.geometry import Ellipse, ParabolaLid, SplineLid
from irisstudio.core.segmentation import Segmentation

ROUGH = Segmentation(
    Ellipse.circle(240, 180, 30),
    Ellipse.circle(240, 180, 100),
    SplineLid(((140, 130), (240, 105), (340, 130))),
    ParabolaLid(-0.002, 0.96, 139.8),
)


@pytest.fixture
def ui(ui):
    """On the whole image, so that every point of it can be clicked."""
    ui.keys("Z")
    return ui


@pytest.fixture
def document(ui):
    """The first image, with known round numbers in place of the proposal."""
    ui.session.current.commit(ROUGH, "Set up")
    ui.settle()
    ui.session.history.done.clear()
    return ui.session.current


@pytest.fixture
def view(ui):
    return ui.workspace.eye_view
