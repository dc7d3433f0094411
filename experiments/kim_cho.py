"""Kim and Cho, section 4."""

from common import compare_arms, main

from irisstudio import make_matcher

ARMS = {
    "kim-cho": make_matcher("kim-cho"),
    "kim-cho, every extremum a node": make_matcher("kim-cho", keep=1),
    "zero-crossing": make_matcher("zero-crossing"),
}


def run(study):
    """Correlating the nodes of a band against comparing its signs."""
    compare_arms(study, "Signals on circles", ARMS, study.sample(impostor=100_000), far="1e-3")


if __name__ == "__main__":
    main(run)
