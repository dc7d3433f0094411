"""A user's matcher, held to the contract at every call."""

import json
import math
from dataclasses import fields, replace
from typing import ClassVar, TypeGuard

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError, MethodError
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Matcher, Templates
from irisstudio.core.match.decision.thresholds import entry_name
from irisstudio.core.match.evidence import Evidence, Note
from irisstudio.core.models import THRESHOLDS
from irisstudio.core.own.faults import guarded
from irisstudio.core.own.method import OWN_VERSION, OwnMethod, defines


class OwnMatcher(OwnMethod, Matcher):
    kind: ClassVar[str] = "matcher"
    required: ClassVar[tuple[str, ...]] = ("encode", "compare")

    def _check(self) -> None:
        super()._check()
        if "threshold" not in dir(self.own):
            raise IrisError(f"{self.class_name} needs a threshold: the largest distance that is a match.")

    @property
    def threshold(self) -> float:
        """The one that was calibrated for this version and these settings, or else the one that it declares."""
        if (calibrated := self._calibrated().get(entry_name(self))) is not None:
            return calibrated
        with guarded(f"Reading the threshold of {self.name}"):
            threshold = float(self.own.threshold)
        if not math.isfinite(threshold):
            raise MethodError(f"The threshold of {self.name} must be a finite number.")
        return threshold

    @property
    def threshold_note(self) -> str | None:
        names = self._calibrated().keys()
        any_version = json.dumps(f"{self.name}, {OWN_VERSION}").removesuffix('"')  # as an entry's name quotes it
        if entry_name(self) in names or not any(any_version in name for name in names):
            return None
        return f"{self.name} was calibrated with other code or settings, so it has the threshold that it declares."

    def _calibrated(self) -> dict[str, float]:
        """The thresholds that the user has trained, by entry."""
        model = next((each for each in self.models.chosen if each.kind == THRESHOLDS), None)
        if model is None:
            return {}
        (thresholds,) = model.checked(thresholds=("n",))
        return dict(zip(map(str, model.arrays.get("keys", ())), thresholds.tolist(), strict=False))

    @property
    def cost(self) -> int:
        return max(1, round(getattr(self.own, "cost", 1)))

    def encode(self, eye: Eye) -> Templates:
        with guarded(f"{self.name}.encode"):
            templates = self.own.encode(_private_copy(eye))
        if not _is_one_template(templates):
            raise MethodError(f"{self.name}.encode must return Templates.single(name=array, ...), with numbers in it.")
        self.compare(templates, templates)  # so a template that cannot be compared fails its image, and is named
        return templates

    def compare(self, probe: Templates, gallery: Templates) -> tuple[Array, Array]:
        with guarded(f"{self.name}.compare"):
            result = self.own.compare(probe, gallery)
        try:
            distance, rotation = (np.array(each, np.float32).reshape(len(gallery)) for each in result)
        except (TypeError, ValueError):
            raise MethodError(
                f"{self.name}.compare must return two arrays, distances and rotations, with a number for each eye "
                "of the gallery."
            ) from None
        distance[~np.isfinite(distance)] = np.nan
        rotation[~np.isfinite(rotation)] = 0
        return distance, rotation

    def explain(self, a: Eye, b: Eye) -> list[Evidence]:
        if not defines(self.own, "explain"):
            try:
                return super().explain(a, b)
            except IrisError as error:  # the pair itself may still have a distance
                return [Note("No map", f"With a part of the strip hidden, {error}")]
        with guarded(f"{self.name}.explain"):
            evidence = list(self.own.explain(_private_copy(a), _private_copy(b)))
        if not all(isinstance(each, Evidence) for each in evidence):
            raise MethodError(f"{self.name}.explain must return a list of StripMap, Points, Arrows, Curves and Note.")
        return evidence


def _private_copy(eye: Eye) -> Eye:
    """Other matchers and the window share the eye, so what the user's code does to its arrays must not reach them."""
    arrays = {field.name: np.copy(vars(eye.strip)[field.name]) for field in fields(eye.strip)}
    return replace(eye, image=eye.image.copy()).with_strip(replace(eye.strip, **arrays))


def _is_one_template(found: object) -> TypeGuard[Templates]:
    if not isinstance(found, Templates) or not found.arrays:
        return False
    return all(map(_is_one_row_of_numbers, found.arrays.values()))


def _is_one_row_of_numbers(array: object) -> bool:
    return isinstance(array, np.ndarray) and array.shape[:1] == (1,) and not array.dtype.hasobject
