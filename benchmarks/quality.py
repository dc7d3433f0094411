"""The figures in docs/quality.md and docs/noise.md. It fails if Q misses its target against people's masks.

python benchmarks/quality.py DATA [IMAGES]
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from sklearn.metrics import roc_auc_score
from targets import Targets

from irisstudio.core.eye import Eye
from irisstudio.core.match import gabor
from irisstudio.core.match.thesis.pair_quality import BAND_EDGES
from irisstudio.core.match.thesis.stability import aligned_code
from irisstudio.core.models import shipped
from irisstudio.core.normalize import ROWS, Strip, unwrap
from irisstudio.core.quality.noise.classifier import noise_map
from irisstudio.core.quality.noise.error_rates import error_rates
from irisstudio.core.segmentation import Raster
from irisstudio.core.synthetic.eye import Capture, render
from irisstudio.core.texture import gmm
from irisstudio.formats.annotations.masks import read_mask
from irisstudio.workflows.datasets.dataset import open_dataset
from irisstudio.workflows.runtime.threads import single_threaded_libraries
from irisstudio.workflows.training.patches import spread_over_eyes

SETS = ("interval-bench", "iitd-bench", "lamp-bench", "mmu1-bench")
QUALITY_EDGES = (0, 0.1, 0.2, 0.4, 0.6, 0.8, 1)
AWAY_FROM_RIMS = slice(6, 56)
LEAST_AUC, LARGEST_FALL = 0.85, 0.02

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
        clear.append(eye.thesis_quality.values[(iris > 0.999) & (usable > 0.95)][::20])
        eyelid.append(eye.thesis_quality.values[lid > 0.9][::20])
    good, bad = np.hstack(clear), np.hstack(eyelid)
    auc = roc_auc_score(np.arange(len(good) + len(bad)) < len(good), np.hstack([good, bad]))
    return f"the thesis's mean Q on clear iris {good.mean():.3f}, on eyelid {bad.mean():.3f}, AUC {auc:.3f}"


def against_peoples_masks(folder: Path, count: int) -> None:
    """Pixel AUC of each Q: people's usable iris against what they cut out between the segmenter's eyelids."""
    dataset, usable = open_dataset(folder / "labels.csv"), []
    values = {(change, kind): [] for change in CHANGES for kind in ("quality", "thesis_quality")}
    for image in spread_over_eyes(dataset.images, count, 0):
        if isinstance(eye := dataset.eye(image), Eye):
            mask = read_mask(folder / "masks" / Path(image.name).relative_to("images").with_suffix(".png"))
            ring = eye.strip.iris[AWAY_FROM_RIMS]
            usable.append(unwrap((mask > 0) * np.uint8(255), eye.segmentation).pixels[AWAY_FROM_RIMS][ring] > 127)
            changed = {change: Eye(apply(eye.grey), eye.segmentation) for change, apply in CHANGES.items()}
            for (change, kind), found in values.items():
                found.append(getattr(changed[change], kind).values[AWAY_FROM_RIMS][ring])
    truth = np.hstack(usable)[::7]
    aucs = {key: roc_auc_score(truth, np.hstack(found)[::7]) for key, found in values.items()}
    for change in CHANGES:
        print(f"  {change}: AUC {aucs[change, 'quality']:.3f}; the thesis's {aucs[change, 'thesis_quality']:.3f}")
    plain, targets = aucs["as taken", "quality"], Targets()
    targets.at_least("AUC", plain, LEAST_AUC)
    targets.at_most("Its largest fall", plain - min(aucs[change, "quality"] for change in CHANGES), LARGEST_FALL)
    targets.finish()


def at_half_resolution(image: np.ndarray) -> np.ndarray:
    return cv2.resize(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), image.shape[::-1])


CHANGES = {
    "as taken": lambda image: image,
    "darkened to a third": lambda image: image // 3,
    "half the contrast": lambda image: image // 2 + 100,
    "half the resolution": at_half_resolution,
}


def bands(eyes: list[Labelled]) -> str:
    grids = np.array([gabor.on_grid(eye.thesis_quality.values, gabor.grid_rows(8))[::2].ravel() for _, eye, _ in eyes])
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
        quality = gabor.on_grid(np.minimum(a.thesis_quality.values, np.roll(b.thesis_quality.values, shift, 1)), rows)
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
    eye = eyes[0][1]
    print(f"Q {milliseconds(lambda: eye.with_models(eye.models).quality, 200):.2f} ms")
    print(f"the thesis's Q {milliseconds(lambda: gmm.quality_map(strips[0], shipped('quality')), 200):.2f} ms")
    print(f"noise map {milliseconds(lambda: noise_map(strips[0], shipped('noise')), 50):.1f} ms")
    print("mmu1-bench, against people's masks")
    against_peoples_masks(data / "mmu1-bench", count)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 300)
