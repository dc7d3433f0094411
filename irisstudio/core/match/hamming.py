"""Compiled Hamming distances: one code against many, at every shift."""

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.support.jit import kernel, popcount


@kernel
def _extended(values: Array, margin: int) -> Array:
    """A ring of values, continued for `margin` more on each side."""
    size = len(values)
    return np.concatenate((values[size - margin :], values, values[:margin]))


@kernel
def count_bits(code: Array, mask: Array, codes: Array, masks: Array, reach: int, step: int) -> tuple[Array, Array]:
    """(n, shifts) counts of the bits that differ and of the bits that both masks allow.

    Codes and masks are rings of uint64, `step` words to a shift; shifts run from -reach to reach.
    """
    count, size = codes.shape
    code, mask = _extended(code, reach * step), _extended(mask, reach * step)
    differing = np.empty((count, 2 * reach + 1), np.int32)
    shared = np.empty((count, 2 * reach + 1), np.int32)
    for n in range(count):
        other, other_mask = codes[n], masks[n]
        for shift in range(2 * reach + 1):
            start = (2 * reach - shift) * step
            turned, turned_mask = code[start : start + size], mask[start : start + size]
            different = both = np.uint64(0)
            for k in range(size):
                allowed = turned_mask[k] & other_mask[k]
                different += popcount((turned[k] ^ other[k]) & allowed)
                both += popcount(allowed)
            differing[n, shift] = different
            shared[n, shift] = both
    return differing, shared


@kernel
def weigh_bits(code: Array, weight: Array, codes: Array, weights: Array, reach: int, step: int) -> tuple[Array, Array]:
    """Like `count_bits` for rings of one byte a point, each point counting by the lower of its two weights."""
    count, size = codes.shape
    code, weight = _extended(code, reach * step), _extended(weight, reach * step)
    differing = np.empty((count, 2 * reach + 1), np.int32)
    shared = np.empty((count, 2 * reach + 1), np.int32)
    for n in range(count):
        other, other_weight = codes[n], weights[n]
        for shift in range(2 * reach + 1):
            start = (2 * reach - shift) * step
            turned, turned_weight = code[start : start + size], weight[start : start + size]
            different = both = np.int32(0)
            for k in range(size):
                lower = min(turned_weight[k], other_weight[k])
                different = np.int32(different + lower * popcount(np.uint8(turned[k] ^ other[k])))
                both = np.int32(both + lower)
            differing[n, shift] = different
            shared[n, shift] = 8 * both
    return differing, shared
