"""Mixtures of Gaussians with full covariances: their likelihood, and fitting one by expectation-maximisation.

A log-density is linear in a sample's `terms`, so one matrix product scores every Gaussian, and one more refits them.
scikit-learn's `GaussianMixture` fits as well, but importing it takes a second and 80 MB of the window's memory.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from irisstudio.core.arrays import Array

MOST_STEPS = 100
FIRST_GROUPING = cv2.TERM_CRITERIA_MAX_ITER, 20, 0.0  # steps of k-means
LEAST_LOG = -40  # below the largest; a smaller exponent adds nothing, and is slow


@dataclass(frozen=True, eq=False)
class Gaussians:
    weights: Array
    """(k,), which add up to 1."""
    means: Array
    """(k, features)."""
    covariances: Array
    """(k, features, features)."""

    @classmethod
    def fit(cls, samples: Array, count: int, seed: int, tolerance: float, added_variance: float) -> Self:
        """Fit `count` Gaussians to (features, n) samples, until a step gains under `tolerance` in log-likelihood."""
        centre = samples.mean(1, dtype=float)
        expanded = terms(samples - centre[:, None])
        shares = (_first_groups(samples, count, seed) == np.arange(count)[:, None]).astype(float)
        likelihood = -np.inf
        for _ in range(MOST_STEPS):
            fitted = cls._from_sums(shares @ expanded.T, len(samples), added_variance)
            logs = fitted.linear_form() @ expanded
            totals = log_of_sum(logs)
            shares = np.exp(np.maximum(logs - totals, LEAST_LOG))
            before = likelihood
            likelihood = totals.mean()
            if likelihood - before < tolerance:
                break
        return cls(fitted.weights, fitted.means + centre, fitted.covariances)

    @classmethod
    def _from_sums(cls, sums: Array, size: int, added_variance: float) -> Self:
        """The Gaussians that follow from their weighted sums of the samples' `terms`. `size` counts the features."""
        counts = sums[:, -1] + 1e-12
        averages = sums / counts[:, None]
        means = averages[:, -size - 1 : -1]
        first, second = np.triu_indices(size)
        products = np.empty((len(sums), size, size))
        products[:, first, second] = products[:, second, first] = averages[:, : len(first)]
        covariances = products - means[:, :, None] * means[:, None, :] + added_variance * np.eye(size)
        return cls(counts / counts.sum(), means, covariances)

    def linear_form(self) -> Array:
        """(k, terms): times the `terms` of samples, it gives each Gaussian's weighted log-density."""
        first, second = np.triu_indices(self.means.shape[1])
        precisions = np.linalg.inv(self.covariances)
        products = -precisions[:, first, second] * np.where(first == second, 0.5, 1)
        linear = np.einsum("kij,kj->ki", precisions, self.means)
        log_volumes = np.linalg.slogdet(2 * np.pi * self.covariances)[1]
        constant = np.log(self.weights) - ((linear * self.means).sum(1) + log_volumes) / 2
        return np.column_stack([products, linear, constant])


def terms(samples: Array) -> Array:
    """(terms, n) of (features, n): the product of each two features, the features, and 1. Centre the samples first."""
    products = [samples[k] * samples[k:] for k in range(len(samples))]  # in the order of `np.triu_indices`
    return np.concatenate([*products, samples, np.ones_like(samples[:1])])


def log_of_sum(logs: Array) -> Array:
    """The mixture's log-density from its Gaussians' (k, n)."""
    peak = logs.max(0)
    relative = np.exp(np.maximum(logs - peak, LEAST_LOG))
    return np.asarray(peak + np.log(relative.sum(0)))


def _first_groups(samples: Array, count: int, seed: int) -> Array:
    cv2.setRNGSeed(int(np.random.default_rng(seed).integers(2**31)))  # small seeds would start alike
    rows = np.ascontiguousarray(samples.T, np.float32)
    groups = cv2.kmeans(rows, count, np.empty(0, np.int32), FIRST_GROUPING, 1, cv2.KMEANS_PP_CENTERS)[1]
    return np.asarray(groups).ravel()
