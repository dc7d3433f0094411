"""What the trained models share: refusing a damaged file or a bad seed with a sentence, and how they are fitted."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model

LARGEST_SEED = 2**31 - 1


def damaged(model: Model) -> IrisError:
    return IrisError(f"The {model.kind} model '{model.name}' is damaged.")


def checked_arrays(model: Model, **shapes: tuple[int | str, ...]) -> list[Array]:
    """The named arrays, as finite floats of the given shapes. A letter stands for any one size above 0."""
    sizes: dict[str, int] = {}
    for key, shape in shapes.items():
        array = model.arrays.get(key)
        if array is None or array.dtype.kind not in "fiu" or array.ndim != len(shape) or not array.size:
            raise damaged(model)
        pairs = zip(shape, array.shape, strict=True)
        wanted = tuple(sizes.setdefault(size, found) if isinstance(size, str) else size for size, found in pairs)
        if array.shape != wanted or not np.isfinite(array).all():
            raise damaged(model)
    return [model.arrays[key].astype(float) for key in shapes]


def check_seed(seed: int) -> None:
    if not 0 <= seed <= LARGEST_SEED:
        raise IrisError(f"A seed is a whole number from 0 to {LARGEST_SEED}, not {seed}.")


@contextmanager
def fitting() -> Iterator[None]:
    """Run scikit-learn on one thread, so that a seed gives one model, and let it stop at our limits in silence."""
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        yield
