"""Numbers in sentences."""


def counted(number: int, noun: str, plural: str = "") -> str:
    """`counted(1, "image")` is "1 image", and `counted(2000, "patch", "patches")` is "2,000 patches".

    The noun may bring its verb: `counted(n, "draft is", "drafts are")`.
    """
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"
