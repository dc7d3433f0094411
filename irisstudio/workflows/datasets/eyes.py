"""From any segmentation to an eye that can be unwrapped."""

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.models import Models
from irisstudio.core.segment.from_mask import with_boundaries
from irisstudio.core.segmentation import Failure, Segmentation


def eye_of(pixels: Array, found: Segmentation, models: Models, flags: frozenset[str] = frozenset()) -> Eye | Failure:
    """An `Eye`, or why there is none."""
    if isinstance(ring := with_boundaries(found, pixels.shape[:2]), Failure):
        return ring
    return Failure(problem) if (problem := ring.problem()) else Eye(pixels, ring, models, flags)
