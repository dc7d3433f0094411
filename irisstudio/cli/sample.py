"""`irisstudio sample`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import IMAGES, Overwrite, app
from irisstudio.cli.common import progress
from irisstudio.core.support.words import counted


@app.command(group=IMAGES)
def sample(
    folder: Annotated[Path, Parameter(name="DIR", help="Where to write images, masks and lists.")],
    /,
    *,
    eyes: Annotated[int, Parameter(help="Different eyes.")] = 10,
    samples: Annotated[int, Parameter(help="Images of each eye.")] = 4,
    seed: Annotated[int, Parameter(help="The same seed gives the same eyes.")] = 0,
    size: Annotated[tuple[int, int], Parameter(help="Width and height in pixels.")] = (640, 480),
    overwrite: Overwrite = False,
) -> None:
    """Draw synthetic eyes with exact ground truth."""
    from irisstudio.workflows.sample import write_sample

    with progress() as job:
        images = write_sample(folder, eyes, samples, seed, size=size, overwrite=overwrite, job=job)
    print(f"Wrote {counted(eyes * samples, 'image')} of {counted(eyes, 'eye')} to {images}.")
