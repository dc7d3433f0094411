"""Splitting an export into training, validation and test sets, so that no person is in two."""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from irisstudio.core.errors import IrisError
from irisstudio.core.support.words import counted
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.listings.people import listed_person, person_of

SUBSETS = ("train", "val", "test")
Shares = str | Sequence[float]


@dataclass(frozen=True)
class Split:
    """Each image's subset, and how many people each subset has."""

    seed: int
    shares: dict[str, float]
    """What was asked for, by subset. They add up to 1."""
    subsets: dict[str, str]
    """By image name."""
    people: dict[str, int]
    """How many each subset has."""
    notes: list[str]


def parse_shares(shares: Shares) -> dict[str, float]:
    """`70/15/15` or `(0.8, 0.2)` as shares by subset. A subset whose share is 0 is left out."""
    words = re.split(r"[/,:;\s]+", shares.replace("%", "").strip()) if isinstance(shares, str) else shares
    try:
        numbers = [float(word) for word in words]
    except ValueError:
        numbers = []
    total = sum(numbers)
    adds_up = math.isclose(total, 100, rel_tol=0.011) or math.isclose(total, 1, rel_tol=0.011)
    if len(numbers) not in (2, 3) or min(numbers) < 0 or not adds_up:
        raise IrisError(f"A split is the percentages of training, validation and test, as in 70/15/15, not {shares}.")
    return {subset: number / total for subset, number in zip(SUBSETS, numbers, strict=False) if number}


def split_by_person(images: Sequence[ImageRef], shares: Shares, seed: int) -> Split:
    """Share the images out among the subsets, with no person in two.

    The same images, shares and seed give the same split on every machine, in whichever order the images come.
    """
    wanted = parse_shares(shares)
    groups = _by_person(images)
    if len(groups) < len(wanted):
        people = counted(len(groups), "person", "people")
        raise IrisError(f"The images are of {people}, too few to split into {len(wanted)} sets by person.")

    def lot(person: str) -> bytes:
        return hashlib.sha256(f"{seed} {person}".encode()).digest()

    # Each person in turn joins the set that lacks most images, but no set is left empty.
    shuffled = sorted(groups, key=lot)
    missing = {subset: share * len(images) for subset, share in wanted.items()}
    people_in = dict.fromkeys(wanted, 0)
    subsets: dict[str, str] = {}
    for done, person in enumerate(shuffled):
        empty = [subset for subset in wanted if not people_in[subset]]
        candidates = empty if len(shuffled) - done <= len(empty) else list(wanted)
        subset = max(candidates, key=missing.__getitem__)
        missing[subset] -= len(groups[person])
        people_in[subset] += 1
        subsets |= {image.name: subset for image in groups[person]}
    in_order = dict(sorted(subsets.items(), key=lambda item: SUBSETS.index(item[1])))
    return Split(seed, wanted, in_order, people_in, _doubts(images))


def _by_person(images: Sequence[ImageRef]) -> dict[str, list[ImageRef]]:
    """Group the images by person. People who share a file or an eye count as one, so that neither is in two sets."""
    same_as: dict[str, str] = {}

    def leader(person: str) -> str:
        while person in same_as:
            person = same_as[person]
        return person

    def join(one: str, other: str) -> None:
        first, second = sorted([leader(one), leader(other)])
        if first != second:
            same_as[second] = first

    person_in_file: dict[str, str] = {}
    person_with_eye: dict[str, str] = {}
    for image in images:
        person = person_of(image)
        join(person, person_in_file.setdefault(image.path, person))
        if image.eye:
            join(person, person_with_eye.setdefault(image.eye, person))
    groups = defaultdict(list)
    for image in images:
        groups[leader(person_of(image))].append(image)
    return groups


def _doubts(images: Sequence[ImageRef]) -> list[str]:
    """Where one person may be in two sets after all."""
    unsure = [image for image in images if not listed_person(image)]
    labelled_files = {image.path for image in images if image.eye}
    notes = []
    if unlabelled := sum(image.path not in labelled_files for image in unsure):
        notes.append(
            f"{counted(unlabelled, 'image has', 'images have')} no eye label, so each counts as a person of its own, "
            "and one person may be in two sets. Label the eyes to prevent that."
        )
    sideless = {image.eye for image in unsure if image.eye and person_of(image) == image.eye}
    if sideless:
        notes.append(
            f"Eye labels such as {min(sideless)} show no side, so each counts as a person, and one person's two eyes "
            "may be in two sets. A list's column named person prevents that."
        )
    return notes
