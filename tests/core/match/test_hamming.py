import numpy as np

from irisstudio.core.match.hamming import count_bits, weigh_bits


def test_bit_counts_follow_the_formula():
    codes, masks = np.random.default_rng(0).integers(0, 2**64, (2, 3, 20), np.uint64)
    differing, shared = count_bits(codes[0], masks[0], codes, masks, 3, 2)
    for shift in range(-3, 4):
        allowed = masks[0] & np.roll(masks, -2 * shift, 1)
        wrong = (codes[0] ^ np.roll(codes, -2 * shift, 1)) & allowed
        assert np.array_equal(shared[:, shift + 3], np.bitwise_count(allowed).sum(1))
        assert np.array_equal(differing[:, shift + 3], np.bitwise_count(wrong).sum(1))


def test_weighted_counts_follow_the_formula():
    codes, weights = np.random.default_rng(0).integers(0, 256, (2, 3, 40), np.uint8)
    differing, shared = weigh_bits(codes[0], weights[0], codes, weights, 2, 4)
    for shift in range(-2, 3):
        lower = np.minimum(weights[0], np.roll(weights, -4 * shift, 1)).astype(int)
        wrong = np.bitwise_count(codes[0] ^ np.roll(codes, -4 * shift, 1))
        assert np.array_equal(differing[:, shift + 2], (lower * wrong).sum(1))
        assert np.array_equal(shared[:, shift + 2], 8 * lower.sum(1))
