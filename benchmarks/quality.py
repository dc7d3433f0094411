"""The figures in docs/quality.md.

python benchmarks/quality.py DATA [IMAGES]
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from irisstudio.core.eye import Eye
from irisstudio.core.match import gabor
from irisstudio.core.match.thesis.pair_quality import BAND_EDGES
from irisstudio.core.models import shipped
from irisstudio.core.normalize import ROWS, Strip, unwrap
from irisstudio.core.quality import gmm
from irisstudio.core.quality.noise.classifier import noise_map
from irisstudio.core.quality.noise.errors import error_rates
from irisstudio.core.quality.stability import aligned_code
from irisstudio.core.segmentation import Raster
from irisstudio.core.synthetic.eye import Capture, render
from irisstudio.formats.annotations.masks import read_mask
from irisstudio.workflows.dataset import open_dataset
from irisstudio.workflows.runtime.jobs import single_threaded_libraries
from irisstudio.workflows.training.patches import spread_over_eyes, suggest_patches
from irisstudio.workflows.training.quality import train_quality

SETS = ("interval-bench", "iitd-bench", "lamp-bench", "mmu1-bench")
QUALITY_EDGES = (0, 0.1, 0.2, 0.4, 0.6, 0.8, 1)

Labelled = tuple[str | None, Eye, Strip]
"""An eye's label, the eye, and its strip under the true mask."""


def load(folder: Path, count: int) -> list[Labelled]:
    """Where a set has masks they give the eyelids; lashes and glints are always the segmenter's."""
    dataset, found = open_dataset(folder / "labels.csv"), []
    for image in spread_over_eyes(dataset.images, count, 0):
        if isinstance(eye := dataset.eye(image), Eye):
            mask, truth = folder / "masks" / Path(image.name).relative_to("images").with_suffix(".png"), eye.strip
            if mask.exists():
                truth = unwrap(
                    eye.grey, replace(eye.segmentation, upper=None, lower=None, base=Raster.of(read_mask(mask)))
                )
            found.append((image.eye, eye, truth))
    return found


def separation(eyes: list[Labelled]) -> str:
    """Clear windows lie wholly on iris with under 5% lashes and glints; eyelid windows are over 90% eyelid."""
    clear, eyelid = [], []
    for _, eye, truth in eyes:
        iris, usable, lid = (
            gmm.window_mean(a.astype(np.float32)) for a in (truth.iris, truth.mask, truth.in_frame & ~truth.iris)
        )
        clear.append(eye.quality.values[(iris > 0.999) & (usable > 0.95)][::20])
        eyelid.append(eye.quality.values[lid > 0.9][::20])
    good, bad = np.hstack(clear), np.hstack(eyelid)
    auc = roc_auc_score(np.arange(len(good) + len(bad)) < len(good), np.hstack([good, bad]))
    return f"mean Q on clear iris {good.mean():.3f}, on eyelid {bad.mean():.3f}, AUC {auc:.3f}"


def bands(eyes: list[Labelled]) -> str:
    grids = np.array([gabor.on_grid(eye.quality.values, gabor.grid_rows(8))[::2].ravel() for _, eye, _ in eyes])
    glob_q1 = np.hstack([np.minimum(grid, grids[k + 1 :]).mean(1) for k, grid in enumerate(grids)])
    return f"% of pairs in each GlobQ1 band {np.histogram(glob_q1, [0, *BAND_EDGES, 1])[0] * 100 / len(glob_q1)}"


def noise_errors(strips: list[Strip]) -> str:
    """Position alone is given the advantage: it is the majority at each pixel of these very strips."""
    truth = np.array([~strip.mask for strip in strips])
    marked = np.array([noise_map(strip, shipped("noise")) > 0.5 for strip in strips])
    rates = ", ".join(f"{name} {rate:.2f}" for name, rate in error_rates(marked, truth).items())
    return f"noise {rates}; position alone {100 * np.mean((truth.mean(0) > 0.5) != truth):.2f}%"


def local_distances(pairs: list[tuple[Eye, Eye]]) -> np.ndarray:
    """The mean share of bits that differ, in each band of pair quality, once a pair is aligned."""
    rows = gabor.grid_rows(8)
    wrong, points = np.zeros((2, len(QUALITY_EDGES) - 1))
    for a, b in pairs:
        code, shift = aligned_code(a.strip, b.strip)
        quality = gabor.on_grid(np.minimum(a.quality.values, np.roll(b.quality.values, shift, 1)), rows)
        differing = gabor.disagreement(gabor.iris_code(a.strip.pixels, np.arange(ROWS)), code)[:, rows]
        wrong += np.histogram(quality, QUALITY_EDGES, weights=differing)[0]
        points += np.histogram(quality, QUALITY_EDGES)[0]
    return wrong / points


def milliseconds(function: Callable[[], object], repeats: int) -> float:
    function()
    start = time.process_time()
    for _ in range(repeats):
        function()
    return 1000 * (time.process_time() - start) / repeats


def main(data: Path, count: int) -> None:
    single_threaded_libraries()
    np.set_printoptions(precision=3, suppress=True)
    for name in SETS:
        eyes = load(data / name, count)
        print(f"{name}, {len(eyes)} images", separation(eyes), bands(eyes), sep="\n  ")
        print(f"  {noise_errors([truth for _, _, truth in eyes])}")
        if name == "lamp-bench":
            print(f"  local Hamming distance between pair qualities {QUALITY_EDGES}")
            for genuine in (True, False):
                pairs = [(a[1], b[1]) for a, b in combinations(eyes, 2) if (a[0] == b[0]) == genuine]
                print(f"    {'genuine' if genuine else 'impostor'} {local_distances(pairs[:: len(pairs) // 300 or 1])}")
    made = (render(10**6 + k, Capture.typical(10**6 + k)) for k in range(100))
    strips = [Eye(each.image, each.truth).strip for each in made]
    print(f"100 unseen synthetic eyes\n  {noise_errors(strips)}")
    dataset = open_dataset(data / "interval-train" / "labels.csv")
    cutouts = suggest_patches(dataset, 50)
    patches = {"high": [each.features for each in cutouts if each.patch.label == "high"]}
    print(f"quality map {milliseconds(lambda: gmm.quality_map(strips[0], shipped('quality')), 200):.2f} ms")
    print(f"noise map {milliseconds(lambda: noise_map(strips[0], shipped('noise')), 50):.1f} ms")
    print(f"training on {len(patches['high'])} patches {milliseconds(lambda: gmm.train(patches, 'timed'), 3):.0f} ms")
    print(f"with segmenting 50 images and the held-out folds {milliseconds(lambda: train_quality(dataset), 1):.0f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 300)
