"""An image with its segmentation, and what follows from the two."""

from dataclasses import dataclass, replace

import numpy as np

from irisstudio.core.arrays import LONGEST_SIDE, Array, check_image, to_grey
from irisstudio.core.errors import IrisError
from irisstudio.core.models import DEFAULT_MODELS, Models
from irisstudio.core.normalize import Strip, unwrap
from irisstudio.core.segmentation import Segmentation
from irisstudio.core.support.display import Drawable
from irisstudio.core.support.lazy import lazy
from irisstudio.core.texture import cleaning
from irisstudio.core.texture.classifier import classifier_of, has_classifier, quality_values
from irisstudio.core.texture.features import black_and_white, features
from irisstudio.core.texture.gmm import QualityMap, quality_map


@dataclass(frozen=True, eq=False)
class Eye(Drawable):
    """An image with its segmentation: what a matcher encodes. The rest is computed when it is first asked for.

    In a notebook it shows as a picture. `plot(ax)` draws it, and `to_frame()` gives its quality measures.

    Attributes
    ----------
    image
        uint8, grey (h, w) or RGB (h, w, 3). `grey` is always (h, w).
    segmentation
        It must have a pupil inside a limbus, or `IrisError` is raised.
    strip
        The unwrapped iris: `pixels`, float32 from 0 to 255, and `mask`, true on usable iris. Both are 64 x 512, with
        row 0 at the pupil and column 0 at 3 o'clock, running counter-clockwise.
    quality
        Its `values` are the local quality Q on the strip, 64 x 512, from 0 to 1.

    Examples
    --------
    >>> ring = irisstudio.Segmentation(irisstudio.Ellipse.circle(50, 40, 10), irisstudio.Ellipse.circle(50, 40, 30))
    >>> irisstudio.Eye(np.full((80, 100), 128, np.uint8), ring).strip.mask.shape
    (64, 512)
    """

    image: Array
    segmentation: Segmentation
    models: Models = DEFAULT_MODELS
    flags: frozenset[str] = frozenset()
    """What a person has noted about the image, such as `off-angle`."""

    def __post_init__(self) -> None:
        if not isinstance(self.image, np.ndarray) or not isinstance(self.segmentation, Segmentation):
            raise IrisError("An Eye is made of an image's array and its Segmentation; analyse makes one from a file.")
        check_image(self.image)
        self.segmentation.boundaries()
        if max(self.image.shape) > LONGEST_SIDE:
            raise IrisError(f"The image is longer than the limit of {LONGEST_SIDE:,} pixels a side.")

    def __repr__(self) -> str:
        pupil, limbus = self.segmentation.boundaries()
        size = f"{self.image.shape[1]} x {self.image.shape[0]}"
        return (
            f"<Eye at ({limbus.x:.0f}, {limbus.y:.0f}) of {size}: radii {pupil.radius:.0f} and {limbus.radius:.0f} px>"
        )

    def with_strip(self, strip: Strip) -> "Eye":
        """This eye with another strip, from which its quality maps then follow."""
        changed = replace(self)
        vars(changed)["strip"] = strip
        return changed

    def with_segmentation(self, segmentation: Segmentation) -> "Eye":
        """The same image with other boundaries. It shares the grey levels, which may be large."""
        other = replace(self, segmentation=segmentation)
        vars(other)["grey"] = self.grey
        return other

    def with_models(self, models: Models) -> "Eye":
        """The same eye under other models. It shares the strip, which no model changes."""
        other = replace(self, models=models)
        vars(other).update(grey=self.grey, strip=self.strip)
        return other

    @lazy
    def grey(self) -> Array:
        return to_grey(self.image)

    @lazy
    def strip(self) -> Strip:
        return unwrap(self.image, self.segmentation)

    @lazy
    def cleaned_strip(self) -> Strip:
        """What the default matcher encodes: the strip, less the artefacts that the quality model is set to remove."""
        remedy = cleaning.remedy_in(self.models)
        if remedy == "none":
            return self.strip
        return cleaning.cleaned(self.strip, self.grey, self.segmentation, self.class_chances, remedy)

    def quality_features(self) -> Array:
        """(features, 32, 256): what the quality classifier sees."""
        return features(self.strip, black_and_white(self.grey, self.segmentation))

    @lazy
    def class_chances(self) -> Array:
        """(5, 32, 256): the chance of high texture, low texture, eyelid, eyelash and reflection, by 2 x 2 pixels."""
        return classifier_of(self.models["quality"]).chances(self.quality_features())

    @lazy
    def quality(self) -> QualityMap:
        """Local quality Q. With a model that holds only the thesis's mixture, it is the thesis's."""
        if not has_classifier(self.models["quality"]):
            return self.thesis_quality
        return QualityMap(quality_values(self.class_chances) * self.strip.in_frame)

    @lazy
    def thesis_quality(self) -> QualityMap:
        """Q as Cremer's thesis defines it, which the papers' matchers read."""
        return quality_map(self.strip, self.models["quality"])
