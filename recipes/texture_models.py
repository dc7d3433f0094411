"""Make the shipped quality, noise, points and off-angle models with the product's own commands.

python recipes/texture_models.py DATA resources [KIND ...]
"""

import sys
import tempfile
from pathlib import Path

from irisstudio.cli import main
from irisstudio.core.models import shipped
from irisstudio.formats.tables import format_table
from irisstudio.workflows.datasets.dataset import open_dataset
from irisstudio.workflows.sample import write_sample
from irisstudio.workflows.training.patches import spread_over_eyes

INFRARED = {"interval-train": 300, "iitd-train": 300, "lamp-train": 300}
OTHER_SENSORS = {"inp-train": 80, "upol-train": 60, "ubiris2-train": 100, "dim-train": 60}
SYNTHETIC_SIZE = 480, 360
RECIPES = {
    "quality": (
        {"interval-train": 150, "iitd-train": 200, "lamp-train": 200, **OTHER_SENSORS, "synthetic": 150},
        ["--from-scratch", "--keep-mixture", "--patches", "400"],
    ),
    "noise": (
        {"interval-train": 300, "iitd-train": 100, "lamp-train": 100, **OTHER_SENSORS, "synthetic": 200},
        ["--hidden", "32"],
    ),
    "points": (INFRARED | OTHER_SENSORS, []),
    # Every unflagged image counts as looking straight, and in the other sets many do not.
    "off-angle": (INFRARED, []),
    # The thesis's mixture is made only when it is named, since the thresholds of its matchers rest on it.
    # Name quality after it, which keeps this mixture and learns the classifier again.
    "mixture": ({"interval-train": 50, "iitd-train": 170, "lamp-train": 80}, ["--patches", "300"]),
}
"""How many images each set gives, and the command's options."""


def make(kind: str, data: Path, out: Path, scratch: Path) -> int:
    counts, options = RECIPES[kind]
    rows = []
    for name, count in counts.items():
        folder = (
            write_sample(scratch / kind, count, 1, seed=1, size=SYNTHETIC_SIZE).parent
            if name == "synthetic"
            else data / name
        )
        dataset = open_dataset(folder / "labels.csv")
        images = spread_over_eyes(dataset.images, count, 0)
        rows += [{"image": str(dataset.path(image).resolve()), "eye": f"{name}/{image.eye}"} for image in images]
    listed = scratch / f"{kind}.csv"
    listed.write_text(format_table(["image", "eye"], rows))
    kind = "quality" if kind == "mixture" else kind
    model = out / f"{kind}.npz"
    shipped.cache_clear()
    return main(["train", kind, str(listed), "--name", "shipped", "--out", str(model), "--overwrite", *options])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for kind in sys.argv[3:] or ("quality", "noise", "points", "off-angle"):
            if status := make(kind, Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch)):
                sys.exit(status)
