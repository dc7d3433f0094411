"""What the experiments share: a labelled set in memory, seeded samples of its pairs, and error rates."""

import argparse
import time
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

import irisstudio
from irisstudio.core.match.thesis.pair_quality import BAND_EDGES
from irisstudio.core.metrics.performance import can_measure
from irisstudio.workflows.evaluation.encoding import encode_eyes
from irisstudio.workflows.evaluation.sampling import choose, compare_pairs, sample_images

BANDS = tuple(pairwise((0, *BAND_EDGES, 1)))  # of GlobQ1: the thesis's five categories
FEWEST_PAIRS = 20


@dataclass(frozen=True, eq=False)
class Scores:
    """The distances of some pairs. NaN, for a failed image or too little shared iris, is never accepted."""

    distance: np.ndarray
    genuine: np.ndarray
    seconds: float = 0.0

    def where(self, chosen):
        return Scores(self.distance[chosen], self.genuine[chosen])

    @cached_property
    def curve(self):
        """None if there are too few pairs of either kind."""
        kinds = self.distance[self.genuine], self.distance[~self.genuine]
        return irisstudio.ErrorCurve.of(*kinds) if min(map(len, kinds)) >= FEWEST_PAIRS else None

    def eer(self):
        return f"{100 * self.curve.equal_error()[0]:.2f}" if self.curve else "-"

    def frr(self, far):
        """A dash where the impostor pairs are too few to show that FAR."""
        if not self.curve or not can_measure(far, np.sum(~self.genuine)):
            return "-"
        return f"{100 * self.curve.frr_at(far):.2f}"

    def counts(self):
        return f"{self.genuine.sum():,} + {(~self.genuine).sum():,}"


class Study:
    """Pairs are named by their index in `first` and `second`, which count the images."""

    def __init__(self, dataset, images, pairs):
        labelled = [image for image in dataset.images if image.eye]
        self.dataset = dataset.subset(sample_images(labelled, images, per_eye=images))
        self.most_pairs = pairs
        self.labels = np.array([image.eye for image in self.dataset.images])
        self.first, self.second = np.triu_indices(len(self.labels), 1)
        self.genuine = self.labels[self.first] == self.labels[self.second]

    @cached_property
    def eyes(self):
        """An `Eye` or a `Failure` for each image."""
        return [eye for _, eye in self.dataset.map_eyes("Segmenting", lambda eye: eye)]

    def pairs_among(self, chosen):
        """Whether both images of each pair are among the chosen."""
        return chosen[self.first] & chosen[self.second]

    def sample(self, where=True, genuine=None, impostor=None):
        """Of the pairs `where` is true, at most so many of each kind, drawn at random; all genuine ones by default."""
        mates = choose(self.genuine & where, genuine)
        strangers = choose(~self.genuine & where, min(impostor or self.most_pairs, self.most_pairs))
        return np.sort(np.concatenate([mates, strangers]))

    def scores(self, matcher, pairs, eyes=None):
        """The matcher's distances, on the study's own eyes unless others are given."""
        encoded = encode_eyes(self.dataset.images, eyes or self.eyes, matcher)
        first, second = self.first[pairs], self.second[pairs]
        compare_pairs(matcher, encoded, first[:1], second[:1])  # loads the kernels before the clock starts
        started = time.process_time()
        distance = compare_pairs(matcher, encoded, first, second, irisstudio.Job(workers=1))  # all on this clock
        return Scores(distance, self.genuine[pairs], time.process_time() - started)

    def scores_by_group(self, matcher, samples):
        """The scores of several named samples, with each image encoded and each pair compared once."""
        pairs = np.unique(np.concatenate(list(samples.values())))
        scores = self.scores(matcher, pairs)
        return {name: scores.where(np.isin(pairs, sample)) for name, sample in samples.items()}

    @cached_property
    def bands(self):
        """Each GlobQ1 band's name, and which pairs are in it."""
        quality = self.scores(PairQuality(), np.arange(len(self.first))).distance
        return {f"{low:g} to {high:g}": (quality > low) & (quality <= high) for low, high in BANDS}


class PairQuality(irisstudio.Matcher):
    """Gives each pair's GlobQ1 in place of a distance."""

    name = "GlobQ1"
    cremer = irisstudio.make_matcher("cremer")

    def encode(self, eye):
        return self.cremer.encode(eye)

    def compare(self, probe, gallery):
        return self.cremer.glob_q1(probe, gallery), np.zeros(len(gallery))


def compare_arms(study, title, arms, pairs, far):
    """Print a table of each arm's EER, and its FRR at a FAR such as "1e-3". `arms` holds matchers by name."""
    rows = []
    for arm, matcher in arms.items():
        scores = study.scores(matcher, pairs)
        rows.append([arm, scores.eer(), scores.frr(float(far))])
    table(f"{title}, on {scores.counts()} pairs", ["Method", "EER %", f"FRR % at FAR {far}"], rows)


def eer_row(group, by_matcher):
    """A group's name, its numbers of pairs, and its EER in each of several results of `scores_by_group`."""
    scores = [by_group[group] for by_group in by_matcher]
    return [group, scores[0].counts(), *(each.eer() for each in scores)]


def table(title, header, rows):
    """Print a Markdown table."""
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)


def main(*experiments, arguments=None):
    parser = argparse.ArgumentParser(description=experiments[0].__doc__ if len(experiments) == 1 else None)
    parser.add_argument("input", help="a CSV list with the columns image and eye, a labelled folder, or a project")
    parser.add_argument("--images", type=int, default=1500, help="use at most so many images (1 MB of memory each)")
    parser.add_argument("--pairs", type=int, default=1_000_000, help="use at most so many impostor pairs")
    chosen = parser.parse_args(arguments)
    try:
        study = Study(irisstudio.open_dataset(chosen.input), chosen.images, chosen.pairs)
        if not study.genuine.any() or study.genuine.all():
            raise irisstudio.IrisError("An experiment needs eye labels, with several images of several eyes.")
        for experiment in experiments:
            experiment(study)
    except irisstudio.IrisError as error:
        parser.exit(2, f"{error}\n")
