"""Fine-tuning the `network` segmenter on a project's ground truth, or training it from nothing."""

import itertools
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from irisstudio.core.errors import IrisError, require_extra
from irisstudio.core.metrics.overlap import boundary_errors, mask_scores
from irisstudio.core.models import Model, shipped
from irisstudio.core.segment.network.segmenter import Network
from irisstudio.core.segment.network.training.examples import Example, synthetic_example
from irisstudio.core.segment.network.views import GENERATION, is_first_generation
from irisstudio.core.segmentation import PARTS, Failure
from irisstudio.workflows.datasets.dataset import Dataset, eye_key
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.segmenter_examples import Labelled, confirmed_by_matching, eyes_aside, ground_truth

KEPT_IN_MEMORY = 2**30  # bytes of each source's images; the rest are read again whenever they are drawn
FINE_TUNING_RATE, FROM_SCRATCH_RATE = 6e-4, 4e-3
POOR_IOU = 0.85
MEASURES = {
    "mean_iou": ("Mean IoU", ".3f"),
    "poor_percent": (f"IoU under {POOR_IOU}, %", ".1f"),
    "failed": ("Failed images", "d"),
    "pupil_px": ("Pupil gap, px", ".1f"),
    "limbus_px": ("Limbus gap, px", ".1f"),
}
"""The keys of a model's `info["before"]` and `info["after"]`, each with its title and number format."""


@dataclass(frozen=True)
class Recipe:
    steps: int = 1200
    """Of the outliner, each on 16 altered views."""
    locator_steps: int = 400
    synthetic: int = 400
    """Synthetic eyes to mix in, which keep the network from forgetting other sensors."""
    aside: float = 0.2
    """The share of the annotated eyes that is kept out of training, to score on."""
    from_scratch: bool = False
    self_label: bool = False
    """Also learn from images without ground truth, where matching confirms the network's proposal."""
    by_folder: bool = False
    """Draw evenly from each top folder, so that a large source does not drown a small one."""
    weights: tuple[int, int, int] = (2, 1, 1)
    """How often each annotated source, each model-labelled source and the synthetic eyes are drawn from."""
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.steps, self.locator_steps, self.synthetic, self.seed) < 0:
            raise IrisError("Steps, synthetic eyes and the seed cannot be negative.")
        if not (all if self.from_scratch else any)((self.steps, self.locator_steps)):
            raise IrisError("Training needs at least one step, and from scratch one for each of the two networks.")
        if not all(1 <= weight <= 100 for weight in self.weights):
            raise IrisError("Each of the weights must be from 1 to 100.")
        if not 0 <= self.aside < 1:
            raise IrisError(f"The share of eyes kept aside must be from 0 to under 1, not {self.aside:g}.")


def check_installed() -> None:
    require_extra("train", "torch", "onnx")


def train_segmenter(
    dataset: Dataset, name: str = "segmenter", recipe: Recipe | None = None, job: Job | None = None
) -> Model:
    """Train on the accepted and edited entries of the dataset's first layer, starting from its segmenter model.

    The model's `info` has the counts, the reasons for what was `left_out`, and the scores `before` and `after`.
    """
    check_installed()
    recipe, job, layer = recipe or Recipe(), job or Job(), next(iter(dataset.layers), "")
    start = dataset.models["segmenter"]
    if not {"locator", "outliner"} <= start.arrays.keys():
        raise start.damaged()
    truth = ground_truth(dataset, layer, job)
    annotated = [each for each in truth.values() if isinstance(each, Labelled)]
    left_out = {image: each.reason for image, each in truth.items() if isinstance(each, Failure)}
    aside = eyes_aside([each.image for each in annotated], recipe.aside)
    learned = [each for each in annotated if eye_key(each.image) not in aside]
    tested = [each for each in annotated if eye_key(each.image) in aside]
    confirmed = _self_labelled(dataset, layer, aside, job) if recipe.self_label else []
    if not learned and not confirmed:
        raise IrisError(_why_nothing(dataset, layer, left_out, recipe))

    synthetic: Sequence[Example] = list(job.map("Drawing synthetic eyes", synthetic_example, range(recipe.synthetic)))
    kinds = _groups(dataset, learned, recipe, job), _groups(dataset, confirmed, recipe, job), [synthetic]
    groups = [group for kind, weight in zip(kinds, recipe.weights, strict=True) for group in kind * weight if group]
    # The first generation's networks lack outputs that a short training could not teach them.
    base = shipped("segmenter") if is_first_generation(start) else start
    arrays = {**base.arrays, **_fit(base, groups, recipe, job), **GENERATION}
    model = Model("segmenter", name, arrays)
    info = {
        **asdict(recipe),
        "layer": layer,
        "compared_with": start.name,
        "annotated": len(learned),
        "model_labelled": len(confirmed),
        "tested": len(tested),
        "eyes_aside": sorted(aside),
        "left_out": left_out,
    }
    scores = {key: _score(dataset, each, tested, job) for key, each in (("before", start), ("after", model)) if tested}
    return replace(model, info=info | scores)


def is_worse(model: Model) -> bool:
    """Whether training lowered the mean IoU on the eyes kept aside. Such a model is kept, but not put to use."""
    return "after" in model.info and model.info["after"]["mean_iou"] < model.info["before"]["mean_iou"]


def comparison(model: Model) -> list[tuple[str, ...]]:
    """Each measure's title, with its value before and after as text; nothing if no eye was kept aside."""
    scores = [model.info.get(key) or {} for key in ("before", "after")]
    return [
        (title, *("–" if each.get(key) is None else format(each[key], style) for each in scores))
        for key, (title, style) in MEASURES.items()
        if all(scores)
    ]


def _self_labelled(dataset: Dataset, layer: str, aside: set[str], job: Job) -> list[Labelled]:
    statuses = dataset.project.statuses(layer) if dataset.project else {}
    open_images = [
        image
        for image in dataset.images
        if statuses.get(image.name, "proposed") == "proposed" and eye_key(image) not in aside
    ]
    return confirmed_by_matching(dataset, open_images, job)


def _why_nothing(dataset: Dataset, layer: str, left_out: dict[str, str], recipe: Recipe) -> str:
    if left_out:
        image, reason = next(iter(left_out.items()))
        return f"No annotation in the layer {layer} can be learned from, such as {image}: {reason}"
    if recipe.self_label:
        return "There is no ground truth, and matching confirmed no proposal; that takes two images of one eye."
    if dataset.project is None:
        return "Only a project has annotations to train on; give one, or pass --self-label."
    return f"The layer {layer} has no accepted or edited images to train on."


class _Examples(Sequence[Example]):
    def __init__(self, dataset: Dataset, labelled: list[Labelled], job: Job) -> None:
        self._dataset, self._labelled = dataset, labelled
        self._kept: list[Example] = []
        room = KEPT_IN_MEMORY
        for example in job.map("Reading images", self._read, labelled):
            if (room := room - example.image.nbytes) < 0:
                break
            self._kept.append(example)

    def _read(self, each: Labelled) -> Example:
        return Example(self._dataset.read(each.image), each.label)

    def __len__(self) -> int:
        return len(self._labelled)

    def __getitem__(self, index: Any) -> Any:
        return self._kept[index] if index < len(self._kept) else self._read(self._labelled[index])


def _groups(dataset: Dataset, labelled: list[Labelled], recipe: Recipe, job: Job) -> list[Sequence[Example]]:
    sources: dict[tuple[str, ...], list[Labelled]] = {}
    for each in labelled:
        sources.setdefault(PurePosixPath(each.image.name).parent.parts[: recipe.by_folder], []).append(each)
    return [_Examples(dataset, members, job) for members in sources.values()]


def _fit(start: Model, groups: list[Sequence[Example]], recipe: Recipe, job: Job) -> dict[str, Any]:
    job.report("Loading PyTorch", 0, 0)
    import torch

    from irisstudio.core.segment.network.training.architecture import network_of
    from irisstudio.core.segment.network.training.losses import HARSH_SHARE, train_part

    # Its threads wait for one another, so one that loses its core to another program stalls them all.
    torch.set_num_threads(max(1, min(4, job.workers // 2)))
    torch.manual_seed(recipe.seed)
    steps = {"outliner": recipe.steps, "locator": recipe.locator_steps}
    done = itertools.count(1)
    return {
        part: train_part(
            network_of(part, None if recipe.from_scratch else start.arrays[part]),
            groups,
            count,
            peak_rate=FROM_SCRATCH_RATE if recipe.from_scratch else FINE_TUNING_RATE,
            harsh_share=HARSH_SHARE if recipe.from_scratch else HARSH_SHARE / 2,
            seed=recipe.seed,
            on_step=lambda loss: job.report("Training the segmenter", next(done), sum(steps.values())),
        )
        for part, count in steps.items()
        if count
    }


def _score(dataset: Dataset, model: Model, tested: list[Labelled], job: Job) -> dict[str, float | None]:
    """A failed image counts as IoU 0. A gap is the median Hausdorff distance between the rims."""
    network = Network(dataset.models.using([model]))

    def one(each: Labelled) -> tuple[float, ...]:
        pixels = dataset.read(each.image)
        found, shape = network.segment(pixels), pixels.shape[:2]
        if isinstance(found, Failure):
            return 0.0, np.nan, np.nan
        rims = ((each.label.curves.boundary(part), found.boundary(part)) for part in PARTS)
        gaps = (boundary_errors(marked, seen)["hausdorff"] if marked and seen else np.nan for marked, seen in rims)
        mask = found.mask(shape)
        if each.truth.base is not None and each.label.curves.pupil is None:  # a disc, which includes the pupil
            mask = replace(found, pupil=None).mask(shape)
        return mask_scores(each.truth.mask(shape), mask)["iou"], *gaps

    iou, *gaps = np.array(list(job.map("Scoring", one, tested))).T
    return {
        "mean_iou": float(iou.mean()),
        "poor_percent": 100 * float(np.mean(iou < POOR_IOU)),
        "failed": int(np.sum(iou == 0)),
        **{
            f"{part}_px": None if np.isnan(gap).all() else float(np.nanmedian(gap))
            for part, gap in zip(PARTS, gaps, strict=True)
        },
    }
