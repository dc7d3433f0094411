"""Cremer 2012, 5.1 and 5.2."""

from common import compare_arms, main

from irisstudio import make_matcher

ARMS = {
    "No mask": make_matcher("daugman", variant="no-mask"),
    "Mask": make_matcher("daugman", variant="mask"),
    "Mask, normalised": make_matcher("daugman", variant="normalised"),
    "Proença's noise mask": make_matcher("daugman", variant="mask", mask="proenca"),
    "Weighted": make_matcher("daugman", variant="weighted"),
    "Switched": make_matcher("daugman", variant="switched"),
    "Selection, N/M = 1/3": make_matcher("cremer", selection="fixed"),
    "Selection, adaptive": make_matcher("cremer"),
}


def run(study):
    """No mask, mask, weighting, switching and selection."""
    compare_arms(study, "Handling occlusion", ARMS, study.sample(impostor=300_000), far="1e-4")


if __name__ == "__main__":
    main(run)
