"""Every matcher with its default settings."""

from common import main, table

import irisstudio

NAMES = ("daugman", "cremer", "krichen", "cremer-hybrid", "rodrigues", "garza", "kim-cho", "zero-crossing")


def run(study):
    """Every paper's matcher: its error rates, and its decisions at the shipped threshold."""
    rows = []
    for matcher in map(irisstudio.make_matcher, NAMES):
        scores = study.scores(matcher, study.sample(impostor=1_000_000 // matcher.cost))
        accepted = scores.distance <= matcher.threshold
        false_accepts = accepted[~scores.genuine].sum()
        rejected_share = 1 - accepted[scores.genuine].mean()
        decisions = false_accepts, f"{100 * rejected_share:.2f}"
        rows.append([matcher.name, scores.counts(), scores.eer(), scores.frr(1e-3), scores.frr(1e-4), *decisions])
    rates = ["EER %", "FRR % at FAR 1e-3", "at 1e-4", "False accepts at the threshold", "FRR % at the threshold"]
    table("Error rates", ["Matcher", "Genuine + impostor pairs", *rates], rows)


if __name__ == "__main__":
    main(run)
