"""What makes a scikit-learn fit repeatable: a valid seed, and one thread."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from irisstudio.core.errors import IrisError

LARGEST_SEED = 2**31 - 1


def check_seed(seed: int) -> None:
    if not 0 <= seed <= LARGEST_SEED:
        raise IrisError(f"A seed is a whole number from 0 to {LARGEST_SEED}, not {seed}.")


@contextmanager
def repeatable_fit() -> Iterator[None]:
    """Run scikit-learn on one thread, so that a seed gives one model, and let it stop at our limits in silence."""
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        yield
