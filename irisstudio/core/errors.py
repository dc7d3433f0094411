"""The exceptions that users are meant to see."""

from importlib.util import find_spec


class IrisError(Exception):
    """A problem that the user can act on. Its message is one plain sentence.

    Examples
    --------
    >>> try:
    ...     irisstudio.segment("absent.png")
    ... except irisstudio.IrisError as error:
    ...     print(error)
    absent.png does not exist.
    """


class MethodError(IrisError):
    """A user's own matcher or segmenter raised an exception, or gave something other than was asked of it.

    Attributes
    ----------
    traceback
        Where in the user's code it happened, as Python prints it; empty if nothing was raised.

    Examples
    --------
    >>> _ = Path("broken.py").write_text("limit = 1 / 0")
    >>> try:
    ...     irisstudio.make_matcher("broken.py:Mine")
    ... except irisstudio.MethodError as error:
    ...     print(error)
    Loading broken.py raised ZeroDivisionError: division by zero (broken.py, line 1).
    """

    def __init__(self, message: str, traceback: str = "") -> None:
        super().__init__(message)
        self.traceback = traceback


class NoPupil(IrisError):
    """An iris was found, but its pupil cannot be seen, so it has no strip. It matches as `undecided`."""


def require_extra(extra: str, *modules: str) -> None:
    """Stop with an install hint unless the modules of an optional extra are present."""
    if any(find_spec(module) is None for module in modules):
        raise IrisError(f'This needs the "{extra}" extra: run pip install ".[{extra}]" in the Iris Studio folder.')
