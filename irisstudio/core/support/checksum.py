"""A checksum at the end of a cached file, so that damage is noticed before its contents are trusted."""

import zlib

SIZE = 4  # bytes


def with_checksum(data: bytes, name: str) -> bytes:
    """The file's `name` counts too, so one file's contents do not pass for another's."""
    return data + _checksum(data, name)


def is_intact(stored: bytes, name: str) -> bool:
    return stored[-SIZE:] == _checksum(memoryview(stored)[:-SIZE], name)


def _checksum(data: bytes | memoryview, name: str) -> bytes:
    return zlib.crc32(data, zlib.crc32(name.encode())).to_bytes(SIZE)
