"""Kim and Cho, section 4."""

from common import main, table

from irisstudio import make_matcher

ARMS = {
    "kim-cho": make_matcher("kim-cho"),
    "kim-cho, every extremum a node": make_matcher("kim-cho", keep=1),
    "zero-crossing": make_matcher("zero-crossing"),
}


def run(study):
    """Correlating the nodes of a band against comparing its signs."""
    pairs = study.sample(impostor=100_000)
    found = {arm: study.scores(matcher, pairs) for arm, matcher in ARMS.items()}
    rows = [[arm, scores.eer(), scores.frr(1e-3)] for arm, scores in found.items()]
    table(f"Signals on circles, on {found['kim-cho'].counts()} pairs", ["Method", "EER %", "FRR % at FAR 1e-3"], rows)


if __name__ == "__main__":
    main(run)
