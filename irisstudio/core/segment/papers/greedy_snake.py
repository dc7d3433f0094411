"""Williams and Shah's greedy active contour (1992)."""

import numpy as np

from irisstudio.core.arrays import Array, sample

MOVES = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)], float)
ROUNDS = 25
SETTLED = 0.05  # the share of nodes that may still move
CORNER = 0.25  # the squared turn between unit steps above which a node on a strong edge stops bending
FAINTEST = 0.1  # of the strongest edge: less contrast than this within a neighbourhood is noise


def greedy_snake(edges: Array, nodes: Array, step: float, continuity: float, curvature: float, image: float) -> Array:
    """Move each of the (n, 2) nodes of a closed contour to the best of its 3 x 3 neighbours, until few move.

    `edges` is the gradient's magnitude, and the last three arguments weigh the terms of the energy. The count of
    nodes must be even: odd and even nodes take turns, so that each sees its neighbours at rest.
    """
    nodes = np.array(nodes, float)
    bending = np.full(len(nodes), curvature)
    strong = float(np.median(sample(edges, *nodes.T[:, None]))) + 1e-6
    for _ in range(ROUNDS):
        spacing = np.hypot(*(nodes - np.roll(nodes, 1, 0)).T).mean()
        moved = 0
        for turn in (np.arange(first, len(nodes), 2) for first in (0, 1)):
            before = nodes[turn - 1, None]
            after = nodes[(turn + 1) % len(nodes), None]
            places = nodes[turn, None] + step * MOVES
            uneven = np.abs(spacing - np.linalg.norm(places - before, axis=2))
            bend = np.square(before - 2 * places + after).sum(2)
            strength = sample(edges, places[..., 0], places[..., 1])
            span = np.maximum(np.ptp(strength, axis=1, keepdims=True), FAINTEST * strong)
            energy = continuity * _to_unit(uneven) + bending[turn, None] * _to_unit(bend) - image * strength / span
            best = energy.argmin(1)
            nodes[turn] += step * MOVES[best]
            moved += int(np.count_nonzero(best))
        if moved <= SETTLED * len(nodes):
            break
        bending[_corners(nodes) & (sample(edges, *nodes.T[:, None])[0] > strong)] = 0
    return nodes


def _to_unit(term: Array) -> Array:
    return np.asarray(term / (term.max(1, keepdims=True) + 1e-9))


def _corners(nodes: Array) -> Array:
    steps = nodes - np.roll(nodes, 1, 0)
    steps /= np.linalg.norm(steps, axis=1, keepdims=True) + 1e-9
    turn = np.square(np.roll(steps, -1, 0) - steps).sum(1)
    return np.asarray((turn > CORNER) & (turn > np.roll(turn, 1)) & (turn > np.roll(turn, -1)))
