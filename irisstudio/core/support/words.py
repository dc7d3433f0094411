"""Numbers in sentences and in names."""

from collections.abc import Container
from itertools import count


def counted(number: int, noun: str, plural: str = "") -> str:
    """`counted(1, "image")` is "1 image", and `counted(2000, "patch", "patches")` is "2,000 patches".

    The noun may bring its verb: `counted(n, "draft is", "drafts are")`.
    """
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def free_name(wanted: str, taken: Container[str]) -> str:
    """`wanted`, or else `wanted 2`, `wanted 3` and so on."""
    names = (f"{wanted} {number}" if number > 1 else wanted for number in count(1))
    return next(name for name in names if name not in taken)
