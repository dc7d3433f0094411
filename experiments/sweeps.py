"""Cremer 2012, 5.3, 5.4, 6.1 and 6.2."""

from common import eer_row, main, table

from irisstudio import make_matcher

SHARES = {"1/6": 1 / 6, "1/3": 1 / 3, "1/2": 1 / 2, "2/3": 2 / 3, "5/6": 5 / 6, "1": 1}
GRIDS = ((4, 32), (4, 64), (8, 64), (8, 128))
# The most pairs overall, and in one band. krichen gets fewer, because it is slow.
SAMPLES = {
    "cremer": ({"impostor": 50_000}, {"impostor": 10_000}),
    "krichen": ({"genuine": 2000, "impostor": 1000}, {"genuine": 400, "impostor": 400}),
}


def run(study):
    """The sweeps of N/M, overall and by GlobQ1 band, and of M, for both matchers."""
    for name, (overall, in_band) in SAMPLES.items():
        samples = {"All": study.sample(**overall)}
        samples |= {band: study.sample(where, **in_band) for band, where in study.bands.items()}
        matchers = [make_matcher(name, selection="fixed", share=share) for share in SHARES.values()]
        swept = [study.scores_by_group(matcher, samples) for matcher in matchers]
        rows = [eer_row(band, swept) for band in samples]
        table(f"{name}: EER % against N/M", ["GlobQ1", "Pairs", *SHARES], rows)

        grids = [make_matcher(name, selection="fixed", rows=rows, columns=columns) for rows, columns in GRIDS]
        found = [study.scores(matcher, samples["All"]).eer() for matcher in grids]
        table(f"{name}: EER % against M, at N/M = 1/3", [rows * columns for rows, columns in GRIDS], [found])


if __name__ == "__main__":
    main(run)
