"""OSIRIS's `points.txt`: a count, then each application point's row and column in the 64 x 512 strip."""

from irisstudio.core.arrays import Array


def format_points(rows: Array, columns: Array) -> bytes:
    lines = [str(len(rows)), *(f"{row}\t{column}" for row, column in zip(rows, columns, strict=True))]
    return "".join(f"{line}\n" for line in lines).encode()
