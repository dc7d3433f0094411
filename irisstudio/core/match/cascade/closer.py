"""The cascade's closer look, in which each piece of the iris may slide a little if its neighbours slide with it.

A score is agreeing less disagreeing bits, over the root of the bits compared.
"""

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.match.cascade import packing
from irisstudio.core.match.cascade.lanes import count_ring
from irisstudio.core.match.cascade.packing import aligned, copy_turned, copy_words
from irisstudio.core.support.jit import kernel, popcount

WORDS = 4
COLUMNS = 256
ROWS = 8 * WORDS
RINGS = 2
SECTORS = 16
RING_ROWS = ROWS // RINGS
WIDTH = COLUMNS // SECTORS
DOWN, ALONG = 3, 4  # the furthest that a piece slides, in code rows and columns
DOWNS = 2 * DOWN + 1
ALONGS = 2 * ALONG + 1
FIRST_SECTOR = SECTORS // 4  # the chain of sectors opens at 12 o'clock, under the eyelid
STIFFNESS, PULL = 0.55, 0.035  # in score: a step between neighbouring sectors, and a sector's squared slide
SLIDES_SHAPE = RINGS, SECTORS, 2
PAIRS_AT_ONCE = 24
_LINE = (WIDTH + 2 * ALONG) * SECTORS  # words in a row of a turned code, whose sectors overlap


def pack(code: Array) -> Array:
    """An (8, 30, 256) code as (2, 4, 256) words."""
    return packing.pack(code, WORDS, SECTORS)


def inner_rows(codes: Array, rows: Array) -> Array:
    """Packed codes, each with nothing but its first so many rows."""
    kept = np.where(np.arange(ROWS) < rows[:, None], 255, 0).astype(np.uint8).view("<u8")
    return np.asarray(codes & kept[:, None, :, None])


@kernel
def _slide_down(turned: Array, down: int, out: Array) -> None:
    """Fill `out` with the rows that lie `down` further from the pupil."""
    first = 1 + down // 8
    bits = np.uint64(8 * (down % 8))
    for plane in range(2):
        for word in range(WORDS):
            near = turned[plane, first + word]
            far = turned[plane, first + word + 1]
            target = out[plane, word]
            for k in range(_LINE):
                target[k] = near[k] >> bits | (far[k] << np.uint64(8)) << (np.uint64(56) - bits)


@kernel
def _shared(code: Array, turned: Array) -> int:
    """The bits that are sure in both codes before any piece slides."""
    shared = 0
    for word in range(WORDS):
        for k in range(COLUMNS):
            shared += int(popcount(code[1, word, k] & turned[1, word + 1, np.uint64(k + ALONG * SECTORS)]))
    return shared


@kernel
def _gains(probe: Array, gallery: Array, which: Array, turns: Array, leads: Array) -> Array:
    """(sectors, downs, alongs, pairs x rings): what each slide of each piece adds to its pair's score.

    Where the probe `leads`, it stays and the other eye slides.
    """
    gains = np.empty((SECTORS, DOWNS, ALONGS, len(which) * RINGS), np.float32)
    fixed, slid = aligned(2, WORDS, COLUMNS), aligned(2, WORDS, _LINE)
    turned = aligned(2, WORDS + 2, _LINE)  # between two empty words
    counts = np.empty((2, SECTORS), np.int32)
    for pair, n in enumerate(which):
        first, second, turn = (probe, gallery[n], turns[n]) if leads[n] else (gallery[n], probe, -turns[n])
        copy_words(first, fixed)
        copy_turned(second, SECTORS, turn - ALONG, turned, 1)
        scale = np.float32(1 / np.sqrt(_shared(fixed, turned) + 1))
        for down in range(DOWNS):
            _slide_down(turned, down - DOWN, slid)
            for along in range(ALONGS):
                for ring in range(RINGS):
                    count_ring(fixed, slid, 2 * ring, along * SECTORS, counts)
                    lane = np.uint64(pair * RINGS + ring)
                    for sector in range(SECTORS):
                        gains[sector, down, along, lane] = np.float32(counts[0, sector] - 2 * counts[1, sector]) * scale
    return gains


@kernel
def _step_from(source: Array, target: Array) -> None:
    for lane in range(len(target)):
        target[lane] = max(target[lane], source[lane] - np.float32(STIFFNESS))


@kernel
def _accumulate(gains: Array) -> None:
    """Dynamic programming round each ring. In place, each gain becomes the best score up to its sector."""
    best = np.zeros(gains.shape[1:], np.float32)
    for step in range(SECTORS):
        totals = gains[(FIRST_SECTOR + step) % SECTORS]
        for down in range(DOWNS):
            for along in range(ALONGS):
                pull = np.float32(PULL * ((down - DOWN) ** 2 + (along - ALONG) ** 2))
                for lane in range(gains.shape[3]):
                    best[down, along, lane] += totals[down, along, lane] - pull
                    totals[down, along, lane] = best[down, along, lane]
            # The next sector may start from any other slide, at a cost: one sweep in each of the four directions.
            for along in range(1, ALONGS):
                _step_from(best[down, along - 1], best[down, along])
            for along in range(ALONGS - 2, -1, -1):
                _step_from(best[down, along + 1], best[down, along])
        by_down = best.reshape(DOWNS, -1)
        for down in range(1, DOWNS):
            _step_from(by_down[down - 1], by_down[down])
        for down in range(DOWNS - 2, -1, -1):
            _step_from(by_down[down + 1], by_down[down])


def scores(probe: Array, gallery: Array, which: Array, turns: Array, leads: Array) -> Array:
    """The best scores against the gallery's codes `which`. `turns` and `leads` cover the gallery."""
    found = np.empty(len(which), np.float32)
    for start in range(0, len(which), PAIRS_AT_ONCE):
        totals = _gains(probe, gallery, which[start : start + PAIRS_AT_ONCE], turns, leads)
        _accumulate(totals)
        found[start : start + PAIRS_AT_ONCE] = totals[FIRST_SECTOR - 1].max((0, 1)).reshape(-1, RINGS).sum(1)
    return found


def surfaces(first: Array, second: Array, turn: int) -> Array:
    """(sectors, downs, alongs, rings): what each slide of each piece of the second code adds to the pair's score."""
    return _gains(first, second[None], np.zeros(1, np.intp), np.array([turn], np.intp), np.ones(1, bool))


def slides(first: Array, second: Array, turn: int) -> Array:
    """(rings, sectors, 2): the rows and columns by which each piece of the second code slides for the best score."""
    totals = surfaces(first, second, turn)
    _accumulate(totals)
    options = np.indices((DOWNS, ALONGS)).reshape(2, -1).T - (DOWN, ALONG)
    chosen = np.empty(SLIDES_SHAPE, np.intp)
    cost = np.zeros((RINGS, len(options)))
    for sector in (FIRST_SECTOR - 1 - np.arange(SECTORS)) % SECTORS:
        chosen[:, sector] = options[(totals[sector].reshape(-1, RINGS).T - cost).argmax(1)]
        cost = STIFFNESS * np.abs(options - chosen[:, sector, None]).sum(-1)
    return chosen


def places(slid: Array, turn: int) -> tuple[Array, Array]:
    """For each point of the first code, the row and column of the second that it meets. A row may lie outside."""
    down, along = slid.repeat(RING_ROWS, 0).repeat(WIDTH, 1).transpose(2, 0, 1)
    rows, columns = np.indices((ROWS, COLUMNS))
    return rows + down, (columns + along + turn) % COLUMNS
