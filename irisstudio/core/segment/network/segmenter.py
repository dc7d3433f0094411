"""The default segmenter: one small network finds the iris, a second outlines it, and curves are fitted to its maps."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from irisstudio.core.arrays import Array, to_grey
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Boundary, Ellipse, Point, angles, turned
from irisstudio.core.models import DEFAULT_MODELS, Models
from irisstudio.core.segment import Segmenter
from irisstudio.core.segment.edges import Edges
from irisstudio.core.segment.fitting import fit_curves
from irisstudio.core.segment.network.confidence import confidence, eye_chance, shows_pupil
from irisstudio.core.segment.network.locator import Guess, Sighting, closing_in, tiles, whole_frame
from irisstudio.core.segment.network.outliner import Answer, ask
from irisstudio.core.segment.network.views import View, circle_around
from irisstudio.core.segmentation import Failure, Segmentation

NO_EYE = Failure("No open eye was found in the image.")
NO_CLICKS = np.zeros((0, 2))
USUAL_LASH_LEVEL = 0.5

LIKELY, SURE = 0.85, 0.95  # chances that a view shows an open eye
LEAST_FURTHER_SCORE, LEAST_FURTHER_CONFIDENCE = 0.4, 0.04  # for any eye but the best; a dark corner has less
WELL_CENTRED, WELL_SCALED = 0.15, 0.13  # of the radius: how far a view may be off before it is taken again
MOST_LOOKS = 3
UNSURE = 0.08  # the confidence under which the locator looks a second time
FROM_AFAR = 1.6  # frames across that look, which shows an iris at the frame's edge, or a very large one, better
LOST = 0.015  # the confidence up to which even the pupil may be something else
FAR_MISS = 0.12  # iris radii
SMALLEST_RADIUS = 2.0  # pixels


@dataclass(frozen=True)
class Network(Segmenter):
    name: ClassVar[str] = "network"
    model_kinds: ClassVar[tuple[str, ...]] = ("segmenter",)
    models: Models = DEFAULT_MODELS

    def segment(self, image: Array) -> Segmentation | Failure:
        eyes = self.find_eyes(image)
        return eyes if isinstance(eyes, Failure) else eyes[0]

    def find_eyes(self, image: Array) -> list[Segmentation] | Failure:
        """Every open eye, from left to right."""
        grey = to_grey(image)
        answers = self._eyes_in(grey, [whole_frame(grey)])
        if _least_confidence(answers) < UNSURE:
            from_afar = self._eyes_in(grey, [whole_frame(grey, FROM_AFAR)])
            answers = max(answers, from_afar, key=lambda each: (len(each), _least_confidence(each)))
        answers = answers or self._eyes_in(grey, tiles(grey))
        eyes = [eye for answer in answers if (eye := _segmentation(answer))]
        return sorted(eyes, key=lambda eye: eye.limbus.x if eye.limbus else 0) or NO_EYE

    def near(self, image: Array, point: Point) -> Segmentation:
        """The eye at a point, however unsure. At worst it is a circle for a person to move."""
        grey = to_grey(image)
        sightings = [Sighting(self.models["segmenter"], grey, view) for view in closing_in(grey, point)]
        seen = [each for sighting in sightings for each in sighting.candidates() if _reaches(each.circle, point)]
        guess = max((sighting.guess_at(point) for sighting in sightings), key=lambda each: each.score)
        centred = replace(guess, circle=Ellipse.circle(*point, max(guess.circle.radius, SMALLEST_RADIUS)))
        candidates = [*_ranked(seen)[:2], *_at_other_sizes(centred, (1, 1.7, 0.6, 2.8))]
        answers = (self._settled(grey, each.circle, each.roll) for each in candidates)
        best = _first_sure(each for each in answers if each.circle and _reaches(each.circle, point))
        fallback = Ellipse.circle(*point, max(centred.circle.radius, min(grey.shape) / 8))
        return (best and _segmentation(best)) or Segmentation(limbus=fallback, confidence=0.0)

    def again(
        self,
        image: Array,
        current: Segmentation,
        clicks: Array,
        limbus: Boundary | None = None,
        lash_level: float = USUAL_LASH_LEVEL,
    ) -> Segmentation | None:
        """A new proposal for the eye of `current`, through (n, 2) clicks on its edge, and within `limbus` if given."""
        circle = circle_around(np.concatenate([_visible_outline(current), clicks]))
        circle = circle.resized(max(circle.radius, SMALLEST_RADIUS))
        grey = to_grey(image)
        if limbus:
            answer = ask(self.models["segmenter"], grey, circle, current.roll, clicks)
        else:
            answer = self._settled(grey, circle, current.roll, clicks)
            answer = self._unless_iris_is_pupil(answer, clicks)
            answer = self._unless_clicks_are_elsewhere(answer, clicks)
        return _segmentation(answer, clicks, limbus, lash_level, keeps_pupil=current.pupil is not None)

    def _unless_clicks_are_elsewhere(self, answer: Answer, clicks: Array) -> Answer:
        """If a doubtful answer misses several clicks, the view may be all wrong. They then frame it themselves."""
        if len(clicks) < 3 or confidence(answer) > UNSURE or _miss(answer, clicks) < FAR_MISS:
            return answer
        circle = circle_around(clicks)
        if circle.radius < SMALLEST_RADIUS:
            return answer
        return min(
            answer, self._settled(answer.grey, circle, answer.roll, clicks), key=lambda each: _miss(each, clicks)
        )

    def _unless_iris_is_pupil(self, answer: Answer, clicks: Array) -> Answer:
        """A dark iris may pass for a pupil. Clicks on a very doubtful eye's pupil are tried as its limbus."""
        pupil = answer.pupil_circle
        if pupil is None or confidence(answer) > LOST or not len(clicks):
            return answer
        if not all(_reaches(pupil, click) for click in clicks.tolist()):
            return answer
        closer = circle_around(np.concatenate([pupil.points(angles(16)), clicks]))
        return max(answer, self._settled(answer.grey, closer, answer.roll, clicks), key=confidence)

    def _eyes_in(self, grey: Array, views: list[View]) -> list[Answer]:
        model = self.models["segmenter"]
        candidates = _ranked(each for view in views for each in Sighting(model, grey, view).candidates())
        if not candidates:
            return []
        # A large pupil can pass for a dark iris, and a dark iris for a pupil.
        tried = [*candidates[:3], *_at_other_sizes(candidates[0], (1.7, 0.65))]
        answers = (self._settled(grey, each.circle, each.roll) for each in tried)
        best = _first_sure(answers)
        if best is None or eye_chance(best) < LIKELY:
            return []
        eyes = [best]
        for each in candidates:
            if each.score > LEAST_FURTHER_SCORE and _is_another_eye(each.circle, eyes):
                answer = self._settled(grey, each.circle, each.roll)
                is_sure = eye_chance(answer) > SURE and confidence(answer) > LEAST_FURTHER_CONFIDENCE
                if is_sure and _is_another_eye(answer.circle, eyes):
                    eyes.append(answer)
        return eyes

    def _settled(self, grey: Array, circle: Ellipse, roll: float, clicks: Array = NO_CLICKS) -> Answer:
        """Outline the iris that lies roughly within a circle, and again around it while the view is badly framed."""
        for _ in range(MOST_LOOKS):
            answer = ask(self.models["segmenter"], grey, circle, roll, clicks)
            if answer.circle is None:
                break
            seen = circle_around(np.concatenate([answer.circle.points(angles(16)), clicks]))
            if seen.radius < SMALLEST_RADIUS or _frames(circle, seen):
                break
            circle = seen
        return answer


def _frames(asked: Ellipse, seen: Ellipse) -> bool:
    shift = math.hypot(seen.x - asked.x, seen.y - asked.y) / seen.radius
    return shift < WELL_CENTRED and abs(math.log(seen.radius / asked.radius)) < WELL_SCALED


def _least_confidence(answers: list[Answer]) -> float:
    return min(map(confidence, answers), default=0.0)


def _ranked(candidates: Iterable[Guess]) -> list[Guess]:
    return sorted(candidates, key=lambda each: -each.score)


def _at_other_sizes(candidate: Guess, factors: Iterable[float]) -> list[Guess]:
    circle = candidate.circle
    return [replace(candidate, circle=circle.resized(factor * circle.radius)) for factor in factors]


def _first_sure(answers: Iterable[Answer]) -> Answer | None:
    """The first answer that is surely an eye, so that no later one need be made. Otherwise the likeliest."""
    unsure = []
    for answer in answers:
        if eye_chance(answer) > SURE:
            return answer
        unsure.append(answer)
    return max(unsure, key=eye_chance, default=None)


def _miss(answer: Answer, clicks: Array) -> float:
    """The mean distance from the clicks to the answer's edges, in iris radii."""
    edges = answer.edges()
    if edges is None:
        return math.inf
    upright = _upright(clicks, answer.roll)
    gaps = [edge.gaps(upright).min(1) for edge in (edges.outline, edges.pupil) if edge]
    return float(np.min(gaps, 0).mean()) / max(edges.outline.radius, SMALLEST_RADIUS)


def _upright(points: Array, roll: float) -> Array:
    return np.stack(turned(points[:, 0], points[:, 1], -roll), 1)


def _reaches(circle: Ellipse, point: Point) -> bool:
    return math.dist((circle.x, circle.y), point) < 1.25 * circle.radius


def _is_another_eye(circle: Ellipse | None, eyes: list[Answer]) -> bool:
    """Eyes in one picture lie well apart, and are of like size."""
    if circle is None:
        return False
    others = [each.circle for each in eyes if each.circle]
    is_apart = all(math.dist((circle.x, circle.y), (each.x, each.y)) > circle.radius + each.radius for each in others)
    return is_apart and 0.5 < circle.radius / others[0].radius < 2


def _visible_outline(segmentation: Segmentation) -> Array:
    assert segmentation.limbus
    edges = Edges.of(segmentation)
    if edges is None:
        return segmentation.limbus.points(angles(16))
    return np.stack(segmentation.from_eye_frame(*edges.outline.points.T), 1)


def _segmentation(
    answer: Answer,
    clicks: Array = NO_CLICKS,
    limbus: Boundary | None = None,
    lash_level: float = USUAL_LASH_LEVEL,
    keeps_pupil: bool = False,
) -> Segmentation | None:
    """`keeps_pupil` is for a correction, in which a click on an eyelid must not take a faint pupil away."""
    edges = answer.edges()
    if edges is None:
        return None
    upright_clicks = _upright(clicks, answer.roll)
    if not (keeps_pupil or shows_pupil(answer) or edges.on_pupil(upright_clicks).any()):
        edges = replace(edges, pupil=None)
    try:
        found = fit_curves(edges.through(upright_clicks), answer.roll, limbus)
    except IrisError:
        return None
    if found.why_unfinished():
        return None
    occlusion = answer.occlusion(found.box(answer.grey.shape), lash_level)
    return replace(found, occlusion=occlusion, confidence=confidence(answer))
