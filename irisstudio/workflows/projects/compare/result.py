"""The result of comparing two layers, and its tables."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

from irisstudio.core.annotate.attributes import UNTICKED, Attribute
from irisstudio.core.annotate.categories import Category
from irisstudio.core.metrics.agreement import Kappa, Spread, kappa_of, spread_of
from irisstudio.core.metrics.rates import Interval
from irisstudio.core.segmentation import PARTS, MaskKind
from irisstudio.core.support.words import counted
from irisstudio.figures.table import NONE, Number, Table, data_frame
from irisstudio.formats.tables import format_table
from irisstudio.workflows.datasets.dataset import drafts_note

Value = TypeVar("Value")
MASK_SCORES = ("iou", "f1", "e1", "e2")
BOUNDARY_ERRORS = tuple(f"{part}_{error}_px" for part in PARTS for error in ("centre", "radius", "hausdorff"))
USABILITY = Attribute("usability", ("usable", "unusable"))
"""The question that every annotator answers, beside the project's attributes."""

ScoreByName = dict[str, float]
Answers = tuple[tuple[str, str], ...]
"""The first and the second layer's answer to each question in turn. An unusable image answers only the first."""
ClassMeasure = Literal["iou", "distance_px", "unpaired"]
MEASURES_OF_KIND: dict[str, tuple[ClassMeasure, ...]] = {"region": ("iou",), "point": ("distance_px", "unpaired")}
_CLASS_TITLES = {"iou": "IoU", "distance_px": "distance, px", "unpaired": "unpaired"}
_TITLES = {"iou": "IoU", "f1": "F1", "e1": "E1", "e2": "E2"} | {
    f"{part}_{error.lower()}_px": f"{part.title()} {error}, px"
    for part in PARTS
    for error in ("centre", "radius", "Hausdorff")
}


def class_score(category: Category, measure: ClassMeasure) -> str:
    """The name of a score of one of the project's own classes, such as `sclera_iou`."""
    return f"{category.name}_{measure}"


def digits_of(score: str) -> int:
    """How many decimals a score is shown with."""
    return 1 if score.endswith("_px") else 4 if score == "e1" else 3


@dataclass(frozen=True)
class Dispute:
    """A question that the two layers answer differently for one image. An answer that is not set is empty."""

    question: Attribute
    first: str
    second: str

    def __str__(self) -> str:
        return f"{self.question.name}: {self.first or 'not set'} / {self.second or 'not set'}"


@dataclass(frozen=True, repr=False)
class LayerComparison:
    first: str
    second: str
    mask_kind: MaskKind
    scores: dict[str, ScoreByName]
    """By image name, lowest IoU first. An image lacks the errors of a boundary that either layer lacks."""
    failures: dict[str, str]
    only_in_first: list[str]
    """Images that the second layer lacks, or has as unusable or unfinished."""
    only_in_second: list[str]
    categories: tuple[Category, ...] = ()
    """The project's own classes that were scored."""
    questions: tuple[Attribute, ...] = (USABILITY,)
    answers: dict[str, Answers] = field(default_factory=dict)
    """By the name of each image on which both layers give a verdict."""
    people: dict[str, str] = field(default_factory=dict)
    """Whose eye each image shows. The intervals take a person's images as one draw."""
    drafts: tuple[int, int] = (0, 0)
    """How many entries wait to be confirmed in each layer. Their last confirmed versions were compared."""

    def __repr__(self) -> str:
        return f"<LayerComparison of {self.first} and {self.second}: {counted(len(self.scores), 'image')}>"

    @property
    def score_names(self) -> list[str]:
        own = (class_score(each, measure) for each in self.categories for measure in MEASURES_OF_KIND[each.kind])
        return [*MASK_SCORES, *BOUNDARY_ERRORS, *own]

    @property
    def compares_attributes(self) -> bool:
        """Whether both layers were asked for attributes, which a segmenter's never is."""
        return len(self.questions) > 1

    @property
    def names(self) -> list[str]:
        """Every image that can be adjudicated: those whose usability is disputed, and then the lowest IoU first."""
        unscored = [name for name in self.answers if name not in self.scores]
        disputed = [name for name in unscored if self.disputes(name)]
        return [*disputed, *self.scores, *(name for name in unscored if not self.disputes(name))]

    def title_of(self, score: str) -> str:
        """A score's name for people."""
        own = {
            class_score(each, measure): f"{each.name} {_CLASS_TITLES[measure]}"
            for each in self.categories
            for measure in MEASURES_OF_KIND[each.kind]
        }
        return (own | _TITLES)[score]

    def values(self, score: str) -> list[float]:
        return [scores[score] for scores in self.scores.values() if score in scores]

    def disputes(self, image: str) -> list[Dispute]:
        answers = zip(self.questions, self.answers.get(image, ()), strict=False)
        return [Dispute(question, first, second) for question, (first, second) in answers if first != second]

    def agreement(self, image: str) -> float | None:
        """The lowest IoU among an image's iris and regions; 1 if both call it unusable.

        It is None if anything is in dispute, or a point has no counterpart.
        """
        if self.disputes(image):
            return None
        scores = self.scores.get(image)
        if scores is None:
            both_unusable = image in self.answers and self.answers[image][0] == ("unusable", "unusable")
            return 1.0 if both_unusable else None
        if any(scores.get(class_score(each, "unpaired")) for each in self.categories):
            return None
        of_regions = [scores.get(class_score(each, "iou"), 1) for each in self.categories]
        return min([scores["iou"], *of_regions])

    def agrees(self, image: str, least_iou: float) -> bool:
        agreement = self.agreement(image)
        return agreement is not None and agreement >= least_iou

    # Over all the images

    def spreads(self) -> dict[str, Spread]:
        """The mean, its interval and the spread of each score that any image has."""
        spreads = {}
        for score in self.score_names:
            if names := [name for name, scores in self.scores.items() if score in scores]:
                highest = math.inf if score.endswith(("_px", "_unpaired")) else 1.0
                spreads[score] = spread_of(self.values(score), [self.people[name] for name in names], highest)
        return spreads

    def kappas(self) -> dict[str, Kappa]:
        """Cohen's kappa of usability and of each attribute.

        It leaves out an image on which neither layer made a choice, and a tick that neither ever set.
        """
        kappas = {}
        for place, question in enumerate(self.questions):
            asked = {name: answers[place] for name, answers in self.answers.items() if place < len(answers)}
            given = {name: pair for name, pair in asked.items() if any(pair)}
            if given and set(given.values()) != {(UNTICKED, UNTICKED)}:
                kappas[question.name] = kappa_of(list(given.values()), [self.people[name] for name in given])
        return kappas

    def summary(self) -> dict[str, object]:
        """Counts, each score's mean and median (None where no image has it), and each question's kappa."""
        disputed = [dispute for name in self.answers for dispute in self.disputes(name)]
        on_usability = sum(first != second for (first, second), *_ in self.answers.values())
        summary: dict[str, object] = {
            "first": self.first,
            "second": self.second,
            "mask_kind": self.mask_kind,
            "images": len(self.scores),
            "identical": self.values("iou").count(1),
            "only_in_first": len(self.only_in_first),
            "only_in_second": len(self.only_in_second),
            "failed": len(self.failures),
            "drafts_in_first": self.drafts[0],
            "drafts_in_second": self.drafts[1],
            "usability_disputes": on_usability,
            "attribute_disputes": len(disputed) - on_usability,
        }
        spreads = self.spreads()
        for score in self.score_names:
            spread = spreads.get(score)
            summary[f"mean_{score}"] = spread.mean if spread else None
            summary[f"median_{score}"] = spread.median if spread else None
        return summary | {f"kappa_{name}": kappa.kappa for name, kappa in self.kappas().items()}

    def notes(self) -> list[str]:
        """What a reader of the figures should know, as sentences."""
        layers = dict(zip((self.first, self.second), self.drafts, strict=True))
        return [drafts_note(count, layer) for layer, count in layers.items() if count]

    # Tables

    def image_table(self) -> str:
        """CSV with a row for each image: the scored ones, worst first, and then the others."""
        return format_table(["image", *self.score_names, "disputes", "error"], self._image_rows())

    def to_frame(self) -> Any:
        """The rows of `image_table`, as a pandas `DataFrame`."""
        return data_frame(self._image_rows())

    def _image_rows(self) -> list[dict[str, object]]:
        rows: dict[str, dict[str, object]] = {name: {"image": name, **each} for name, each in self.scores.items()}
        for name in self.answers:
            if disputes := self.disputes(name):
                rows.setdefault(name, {"image": name})["disputes"] = "; ".join(map(str, disputes))
        for name, reason in self.failures.items():
            rows.setdefault(name, {"image": name})["error"] = reason
        return list(rows.values())

    def summary_table(self) -> Table:
        """For a paper: each score's mean with its interval and spread, and then each kappa."""
        rows = [self._score_row(score, spread) for score, spread in self.spreads().items()]
        rows += [_kappa_row(question, kappa) for question, kappa in self.kappas().items()]
        header = "Measure", "Images", "Value", "95% interval", "SD", "Median", "5th to 95th percentile", "Same answer"
        notes = ["A score's value is its mean. Intervals take each person's images as one draw.", *self.notes()]
        return Table(f"Agreement of {self.first} and {self.second}", header, rows, notes)

    def _score_row(self, score: str, spread: Spread) -> list[str]:
        digits = digits_of(score)
        title = self.title_of(score)
        return [
            f"{title} ({self.mask_kind} mask)" if score in MASK_SCORES else title,
            _figure(spread.images, 0),
            _figure(spread.mean, digits),
            _range(spread.interval, digits),
            _figure(spread.deviation, digits),
            _figure(spread.median, digits),
            _range(spread.middle_90, digits),
            _figure(None),
        ]

    def updated(self, names: Collection[str], part: "LayerComparison") -> "LayerComparison":
        """A copy with these images as `part` found them. They keep their places, so a list does not jump."""

        def renewed(old: Mapping[str, Value], new: Mapping[str, Value]) -> dict[str, Value]:
            kept = {name: each for name, each in old.items() if name not in names or name in new}
            return kept | dict(new)

        return replace(
            self,
            scores=renewed(self.scores, part.scores),
            failures=renewed(self.failures, part.failures),
            answers=renewed(self.answers, part.answers),
            only_in_first=[name for name in self.only_in_first if name not in names] + part.only_in_first,
            only_in_second=[name for name in self.only_in_second if name not in names] + part.only_in_second,
            people=self.people | part.people,
            drafts=part.drafts,
        )


def _kappa_row(question: str, kappa: Kappa) -> list[str]:
    no_spread = _figure(None), _figure(None), _range(None)
    figures = _figure(kappa.images, 0), _figure(kappa.kappa, 2), _range(kappa.interval, 2)
    return [f"Kappa of {question}", *figures, *no_spread, _figure(kappa.agreement, 3)]


def _figure(value: float | None, digits: int = 0) -> Number:
    return Number(NONE if value is None else f"{value:,.{digits}f}", value)


def _range(ends: Interval | None, digits: int = 0) -> Number:
    if ends is None:
        return Number(NONE, None, None)
    return Number(f"{ends[0]:.{digits}f} to {ends[1]:.{digits}f}", *ends)
