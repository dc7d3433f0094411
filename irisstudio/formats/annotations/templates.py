"""The `templates` format: one matcher's arrays for many eyes, in one `.npz`."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np

from irisstudio.core.match.base import Templates
from irisstudio.formats.annotations.base import Outgoing


def encode(item: Outgoing) -> tuple[Templates, str, str]:
    assert item.matcher
    return item.matcher.encode(item.eye), item.image.eye, item.matcher.name


def join(encoded: Mapping[str, tuple[Templates, str, str]]) -> bytes:
    """`names`, `eyes` and `matcher`, then the matcher's own arrays, whose first axis follows `names`."""
    templates, eyes, matchers = zip(*encoded.values(), strict=True)
    about = {"names": np.array(list(encoded)), "eyes": np.array(eyes), "matcher": np.array(matchers[0])}
    contents: dict[str, Any] = {**Templates.join(templates).arrays, **about}
    np.savez_compressed(buffer := io.BytesIO(), **contents)
    return buffer.getvalue()
