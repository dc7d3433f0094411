"""A small database of synthetic eyes, with its ground truth."""

from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.core.synthetic.eye import Capture, render
from irisstudio.formats.annotations import circles_csv
from irisstudio.formats.listings.listing import MOST_IMAGES
from irisstudio.formats.outputs import check_free, write_bytes
from irisstudio.formats.png import encode_png
from irisstudio.formats.tables import format_table
from irisstudio.workflows.runtime.jobs import Job


def write_sample(
    folder: str | Path,
    eyes: int = 10,
    samples: int = 4,
    seed: int = 0,
    *,
    size: tuple[int, int] = (640, 480),
    overwrite: bool = False,
    job: Job | None = None,
) -> Path:
    """Draw synthetic eyes, with their ground truth.

    Parameters
    ----------
    folder
        Where to write `images/`, `masks/`, `labels.csv` and `circles.csv`.
    eyes
        How many different eyes.
    samples
        How many images of each.
    seed
        The same seed gives the same images.
    size
        Their width and height, in pixels.
    overwrite
        Replace files that exist.
    job
        For progress and cancelling.

    Returns
    -------
    Path
        The folder of the images.

    Raises
    ------
    IrisError
        If a number is out of range, or a file exists and `overwrite` is not set.

    Examples
    --------
    >>> images = irisstudio.write_sample("two", eyes=2, samples=1, size=(320, 240))
    >>> len(irisstudio.open_dataset(images).images)
    2
    """
    if min(eyes, samples) < 1 or eyes * samples > MOST_IMAGES or seed < 0:
        raise IrisError("A sample needs 1 to a million images, and a seed of 0 or more.")
    if not 64 <= min(size) <= max(size) <= 8000:
        raise IrisError("A sample's images must be 64 to 8000 pixels wide and high.")
    folder = Path(folder)
    labels = [f"{eye // 2 + 1:03}-{'LR'[eye % 2]}" for eye in range(eyes)]
    names = {f"{labels[eye]}/{labels[eye]}-{k + 1:02}.png": (eye, k) for eye in range(eyes) for k in range(samples)}
    pictures = [folder / kind / name for name in names for kind in ("images", "masks")]
    check_free([folder / "labels.csv", folder / "circles.csv", *pictures], overwrite)

    def one(name: str) -> dict[str, object]:
        eye, k = names[name]
        identity = (seed << 32) + eye
        made = render(identity, Capture.typical((identity << 20) + k, *size))
        write_bytes(folder / "images" / name, encode_png(made.image))
        write_bytes(folder / "masks" / name, encode_png(made.truth.mask(made.image.shape[:2])))
        return circles_csv.row_of(f"images/{name}", made.truth, "accepted")

    rows = list((job or Job()).map("Drawing eyes", one, list(names), picklable=True))
    listed = [{"image": f"images/{name}", "eye": labels[eye]} for name, (eye, _) in names.items()]
    write_bytes(folder / "circles.csv", circles_csv.format_rows(rows).encode())
    write_bytes(folder / "labels.csv", format_table(["image", "eye"], listed).encode())
    return folder / "images"
