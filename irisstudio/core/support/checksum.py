"""A checksum at the end of a cached file, so that damage is noticed before its contents are trusted."""

import zlib

SIZE = 4  # bytes


def with_checksum(data: bytes, name: str) -> bytes:
    """The data, followed by its checksum. The file's `name` counts too, so it cannot pass for another file."""
    return data + _checksum(data, name)


def without_checksum(stored: bytes) -> memoryview:
    return memoryview(stored)[:-SIZE]


def is_intact(stored: bytes, name: str) -> bool:
    return stored[-SIZE:] == _checksum(without_checksum(stored), name)


def _checksum(data: bytes | memoryview, name: str) -> bytes:
    return zlib.crc32(data, zlib.crc32(name.encode())).to_bytes(SIZE)
