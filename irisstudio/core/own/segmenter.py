"""A user's segmenter, held to the contract at every call."""

from typing import ClassVar

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError, MethodError
from irisstudio.core.own.faults import guarded
from irisstudio.core.own.method import OwnMethod
from irisstudio.core.segment import Segmenter
from irisstudio.core.segmentation import Failure, Segmentation


class OwnSegmenter(OwnMethod, Segmenter):
    kind: ClassVar[str] = "segmenter"
    required: ClassVar[tuple[str, ...]] = ("segment",)

    def segment(self, image: Array) -> Segmentation | Failure:
        """Run the user's segmenter on a copy of the image. An exception or a wrong result becomes a `Failure`."""
        try:
            with guarded(f"{self.name}.segment"):
                found = self.own.segment(image.copy())
                if isinstance(found, Segmentation):
                    found.problem()  # raises if its boundaries are not curves
        except IrisError as error:
            return Failure(str(error), error.traceback if isinstance(error, MethodError) else "")
        if not isinstance(found, Segmentation | Failure):
            return Failure(f"{self.name}.segment must return a Segmentation or a Failure, not {type(found).__name__}.")
        return found
