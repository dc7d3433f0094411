"""Segmenters: an image in, a `Segmentation` or a `Failure` out. A new one is a module and a line in `SEGMENTERS`."""

from typing import Protocol

from irisstudio.core.arrays import Array
from irisstudio.core.methods import Registry
from irisstudio.core.segmentation import Failure, Segmentation


class Segmenter(Protocol):
    @property
    def name(self) -> str: ...

    def segment(self, image: Array) -> Segmentation | Failure:
        """Find the iris in an 8-bit grey (h, w) or RGB (h, w, 3) image. It may be called from several threads."""
        ...


SEGMENTERS: Registry[Segmenter] = Registry(
    "segmenter",
    __name__,
    {
        "network": "network.segmenter:Network",
        "daugman": "papers.daugman:IntegroDifferential",
        "lefevre": "papers.lefevre:Lefevre",
        "kim-cho": "papers.kim_cho:KimCho",
    },
)
