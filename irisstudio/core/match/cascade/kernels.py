"""The cascade's two looks. A score is agreeing less disagreeing bits, over the root of the bits compared.

In the closer look each piece of the iris may slide a little, if its neighbours slide with it. Its code is
(4, 256) uint64: a word holds eight rows of one column, a byte a point, lowest row first.
"""

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.jit import kernel, popcount
from irisstudio.core.match.hamming import count_bits

WORDS, COLUMNS = 4, 256
RINGS, SECTORS = 2, 16
RING_ROWS, WIDTH = 8 * WORDS // RINGS, COLUMNS // SECTORS
DOWN, ALONG = 3, 4  # the furthest that a piece slides, in code rows and columns
FIRST_SECTOR = SECTORS // 4  # the chain of sectors opens at 12 o'clock, under the eyelid
STIFFNESS, PULL = 0.4, 0.025  # in score: a step between neighbouring sectors, and a sector's squared slide


def quick_scores(code: Array, mask: Array, codes: Array, masks: Array, reach: int, weights: Array) -> Array:
    """(n, shifts) scores of codes that have two words a column."""
    differing, shared = count_bits(code, mask, codes, masks, reach, 2)
    root = np.sqrt(shared + 1, dtype=np.float32)
    return np.asarray((shared - 2 * differing).astype(np.float32) / root * weights.astype(np.float32)[:, None])


@kernel
def _turned(words: Array, turn: int) -> Array:
    """The code from column `turn - ALONG` on, a little more than once round, between two empty words."""
    out = np.zeros((WORDS + 2, COLUMNS + 2 * ALONG), np.uint64)
    for word in range(WORDS):
        for k in range(out.shape[1]):
            out[word + 1, k] = words[word, (k + turn - ALONG) & (COLUMNS - 1)]
    return out


@kernel
def _slide_down(turned: Array, down: int, out: Array) -> None:
    """Fill `out` with the rows that lie `down` further from the pupil."""
    first, bits = 1 + down // 8, np.uint64(8 * (down % 8))
    for word in range(WORDS):
        near, far, target = turned[first + word], turned[first + word + 1], out[word]
        for k in range(len(target)):
            target[k] = near[k] >> bits | (far[k] << np.uint64(8)) << (np.uint64(56) - bits)


@kernel
def agreement(code: Array, mask: Array, other: Array, other_mask: Array, turn: int) -> tuple[Array, int]:
    """Agreeing less disagreeing bits of each (ring, sector) at each (down, along) slide; and the bits shared unslid."""
    net = np.zeros((RINGS, SECTORS, 2 * DOWN + 1, 2 * ALONG + 1), np.float32)
    other, other_mask = _turned(other, turn), _turned(other_mask, turn)
    slid, slid_mask = np.empty_like(other[2:]), np.empty_like(other[2:])
    by_column = np.empty(COLUMNS, np.int32)
    for down in range(-DOWN, DOWN + 1):
        _slide_down(other, down, slid)
        _slide_down(other_mask, down, slid_mask)
        for ring in range(RINGS):
            p, q = 2 * ring, 2 * ring + 1
            for along in range(2 * ALONG + 1):
                for k in range(COLUMNS):
                    at = np.uint64(k + along)  # unsigned, so that the loop compiles to vectors
                    inner, outer = mask[p, k] & slid_mask[p, at], mask[q, k] & slid_mask[q, at]
                    wrong = popcount((code[p, k] ^ slid[p, at]) & inner) + popcount((code[q, k] ^ slid[q, at]) & outer)
                    by_column[k] = np.int64(popcount(inner) + popcount(outer)) - 2 * np.int64(wrong)
                for sector in range(SECTORS):
                    total = np.int32(0)
                    for k in range(WIDTH):
                        total = np.int32(total + by_column[np.uint64(sector * WIDTH + k)])
                    net[ring, sector, down + DOWN, along] = total
    shared = 0
    for word in range(WORDS):
        for k in range(COLUMNS):
            shared += int(popcount(mask[word, k] & other_mask[word + 1, k + ALONG]))
    return net, shared


@kernel
def _running_best(net: Array, shared: int) -> Array:
    """Dynamic programming round each ring: [ring, sector] is the best score up to that sector, for each slide of it."""
    totals = np.empty_like(net)
    rows, columns = 2 * DOWN + 1, 2 * ALONG + 1
    scale, stiffness, pull = np.float32(1 / np.sqrt(shared + 1)), np.float32(STIFFNESS), np.float32(PULL)
    for ring in range(RINGS):
        best = np.zeros((rows, columns), np.float32)
        for step in range(SECTORS):
            sector = (FIRST_SECTOR + step) % SECTORS
            for i in range(rows):
                for j in range(columns):
                    slide = np.float32((i - DOWN) ** 2 + (j - ALONG) ** 2)
                    best[i, j] += net[ring, sector, i, j] * scale - pull * slide
                    totals[ring, sector, i, j] = best[i, j]
            # The next sector may start from any other slide, at a cost: one sweep in each of the four directions.
            for j in range(1, columns):
                for i in range(rows):
                    best[i, j] = max(best[i, j], best[i, j - 1] - stiffness)
            for j in range(columns - 2, -1, -1):
                for i in range(rows):
                    best[i, j] = max(best[i, j], best[i, j + 1] - stiffness)
            for i in range(1, rows):
                for j in range(columns):
                    best[i, j] = max(best[i, j], best[i - 1, j] - stiffness)
            for i in range(rows - 2, -1, -1):
                for j in range(columns):
                    best[i, j] = max(best[i, j], best[i + 1, j] - stiffness)
    return totals


@kernel
def closer_scores(
    code: Array, mask: Array, codes: Array, masks: Array, which: Array, turns: Array, leads: Array
) -> Array:
    """The best score of the gallery eyes `which`. Where the probe `leads`, it stays and the other eye slides."""
    scores = np.zeros(len(which))
    for k, n in enumerate(which):
        if leads[n]:
            net, shared = agreement(code, mask, codes[n], masks[n], turns[n])
        else:
            net, shared = agreement(codes[n], masks[n], code, mask, -turns[n])
        totals = _running_best(net, shared)
        for ring in range(RINGS):
            scores[k] += totals[ring, FIRST_SECTOR - 1].max()
    return scores


def slides(net: Array, shared: int) -> Array:
    """(rings, sectors, 2): the indices into `net` of the slides that give the best score."""
    totals, places = _running_best(net, shared), np.indices(net.shape[2:]).reshape(2, -1).T
    chosen, cost = np.empty((RINGS, SECTORS, 2), np.intp), np.zeros((RINGS, len(places)))
    for sector in (FIRST_SECTOR - 1 - np.arange(SECTORS)) % SECTORS:
        chosen[:, sector] = places[(totals[:, sector].reshape(RINGS, -1) - cost).argmax(1)]
        cost = STIFFNESS * np.abs(places - chosen[:, sector, None]).sum(-1)
    return chosen
