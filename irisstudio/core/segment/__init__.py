"""Segmenters: an image in, a `Segmentation` or a `Failure` out. A new one is a module and a line in `SEGMENTERS`."""

from irisstudio.core.arrays import Array
from irisstudio.core.methods.base import Method
from irisstudio.core.methods.registry import Registry
from irisstudio.core.segmentation import Failure, Segmentation


class Segmenter(Method):
    """Finds the iris in an image. `make_segmenter` returns one.

    Your own segmenter may derive from this class, but needs only `segment`.

    Attributes
    ----------
    name
        What results call it.
    settings
        The value of each parameter. `with_settings` gives a copy with others.

    Examples
    --------
    >>> class Blind(irisstudio.Segmenter):
    ...     def segment(self, image):
    ...         return irisstudio.Failure("It saw nothing.")
    >>> irisstudio.segment("eyes/images/001-L/001-L-01.png", Blind())
    Failure(reason='It saw nothing.')
    """

    def segment(self, image: Array) -> Segmentation | Failure:
        """Find the iris in an 8-bit grey (h, w) or RGB (h, w, 3) image. It may be called from several threads."""
        raise NotImplementedError


SEGMENTERS: Registry[Segmenter] = Registry(
    "segmenter",
    "irisstudio.core.own.segmenter:OwnSegmenter",
    {
        "network": "irisstudio.core.segment.network.segmenter:Network",
        "daugman": "irisstudio.core.segment.papers.daugman:IntegroDifferential",
        "lefevre": "irisstudio.core.segment.papers.lefevre:Lefevre",
        "kim-cho": "irisstudio.core.segment.papers.kim_cho:KimChoSegmenter",
    },
)
