"""The demo: synthetic eyes that show each job within a minute.

Some start from outlines that were spoiled on purpose, to be corrected by a click. Some wear a printed contact lens,
which is worth labelling. And five images of one eye fail to match its first, each for a different reason.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from irisstudio.core import reshape
from irisstudio.core.annotate.attributes import TICKED
from irisstudio.core.arrays import Array
from irisstudio.core.segmentation import CURVES, Segmentation
from irisstudio.core.synthetic.eye import Capture, SyntheticEye, render
from irisstudio.formats.listings.listing import list_images
from irisstudio.formats.outputs import write_bytes
from irisstudio.formats.png import encode_png
from irisstudio.project.records import Change, Details, DetailsChange, Edit, Entry, EntryChange
from irisstudio.project.settings import DEFAULT_LAYER
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.contents import record_hashes
from irisstudio.workflows.projects.finding import demo_file
from irisstudio.workflows.runtime.jobs import Job

EYES = 12
SAMPLES = 4
FAILING_EYE = 2
FIRST_WITH_LENS = 4
"""From this eye on, the last image of each wears the lens."""

TRUTH, SIMULATED, STARTS = "truth", "simulated annotator", "prepared outlines"
"""The layers that the demo comes with."""


def name_of(eye: int, sample: int) -> str:
    label = f"{eye // 2 + 1:03}-{'LR'[eye % 2]}"
    return f"{label}/{label}-{sample + 1:02}.png"


NEEDS_A_CLICK = name_of(0, 1)
WEARING_A_LENS = tuple(name_of(eye, SAMPLES - 1) for eye in range(FIRST_WITH_LENS, EYES))
FAILING_PAIR = name_of(FAILING_EYE, 0), name_of(FAILING_EYE, 1)


@dataclass(frozen=True)
class DemoImage:
    """One image of the demo."""

    identity: int
    capture: Capture
    note: str = ""
    wears_lens: bool = False
    start: Callable[[Segmentation], Segmentation] | None = None
    """Makes the outline that the image starts from, in place of the segmenter's, out of the true one."""


def demo_project(job: Job | None = None) -> Project:
    """Drawn the first time. After that it opens as it was left, with any deleted images drawn again."""
    path = demo_file()
    images = path.parent / "images"
    shots = _shots()
    if not path.exists():
        return _create(path, images, shots, _draw(images, shots, job))
    _draw(images, {name: shot for name, shot in shots.items() if not (images / name).exists()}, job)
    return Project(path)


def _shots() -> dict[str, DemoImage]:
    """The demo's images by name: ordinary ones of each eye, and some that fail in known ways."""
    shots = {}
    for eye in range(EYES):
        for sample in range(SAMPLES):
            name = name_of(eye, sample)
            shots[name] = DemoImage(eye, Capture.typical((eye << 20) + sample), wears_lens=name in WEARING_A_LENS)
    for sample, spoil in enumerate((_with_high_eyelid, _with_wide_limbus), 1):
        shots[name_of(0, sample)] = replace(shots[name_of(0, sample)], note="Needs a click", start=spoil)
    failures = (
        DemoImage(FAILING_EYE, Capture(seed=0, dilation=0.3)),
        DemoImage(FAILING_EYE, Capture(seed=1), "The pupil is marked wrongly", start=_with_displaced_pupil),
        DemoImage(FAILING_EYE, Capture(seed=2, rotation=48), "The head is tilted"),
        DemoImage(FAILING_EYE, Capture(seed=3, blur=12, noise=1.5), "Out of focus"),
        DemoImage(FAILING_EYE, Capture(seed=4, openness=0.17, lashes=1), "Nearly closed", start=lambda truth: truth),
        DemoImage(FAILING_EYE + 1, Capture(seed=5), "Another eye, in the wrong folder"),
        DemoImage(FAILING_EYE, Capture(seed=6, dilation=0.33), "A good image, which matches the first"),
    )
    return shots | {name_of(FAILING_EYE, sample): shot for sample, shot in enumerate(failures)}


def _draw(folder: Path, shots: dict[str, DemoImage], job: Job | None) -> dict[str, Segmentation]:
    """Write the images, and return their exact outlines."""

    def draw(name: str) -> Segmentation:
        made = render(shots[name].identity, shots[name].capture)
        write_bytes(folder / name, encode_png(_with_printed_lens(made) if shots[name].wears_lens else made.image))
        return made.truth

    return dict(zip(shots, (job or Job()).map("Drawing eyes", draw, list(shots), picklable=True), strict=True))


def _create(path: Path, images: Path, shots: dict[str, DemoImage], truths: dict[str, Segmentation]) -> Project:
    """Make the demo's project over its images, with the layers and labels that its tour shows."""
    changes: list[Change] = []
    for seed, (name, shot) in enumerate(shots.items()):
        truth = truths[name]
        changes.append(EntryChange(name, TRUTH, None, Entry("accepted", truth, "the drawing"), "import"))
        changes.append(
            EntryChange(name, SIMULATED, None, Entry("edited", _shaken(truth, seed), "a simulation"), "import")
        )
        if shot.start:
            start = Entry("proposed", shot.start(truth), "the demo")
            changes.append(EntryChange(name, STARTS, None, start, "import"))
        if details := Details(shot.note, {"contact lens": TICKED} if shot.wears_lens else {}):
            changes.append(DetailsChange(name, DEFAULT_LAYER, Details(), details))
    project = Project.create(path, list_images(images))
    with project.transaction():
        project.apply(Edit("Make the demo", tuple(changes)))
        project.configure(start_from=STARTS)
    record_hashes(project, project.images())
    return project


# What is wrong with some of the images. Lengths are in iris radii.


def _with_high_eyelid(truth: Segmentation) -> Segmentation:
    _, limbus = truth.boundaries()
    return replace(truth, upper=truth.upper and reshape.moved_lid(truth.upper, 0, -0.3 * limbus.radius))


def _with_wide_limbus(truth: Segmentation) -> Segmentation:
    _, limbus = truth.boundaries()
    slip = 0.11 * limbus.radius
    return replace(truth, limbus=reshape.grown(limbus, slip).moved(slip, 0))


def _with_displaced_pupil(truth: Segmentation) -> Segmentation:
    pupil, limbus = truth.boundaries()
    return replace(truth, pupil=pupil.moved(0.24 * limbus.radius, -0.08 * limbus.radius))


def _shaken(truth: Segmentation, seed: int) -> Segmentation:
    """The truth as a second person might mark it: every curve a little off, and now and then by much."""
    rng = np.random.default_rng(seed)
    spread = 6.0 if seed % 9 == 4 else 1.0  # pixels
    shaken = replace(truth, occlusion=None)
    for curve in CURVES:
        dx, dy = rng.normal(0, spread, 2).tolist()
        shaken = reshape.with_curve(shaken, curve, reshape.moved_curve(truth, curve, dx, dy))
    return shaken


def _with_printed_lens(eye: SyntheticEye) -> Array:
    """Rings of printed dots over the outer iris, the same on every eye that wears the lens."""
    _, limbus = eye.truth.boundaries()
    rows, columns = np.indices(eye.image.shape)
    offset = ((columns - limbus.x) + 1j * (rows - limbus.y)) / limbus.radius
    radius, angle = np.abs(offset), np.angle(offset)
    dots = np.cos(48 * angle) * np.cos(44 * radius) > 0.15
    printed = dots & (radius > 0.66) & eye.truth.mask(eye.image.shape[:2])
    return np.where(printed, 0.2 * eye.image + 32, eye.image).astype(np.uint8)
