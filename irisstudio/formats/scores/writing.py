"""Writing distances to disk as they come: NumPy's `.npz`, and the CSV of bob.measure."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.listings.pairs import PairTable
from irisstudio.formats.outputs import replacing, write_bytes
from irisstudio.formats.tables import format_table

Sink = Callable[[Pairs], None]


def is_bob_csv(path: Path) -> bool:
    """Whether a name asks for CSV rather than `.npz`; any other name is refused."""
    if path.suffix.lower() not in (".npz", ".csv"):
        raise IrisError(f"A score file's name must end in .npz or .csv, and {path.name} does not.")
    return path.suffix.lower() == ".csv"


def add_provenance(path: Path, record: Mapping[str, Any]) -> None:
    """Into an `.npz` as one JSON text. A CSV gets a file beside it, since bob.measure would not skip a comment."""
    if is_bob_csv(path):
        write_bytes(path.with_suffix(".provenance.json"), json.dumps(record, indent=2).encode())
        return
    with zipfile.ZipFile(path, "a") as archive, archive.open("provenance.npy", "w") as member:
        np.lib.format.write_array(member, np.array(json.dumps(record)))


def put_both_ways(matrix: Array, pairs: Pairs) -> None:
    matrix[pairs.first, pairs.second] = matrix[pairs.second, pairs.first] = pairs.distance


@contextmanager
def matrix_writer(path: Path, images: Sequence[ImageRef], gallery: Array | None) -> Iterator[Sink]:
    """`names` and an N x N `distance`, gathered in a scratch file; `gallery` too, if only probes were compared."""
    shape = len(images), len(images)
    with replacing(path) as partial, tempfile.TemporaryFile(dir=path.parent) as scratch:
        for _ in images:
            scratch.write(np.full(len(images), np.nan, np.float32).tobytes())
        scratch.flush()
        # Mapped anew each time, or every page once written would stay in the process's memory.
        yield lambda pairs: put_both_ways(np.memmap(scratch, np.float32, "r+", shape=shape), pairs)
        _save(partial, images, {} if gallery is None else {"gallery": gallery})
        with zipfile.ZipFile(partial, "a") as archive, archive.open("distance.npy", "w", force_zip64=True) as member:
            _copy_matrix(scratch, member, shape)


def _copy_matrix(source: IO[bytes], target: IO[bytes], shape: tuple[int, int]) -> None:
    header = {"descr": np.dtype(np.float32).str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(target, header)
    source.seek(0)
    shutil.copyfileobj(source, target, 2**22)


def write_listed(path: Path, images: Sequence[ImageRef], table: PairTable) -> None:
    """`names`, and `i`, `j` and `distance` in the order of the pair list."""
    with replacing(path) as partial:
        _save(partial, images, {"i": table.first, "j": table.second, "distance": table.distance})


def _save(path: Path, images: Sequence[ImageRef], arrays: dict[str, Any]) -> None:
    with path.open("wb") as file:
        np.savez(file, names=np.array([image.name for image in images]), **arrays)


@contextmanager
def bob_writer(path: Path, images: Sequence[ImageRef]) -> Iterator[Sink]:
    """A row a pair. The score is minus the distance, since higher is more alike there, or `nan` for no result."""
    cells = [_eye_and_name(image) for image in images]
    with replacing(path) as partial, partial.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        file.write("probe_subject_id,probe_key,bio_ref_subject_id,bio_ref_key,score\n")

        def add(pairs: Pairs) -> None:
            rows = zip(pairs.first.tolist(), pairs.second.tolist(), (-pairs.distance).tolist(), strict=True)
            file.writelines(f"{cells[probe]},{cells[reference]},{score:.9g}\n" for probe, reference, score in rows)

        yield add


def _eye_and_name(image: ImageRef) -> str:
    """Two cells of CSV, quoted once for all the rows that will hold them."""
    table = format_table(["eye", "name"], [{"eye": image.eye, "name": image.name}])
    _, _, row = table.partition("\n")
    return row.removesuffix("\n")
