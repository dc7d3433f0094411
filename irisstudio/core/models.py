"""What methods learn from data: named arrays, stored as `.npz` and never as pickle."""

import hashlib
import io
import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError

LARGEST_MODEL = 256 * 2**20
LARGEST_COMPRESSED = 2**20  # bytes; a network's weights hardly shrink, and unpacking them would slow every start
LARGEST_VALUE = 1e9  # more would overflow the methods' float32 arithmetic
FORMAT_VERSION = 1
THRESHOLDS = "thresholds"  # the kind of model that changes decisions, and never a distance


@dataclass(frozen=True, eq=False)
class Model:
    """What a method has learned from data. `train` returns one.

    Attributes
    ----------
    kind
        Which methods read it: `quality`, `noise`, `points`, `segmenter`, `code`, `thresholds` or `off-angle`.
    name, digest
        What it is called, and a hash of its `arrays`. Provenance records both.
    info
        How it was trained, as JSON values.

    Examples
    --------
    >>> model = irisstudio.make_matcher().models["code"]
    >>> irisstudio.Model.from_bytes(model.to_bytes()).digest == model.digest
    True
    """

    kind: str
    name: str
    arrays: Mapping[str, Array]
    info: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        """Changes whenever the model's results could."""
        digest = hashlib.sha256()
        for key in sorted(self.arrays):
            digest.update(key.encode() + np.ascontiguousarray(self.arrays[key]).tobytes())
        return digest.hexdigest()[:12]

    def __repr__(self) -> str:
        return f"<Model of kind {self.kind}: {self.name} ({self.digest})>"

    def damaged(self) -> IrisError:
        return IrisError(f"The {self.kind} model '{self.name}' is damaged.")

    def checked(self, **shapes: tuple[int | str, ...]) -> list[Array]:
        """The named arrays, as floats of the given shapes. A letter stands for any one size above 0."""
        sizes: dict[str, int] = {}
        for key, shape in shapes.items():
            array = self.arrays.get(key)
            if array is None or array.dtype.kind not in "fiu" or array.ndim != len(shape) or not array.size:
                raise self.damaged()
            for size, found in zip(shape, array.shape, strict=True):
                wanted = sizes.setdefault(size, found) if isinstance(size, str) else size
                if found != wanted:
                    raise self.damaged()
            if not np.all(np.abs(array, dtype=float) < LARGEST_VALUE):
                raise self.damaged()
        return [self.arrays[key].astype(float) for key in shapes]

    def to_bytes(self) -> bytes:
        header = {"version": FORMAT_VERSION, "kind": self.kind, "name": self.name, "info": dict(self.info)}
        contents: dict[str, Any] = {"header": np.array(json.dumps(header)), **self.arrays}
        buffer = io.BytesIO()
        is_large = sum(array.nbytes for array in self.arrays.values()) > LARGEST_COMPRESSED
        (np.savez if is_large else np.savez_compressed)(buffer, **contents)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes, source: str = "This file") -> Self:
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as stored:
                if sum(member.file_size for member in stored.zip.infolist()) > LARGEST_MODEL:
                    raise IrisError(f"{source} unpacks to more than the 256 MB that a model may take.")
                arrays = {key: np.asarray(value) for key, value in stored.items()}
            header = json.loads(str(arrays.pop("header")))
            if header["version"] > FORMAT_VERSION:
                raise IrisError(f"{source} is a model from a newer version of Iris Studio.")
            return cls(str(header["kind"]), str(header["name"]), arrays, dict(header["info"]))
        except IrisError:
            raise
        except Exception as error:  # zipfile, zlib and NumPy raise many kinds on a damaged file
            raise IrisError(f"{source} is damaged or is not an Iris Studio model.") from error


@cache
def shipped_kinds() -> tuple[str, ...]:
    """The kinds of model that there are, each of which has a shipped default."""
    names = (each.name for each in files("irisstudio.resources").iterdir())
    return tuple(sorted(name.removesuffix(".npz") for name in names if name.endswith(".npz")))


@cache
def shipped(kind: str) -> Model:
    """The default model of a kind."""
    return Model.from_bytes((files("irisstudio.resources") / f"{kind}.npz").read_bytes())


@dataclass(frozen=True)
class Models:
    """The models in use: the chosen ones, and the shipped default for every other kind."""

    chosen: tuple[Model, ...] = ()

    def __getitem__(self, kind: str) -> Model:
        for model in reversed(self.chosen):
            if model.kind == kind:
                return model
        return shipped(kind)

    def using(self, models: Iterable[Model]) -> Self:
        """A copy with these models in place of the chosen ones of their kinds."""
        by_kind = {model.kind: model for model in (*self.chosen, *models)}
        return replace(self, chosen=tuple(by_kind.values()))

    def only(self, kinds: Collection[str] | None) -> Self:
        """A copy with only the chosen models of these kinds. None stands for every kind that affects a distance."""
        if kinds is None:
            kinds = {model.kind for model in self.chosen} - {THRESHOLDS}
        kept = tuple(model for model in self.chosen if model.kind in kinds)
        return replace(self, chosen=kept)

    def __repr__(self) -> str:
        return f"Models({', '.join(sorted(f'{model.kind}:{model.digest}' for model in self.chosen))})"


DEFAULT_MODELS = Models()
