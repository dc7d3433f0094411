"""L-BFGS for a smooth convex loss. SciPy's would add half a second to the first label, and 30 MB to the window."""

from collections import deque
from collections.abc import Callable

import numpy as np

from irisstudio.core.arrays import Array

REMEMBERED_STEPS = 10
LEAST_FALL = 1e-4  # of the fall that the slope promises, for a step to be taken
STEP_LENGTHS = 0.3 ** np.arange(10)  # tried in turn


def minimise(loss_and_slope: Callable[[Array], tuple[float, Array]], start: Array, steps: int) -> Array:
    """The point reached from `start` in so many steps, or sooner if no step lowers the loss."""
    point = start
    loss, slope = loss_and_slope(point)
    history: deque[tuple[Array, Array]] = deque(maxlen=REMEMBERED_STEPS)
    for _ in range(steps):
        direction = -_over_curvature(slope, history)
        for length in STEP_LENGTHS:
            move = length * direction
            new_loss, new_slope = loss_and_slope(point + move)
            if new_loss < loss + LEAST_FALL * (slope @ move):
                break
        else:
            return point
        if move @ (new_slope - slope) > 0:
            history.append((move, new_slope - slope))
        point, loss, slope = point + move, new_loss, new_slope
    return point


def _over_curvature(slope: Array, history: deque[tuple[Array, Array]]) -> Array:
    """The slope times the inverse Hessian, as estimated from each recent move and the change of slope over it."""
    if not history:
        return slope / max(float(np.linalg.norm(slope)), 1.0)
    result = slope.copy()
    shares = []
    for move, change in reversed(history):
        shares.append(move @ result / (move @ change))
        result -= shares[-1] * change
    move, change = history[-1]
    result *= move @ change / (change @ change)
    for move, change in history:
        result += (shares.pop() - change @ result / (move @ change)) * move
    return result
