"""A closed signal as lines between its extrema, thinned by least-cost edge contraction (Kim and Cho, eq. 3)."""

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.support.jit import kernel

FEWEST_NODES = 4
HEIGHT = 4.0  # samples to a standard deviation of the signal: distances to a line need one unit for both axes


def extrema(signal: Array) -> Array:
    rises = np.diff(signal, append=signal[:1]) > 0
    return np.flatnonzero(rises != np.roll(rises, 1))


def nodes_of(signal: Array, keep: float) -> tuple[Array, Array]:
    """Positions and values of the nodes that are left when the share `keep` of the extrema remains."""
    at = extrema(signal)
    scale = HEIGHT / (signal.std() or 1.0)
    if len(at) <= FEWEST_NODES:
        at = np.union1d(at, [0])
        return at.astype(float), signal[at]
    x, y = contract(at.astype(float), signal[at] * scale, len(signal), max(round(keep * len(at)), FEWEST_NODES))
    return x % len(signal), y / scale


def through_nodes(x: Array, y: Array, size: int) -> Array:
    return np.asarray(np.interp(np.arange(size), x, y, period=size))


@kernel
def _target(first: Array, second: Array, width: float, y: float) -> tuple[float, float, float]:
    """The point between two nodes with the least weighted squared distance to their lines, and that cost.

    A quadric is (xx, xy, yy, x, y, 1) about its own node. The result is relative to the first node, and the second
    lies at (width, y) from it.
    """
    # The sum of the two quadrics, about the first node.
    xx = first[0] + second[0]
    xy = first[1] + second[1]
    yy = first[2] + second[2]
    gx = first[3] + second[3] - second[0] * width - second[1] * y
    gy = first[4] + second[4] - second[1] * width - second[2] * y
    # Its lowest point, kept between the nodes.
    determinant = max(xx * yy - xy * xy, 1e-9)
    right = min(max((xy * gy - yy * gx) / determinant, 0.0), width)
    up = -(gy + xy * right) / yy
    return right, up, _cost(first, right, up) + _cost(second, right - width, up - y)


@kernel
def _cost(quadric: Array, x: float, y: float) -> float:
    xx, xy, yy, gx, gy, constant = quadric
    return float(xx * x * x + 2 * xy * x * y + yy * y * y + 2 * (gx * x + gy * y) + constant)


@kernel
def _move(quadric: Array, x: float, y: float) -> None:
    """Take a quadric about the point (x, y) instead."""
    quadric[5] = _cost(quadric, x, y)
    quadric[3] += quadric[0] * x + quadric[1] * y
    quadric[4] += quadric[1] * x + quadric[2] * y


@kernel
def contract(x: Array, y: Array, period: int, wanted: int) -> tuple[Array, Array]:
    """Merge neighbouring nodes of a closed curve in place, the cheapest pair first, until `wanted` are left."""
    count = len(x)
    # Each node's quadric starts as the squared distance to the two lines that meet there.
    quadrics = np.zeros((count, 6))
    for k in range(count):
        after = (k + 1) % count
        dx, dy = (x[after] - x[k]) % period, y[after] - y[k]
        length = np.hypot(dx, dy)
        for node in (k, after):
            quadrics[node, 0] += dy * dy / length
            quadrics[node, 1] -= dx * dy / length
            quadrics[node, 2] += dx * dx / length
    while count > wanted:
        best = 0
        least = np.inf
        best_right = 0.0
        best_up = 0.0
        for k in range(count):
            after = (k + 1) % count
            right, up, cost = _target(quadrics[k], quadrics[after], (x[after] - x[k]) % period, y[after] - y[k])
            if cost < least:
                best = k
                least = cost
                best_right = right
                best_up = up
        # Move the first of that pair to the target, and remove the second.
        gone = (best + 1) % count
        _move(quadrics[best], best_right, best_up)
        _move(quadrics[gone], best_right - (x[gone] - x[best]) % period, best_up - (y[gone] - y[best]))
        x[best] += best_right
        y[best] += best_up
        count -= 1
        for term in range(6):
            quadrics[best, term] += quadrics[gone, term]
        for k in range(gone, count):
            x[k], y[k] = x[k + 1], y[k + 1]
            for term in range(6):
                quadrics[k, term] = quadrics[k + 1, term]
    return x[:count], y[:count]
