"""From any segmentation to an eye that can be unwrapped."""

from dataclasses import replace

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.eye import Eye
from irisstudio.core.models import Models
from irisstudio.core.segment.from_mask import outline_mask
from irisstudio.core.segmentation import Failure, Segmentation


def with_boundaries(found: Segmentation, shape: Shape) -> Segmentation | Failure:
    """An imported mask with no boundaries gets the ones that fit it; anything else stays as it is."""
    if found.base is None or found.pupil or found.limbus:
        return found
    fitted = outline_mask(found.base.full(shape))
    return fitted if isinstance(fitted, Failure) else replace(found, pupil=fitted.pupil, limbus=fitted.limbus)


def eye_of(pixels: Array, found: Segmentation, models: Models, flags: frozenset[str] = frozenset()) -> Eye | Failure:
    """An `Eye`, or why there is none."""
    if isinstance(ring := with_boundaries(found, pixels.shape[:2]), Failure):
        return ring
    return Failure(problem) if (problem := ring.problem()) else Eye(pixels, ring, models, flags)
