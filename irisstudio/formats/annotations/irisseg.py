"""The `irisseg-cc` format: Halmstad University's circles for CASIA Interval, BioSec and MobBIO, in MATLAB files."""

import io
from collections import defaultdict
from pathlib import Path, PurePosixPath

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError, require_extra
from irisstudio.core.geometry import SIDES, CircleLid, Ellipse
from irisstudio.core.segmentation import LARGEST_COORDINATE, Segmentation
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.annotations.shared.incoming import Reading, by_ending, files_by_stem
from irisstudio.formats.inputs import read_bytes

EYELIDS = "_eyelids_circles.mat"
ENDINGS = (EYELIDS, "_segmentation_circles.mat", "_iris_circles.mat", ".mat")
_CIRCLES = ("pupil", "iris"), ("pupil_circle", "sclera_circle")
"""The variables for the pupil and the limbus, in BioSec's files and in MobBIO's."""
_SIZES = {"CC_PUPIL": 2, "CC_SCLERA": 2, "RADIO_PUPIL": 1, "RADIO_SCLERA": 1} | dict.fromkeys(
    [*_CIRCLES[0], *_CIRCLES[1], "upper_eyelid", "lower_eyelid"], 3
)


def read(source: Path, reading: Reading) -> None:
    """Circles and eyelids lie in different folders, so only the stems count."""
    groups: defaultdict[str, dict[str, Path]] = defaultdict(dict)
    for name, files in files_by_stem(source, ENDINGS).items():
        for ending, path in files.items():
            other = groups[PurePosixPath(name).name].setdefault(ending, path)
            if other != path:
                raise IrisError(f"{other} and {path} are for the same image; import one folder at a time.")
    for stem, image in reading.each(groups):
        reading.add(image, _segmentation(groups[stem]))


def _segmentation(files: dict[str, Path]) -> Segmentation:
    """The circles and the eyelids in one image's MATLAB files, which are given by their endings."""
    values: dict[str, Array] = {}
    for path in files.values():
        values |= _variables(path)
    for part, name in (("PUPIL", "pupil"), ("SCLERA", "iris")):
        if f"CC_{part}" in values and f"RADIO_{part}" in values:  # CASIA's centres are (row, column)
            values[name] = np.concatenate([values[f"CC_{part}"][::-1], values[f"RADIO_{part}"]])
    # MATLAB counts pixels from 1.
    circles = {name: (value - (1, 1, 0)).tolist() for name, value in values.items() if len(value) == 3}
    names = next((pair for pair in _CIRCLES if set(pair) <= circles.keys()), None)
    if names is None:
        if files.keys() == {EYELIDS}:
            raise IrisError(f"{files[EYELIDS]} has eyelids only; import the folder that holds the iris circles too.")
        others = [path for ending, path in files.items() if ending != EYELIDS]
        raise IrisError(f"{others[0]} holds no iris circles.")
    pupil, limbus = (Ellipse.circle(*circles[name]) for name in names)
    lids = {side: CircleLid(*circles[f"{side}_eyelid"]) for side in SIDES if f"{side}_eyelid" in circles}
    return Segmentation(pupil, limbus, lids.get("upper"), lids.get("lower"))


def _variables(path: Path) -> dict[str, Array]:
    """The known variables, flattened. Each one's size is checked before it is unpacked."""
    from scipy.io import loadmat, whosmat

    data = read_bytes(path)
    file = io.BytesIO(data)
    if is_hdf5 := data.startswith(b"MATLAB 7.3"):
        require_extra("matlab", "h5py")
    try:
        if is_hdf5:
            import h5py

            with h5py.File(file) as stored:
                found = {name: stored[name][()] for name in stored if stored[name].size == _SIZES.get(name)}
        else:
            names = [name for name, shape, _ in whosmat(file) if np.prod(shape) == _SIZES.get(name)]
            loaded = loadmat(file, variable_names=names)
            found = {name: loaded[name] for name in names}
        values = {name: np.asarray(value, float).ravel() for name, value in found.items()}
    except Exception as error:  # these readers raise many kinds on a damaged file
        raise IrisError(f"{path} is damaged or is not a MATLAB file.") from error
    # Three marked points in a line leave an eyelid with no circle.
    return {name: value for name, value in values.items() if np.all(np.abs(value) < LARGEST_COORDINATE**2)}


FORMAT = Format("IRISSEG-CC circles in MATLAB files", ENDINGS, read, by_ending(ENDINGS))
