"""Reading the scores of a user's own algorithm. Nothing in a score file is unpickled or run."""

import math
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.metrics.rates import runs_backwards
from irisstudio.core.metrics.scale import DISTANCE, SIMILARITY, Scale
from irisstudio.formats.inputs import LARGEST_FILE
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.listings.pairs import COLUMNS, PairTable, positions_of
from irisstudio.formats.tables import has_columns, iter_table

BOB_COLUMNS = ("bio_ref_subject_id", "probe_subject_id", "probe_key")
SCALES = {"distance": DISTANCE, "similarity": SIMILARITY, "score": SIMILARITY}
"""By the name of a file's column or array. A `score` may also be a distance, if the eye labels show that it is."""
TEXT = "US"  # these four are kinds of NumPy type
WHOLE_NUMBERS = "iu"
NUMBERS = "fiu"
BOOLEANS = "b"
SAMPLED_GAPS = 12
SAMPLED_PAIRS = 20_000  # of each kind, to tell which way the scores run
SAMPLED_ROWS = 300  # of a matrix, to tell whether one triangle is blank
NO_RESULT = ("", "nan", "na", "inf", "+inf", "-inf", "none")
SHAPES = "names and an N x N distance, or names, i, j and distance"


@dataclass(frozen=True, eq=False)
class ScoreFile:
    """Distances from a file. Positions are those of `images`, which the file's names were looked up in."""

    name: str
    images: Sequence[ImageRef]
    lookup: Callable[[Array, Array], Array]
    """The distances of pairs of positions; NaN where the file has none."""
    present: Array
    """The positions that the file names."""
    listed: tuple[Array, Array] | None = None
    """The file's pairs, unless it holds a matrix."""
    gallery: Array | None = None
    """The positions of the gallery, if the file says that only probes were compared with it."""
    scale: Scale = DISTANCE
    """What the file's own numbers are. `lookup` gives distances either way."""
    notes: tuple[str, ...] = ()


def read_scores(path: Path, images: Sequence[ImageRef]) -> ScoreFile:
    """An `.npz` as `evaluate --scores` writes it, a bob.measure CSV, or `image1,image2` with one of `SCALES`."""
    column, as_written = _open_npz(path, images) if path.suffix.lower() == ".npz" else _read_csv(path, images)
    scale = SCALES[column]
    scores = _on_scale(as_written, scale)
    if not runs_backwards(*_labelled_sample(scores)):
        return scores
    if column == "score":
        note = f"In {path.name}, pairs of one eye have the lower scores, so they were read as distances."
        return replace(as_written, notes=(note,))
    seen, other = ("higher", "similarity") if scale is DISTANCE else ("lower", "distance")
    raise IrisError(
        f"In {path}, pairs of one eye have a {seen} {column} than pairs of different eyes. "
        f"If {seen} means more alike, name those values {other}; if not, check the eye labels."
    )


def _on_scale(as_written: ScoreFile, scale: Scale) -> ScoreFile:
    return replace(as_written, lookup=lambda first, second: scale.scores(as_written.lookup(first, second)), scale=scale)


def _labelled_sample(scores: ScoreFile) -> tuple[Pairs, Pairs]:
    """Some of the file's genuine pairs, and some of its impostor pairs."""
    eyes = np.array([image.eye for image in scores.images])
    if scores.listed:
        first, second = scores.listed
    else:
        by_eye = scores.present[np.argsort(eyes[scores.present], kind="stable")]
        # In this order, near neighbours are mostly of one eye, and far ones of two.
        near = range(1, SAMPLED_GAPS)
        far = np.linspace(1, len(by_eye), SAMPLED_GAPS).astype(int).tolist()
        gaps = {*near, *far}
        first = np.concatenate([by_eye[:-gap] for gap in gaps])
        second = np.concatenate([by_eye[gap:] for gap in gaps])
    labels = np.unique(eyes, return_inverse=True)[1]
    is_labelled = eyes != ""
    is_trial = is_labelled[first] & is_labelled[second] & (first != second)
    is_genuine = labels[first] == labels[second]

    def sample(mask: Array) -> Pairs:
        chosen = np.flatnonzero(mask)
        chosen = chosen[:: 1 + len(chosen) // SAMPLED_PAIRS]
        return Pairs.of(first[chosen], second[chosen], scores.lookup(first[chosen], second[chosen])).decided()

    return sample(is_trial & is_genuine), sample(is_trial & ~is_genuine)


def _open_npz(path: Path, images: Sequence[ImageRef]) -> tuple[str, ScoreFile]:
    """The name of the array of scores, and those as they are written."""
    try:
        with np.errstate(all="ignore"), zipfile.ZipFile(path) as archive:
            column = next((name for name in SCALES if f"{name}.npy" in archive.namelist()), "distance")
            return column, _read_npz(path, archive, column, images)
    except FileNotFoundError:
        raise IrisError(f"{path} does not exist.") from None
    except (
        OSError,
        ValueError,
        KeyError,
        EOFError,
        RuntimeError,
        MemoryError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise IrisError(f"{path} is not a score file: it needs plain arrays, {SHAPES}.") from error


def _listed(path: Path, images: Sequence[ImageRef], first: Array, second: Array, distance: Array) -> ScoreFile:
    if not len(distance):
        raise IrisError(f"{path} holds no scores.")
    with np.errstate(over="ignore"):
        table = PairTable.filled(first, second, distance.astype(np.float32))
    return ScoreFile(path.name, images, table.get, np.union1d(first, second), (first, second))


def _read_npz(path: Path, archive: zipfile.ZipFile, column: str, images: Sequence[ImageRef]) -> ScoreFile:
    """The scores in an archive, which holds either a list of pairs (`i` and `j`) or a square matrix."""
    names = _read_vector(path, archive, "names", TEXT)
    places = positions_of(names.astype(str).tolist(), images, path)
    if len(np.unique(places)) < len(places):
        raise IrisError(f"{path} names an image twice.")
    read = _read_pair_list if "i.npy" in archive.namelist() else _read_matrix
    return read(path, archive, column, images, places)


def _read_vector(path: Path, archive: zipfile.ZipFile, name: str, kinds: str) -> Array:
    """One array of an archive. Raises `ValueError` unless it has one axis, and one of these kinds of NumPy type."""
    if archive.getinfo(f"{name}.npy").file_size > 4 * LARGEST_FILE:
        raise IrisError(f"{name} in {path} unpacks to more than the limit of 1 GB.")
    with archive.open(f"{name}.npy") as member:
        values = np.lib.format.read_array(member, allow_pickle=False)
    if values.ndim != 1 or values.dtype.kind not in kinds:
        raise ValueError(name)
    return np.asarray(values)


def _read_pair_list(
    path: Path, archive: zipfile.ZipFile, column: str, images: Sequence[ImageRef], places: Array
) -> ScoreFile:
    """The scores of listed pairs. `places` has the position among the images of each of the archive's names."""
    first = _read_vector(path, archive, "i", WHOLE_NUMBERS)
    second = _read_vector(path, archive, "j", WHOLE_NUMBERS)
    scores = _read_vector(path, archive, column, NUMBERS)
    if not len(first) == len(second) == len(scores):
        raise IrisError(f"i, j and {column} in {path} differ in length.")
    both = np.concatenate([first, second])
    if np.any(both < 0) or np.any(both >= len(places)):
        raise IrisError(f"i and j in {path} must count its names from 0 to {len(places) - 1}.")
    return _listed(path, images, places[first], places[second], scores)


def _read_matrix(
    path: Path, archive: zipfile.ZipFile, column: str, images: Sequence[ImageRef], places: Array
) -> ScoreFile:
    """The scores of all pairs. `places` has the position among the images of each row."""
    gallery = None
    if "gallery.npy" in archive.namelist():
        is_enrolled = _read_vector(path, archive, "gallery", BOOLEANS)
        gallery = places[np.flatnonzero(is_enrolled[: len(places)])]
    matrix = _map_matrix(archive, column, len(places))
    upper, lower = _triangles(matrix)
    row = np.full(len(images), -1)
    row[places] = np.arange(len(places))

    def lookup(first: Array, second: Array) -> Array:
        a = np.minimum(row[first], row[second])
        b = np.maximum(row[first], row[second])
        with np.errstate(all="ignore"):  # a file may fill one triangle with NaN, or score each direction apart
            forth = _finite_or_nan(upper[a, b])
            back = _finite_or_nan(lower[b, a])
            mean = (np.fmin(forth, back) / 2 + np.fmax(forth, back) / 2).astype(np.float32)
        return np.where((a >= 0) & np.isfinite(mean), mean, np.float32(np.nan))

    return ScoreFile(path.name, images, lookup, places, gallery=gallery)


def _triangles(matrix: Array) -> tuple[Array, Array]:
    """The matrices to read above and below the diagonal. A triangle that was left as zeros is the other's mirror."""
    step = 1 + len(matrix) // SAMPLED_ROWS
    sample = matrix[::step, ::step]
    is_above, is_below = np.triu(sample, 1).any(), np.tril(sample, -1).any()
    if is_above == is_below:
        return matrix, matrix
    return (matrix, matrix.T) if is_above else (matrix.T, matrix)


def _map_matrix(archive: zipfile.ZipFile, column: str, size: int) -> Array:
    """The matrix, unpacked to a scratch file so that it need not fit in memory."""
    with archive.open(f"{column}.npy") as member, tempfile.TemporaryFile() as scratch:
        is_short = np.lib.format.read_magic(member) == (1, 0)
        read_header = np.lib.format.read_array_header_1_0 if is_short else np.lib.format.read_array_header_2_0
        shape, _, kind = read_header(member)
        length = archive.getinfo(f"{column}.npy").file_size - member.tell()
        if shape != (size, size) or kind.kind not in NUMBERS or length != size * size * kind.itemsize:
            raise ValueError(column)
        shutil.copyfileobj(member, scratch, 2**22)
        scratch.flush()
        return np.memmap(scratch, kind, "r", shape=shape)


def _header(path: Path) -> tuple[str, ...]:
    """The columns that the file is read by. The last holds the scores."""
    for names in (BOB_COLUMNS, COLUMNS):
        for column in SCALES:
            if has_columns(path, (*names, column)):
                return *names, column
    raise IrisError(
        f"{path} needs the columns image1, image2 and distance or score, or {', '.join(BOB_COLUMNS)} and score."
    )


def _finite_or_nan(values: Array) -> Array:
    return np.where(np.isfinite(values), values, np.nan)


def _read_csv(path: Path, images: Sequence[ImageRef]) -> tuple[str, ScoreFile]:
    """The name of the column of scores, and those as they are written."""
    header = _header(path)
    column = header[-1]
    is_bob = "probe_key" in header
    by_eye = is_bob and not has_columns(path, ["bio_ref_key"])
    probe, other = COLUMNS
    if is_bob:
        probe = "probe_key"
        other = "bio_ref_subject_id" if by_eye else "bio_ref_key"
    probes, others, values = [], [], []
    for row in iter_table(path, header):
        probes.append(sys.intern(row.name(probe)))
        others.append(sys.intern(row.name(other)))
        values.append(math.nan if row[column].lower() in NO_RESULT else row.number(column))
    first = positions_of(probes, images, path)
    second = _enrolled(path, others, images, first) if by_eye else positions_of(others, images, path)
    return column, _listed(path, images, first, second, np.array(values, float))


def _enrolled(path: Path, eyes: list[str], images: Sequence[ImageRef], probes: Array) -> Array:
    """A file that names only the reference's eye: its image is taken to be that eye's first one that is no probe."""
    spare = np.setdiff1d(np.arange(len(images)), probes)
    enrolled = {images[position].eye: position for position in spare[::-1] if images[position].eye}
    if missing := set(eyes) - enrolled.keys():
        raise IrisError(f"{path} needs a bio_ref_key column, to say which image stands for the eye '{min(missing)}'.")
    second = np.array([enrolled[eye] for eye in eyes], np.int32)
    if len(np.unique(np.stack([probes, second]), axis=1).T) < len(eyes):
        raise IrisError(f"{path} needs a bio_ref_key column, since it scores a probe against one eye several times.")
    return second
