"""Two layers of a project against each other: annotators' agreement, or a segmenter's accuracy."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median

from irisstudio.core.arrays import Shape
from irisstudio.core.metrics.overlap import boundary_errors, mask_scores
from irisstudio.core.segmentation import PARTS, Failure, MaskKind, Segmentation
from irisstudio.formats.listing import ImageRef
from irisstudio.project.store import Project
from irisstudio.workflows.dataset import Dataset, as_project, with_boundaries
from irisstudio.workflows.runtime.jobs import Job

MASK_SCORES = ("iou", "f1", "e1", "e2")
BOUNDARY_ERRORS = tuple(f"{part}_{error}_px" for part in PARTS for error in ("centre", "radius", "hausdorff"))
Scores = dict[str, float]


@dataclass(frozen=True)
class LayerComparison:
    first: str
    second: str
    scores: dict[str, Scores]
    """By image name, lowest IoU first. An image lacks the errors of a boundary that either layer lacks."""
    failures: dict[str, str]
    only_in_first: list[str]
    """Images that the second layer lacks, or has as unusable or unfinished."""
    only_in_second: list[str]

    def values(self, score: str) -> list[float]:
        return [scores[score] for scores in self.scores.values() if score in scores]

    def summary(self) -> dict[str, object]:
        """Counts, and each score's mean and median: None where no image has it."""
        return {
            "first": self.first,
            "second": self.second,
            "images": len(self.scores),
            "identical": self.values("iou").count(1),
            "only_in_first": len(self.only_in_first),
            "only_in_second": len(self.only_in_second),
            "failed": len(self.failures),
            **{
                f"{name}_{score}": average(values) if (values := self.values(score)) else None
                for score in (*MASK_SCORES, *BOUNDARY_ERRORS)
                for name, average in (("mean", fmean), ("median", median))
            },
        }

    def updated(self, names: Collection[str], part: "LayerComparison") -> "LayerComparison":
        """With these images as `part` found them. They keep their places, so a list does not jump under the user."""
        scores = {name: each for name, each in self.scores.items() if name not in names or name in part.scores}
        return replace(
            self,
            scores=scores | part.scores,
            failures={name: why for name, why in self.failures.items() if name not in names} | part.failures,
            only_in_first=[name for name in self.only_in_first if name not in names] + part.only_in_first,
            only_in_second=[name for name in self.only_in_second if name not in names] + part.only_in_second,
        )


def compare_layers(
    project: str | Path | Project,
    first: str,
    second: str,
    *,
    mask_kind: MaskKind = "iris",
    names: Collection[str] | None = None,
    job: Job | None = None,
) -> LayerComparison:
    """Compare the images that are in both layers, or those of them in `names`. `first` is E2's reference."""
    project = as_project(project)
    if names is None:
        project.check_layer(first)
        project.check_layer(second)
    dataset = Dataset(project.listing(), None)
    images = [image for image in dataset.images if names is None or image.name in names]
    in_first, in_second = _counted(project, first), _counted(project, second)

    def one(image: ImageRef) -> tuple[str, Scores | Failure]:
        if isinstance(pixels := dataset.pixels(image), Failure):
            return image.name, pixels
        a, b = (project.entry(image.name, layer, confirmed=True) for layer in (first, second))
        if not (a and b):
            return image.name, Failure("Its entry was removed during the comparison.")
        return image.name, compare_segmentations(a.segmentation, b.segmentation, pixels.shape[:2], mask_kind)

    shared, only_first, only_second = (
        [image for image in images if image.name in wanted]
        for wanted in (in_first & in_second, in_first - in_second, in_second - in_first)
    )
    results = list((job or Job()).map("Comparing layers", one, shared))
    scores = [(name, result) for name, result in results if not isinstance(result, Failure)]
    return LayerComparison(
        first,
        second,
        dict(sorted(scores, key=lambda item: item[1]["iou"])),
        {name: result.reason for name, result in results if isinstance(result, Failure)},
        [image.name for image in only_first],
        [image.name for image in only_second],
    )


def _counted(project: Project, layer: str) -> set[str]:
    """In a person's layer, `proposed` marks unfinished work. In any other it is the result to be judged."""
    left_out = ("unusable", "proposed") if project.layers().get(layer) == "person" else ("unusable",)
    return {name for name, status in project.statuses(layer, confirmed=True).items() if status not in left_out}


def compare_segmentations(a: Segmentation, b: Segmentation, shape: Shape, mask_kind: MaskKind = "iris") -> Scores:
    scores = mask_scores(a.mask(shape, mask_kind), b.mask(shape, mask_kind))
    a, b = _outlined(a, shape), _outlined(b, shape)
    for part in PARTS:
        if (one := a.boundary(part)) and (other := b.boundary(part)):
            scores |= {f"{part}_{error}_px": value for error, value in boundary_errors(one, other).items()}
    return scores


def _outlined(found: Segmentation, shape: Shape) -> Segmentation:
    """A mask that came without boundaries is judged by those that fit it."""
    fitted = with_boundaries(found, shape)
    return found if isinstance(fitted, Failure) else fitted
