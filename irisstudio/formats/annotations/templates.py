"""The `templates` format: one matcher's arrays for many eyes, in one `.npz`."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np

from irisstudio.core.match.base import Templates
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.annotations.shared.outgoing import File, Outgoing, Writing


def encode(item: Outgoing) -> Templates:
    assert item.writing.matcher
    return item.writing.matcher.encode(item.eye())


def files(encoded: Iterator[tuple[Outgoing, Templates]], writing: Writing) -> Iterator[File]:
    """`names`, `eyes` and `matcher`, then the matcher's own arrays, whose first axis follows `names`."""
    assert writing.matcher
    templates = {item.image: each for item, each in encoded}
    contents: dict[str, Any] = {
        **Templates.join(list(templates.values())).arrays,
        "names": np.array([image.name for image in templates]),
        "eyes": np.array([image.eye for image in templates]),
        "matcher": np.array(writing.matcher.name),
    }
    if writing.subsets:
        contents["split"] = np.array([writing.subsets[image.name] for image in templates])
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **contents)
    yield writing.file_name, buffer.getvalue()


FORMAT = Format(
    "A matcher's templates in one file",
    (".npz",),
    encode=encode,
    files=files,
    stored_in="file",
    options=("matcher",),
    reads_pixels=True,
)
