"""Testing a user's method against the contract."""

from collections.abc import Sequence

from irisstudio.core.own import checks
from irisstudio.workflows.configure import MatcherChoice, SegmenterChoice, make_matcher, make_segmenter
from irisstudio.workflows.single import ImageSource, pixels_of


def check_matcher(matcher: MatcherChoice) -> None:
    """Test a matcher against the contract, on synthetic eyes. It says nothing about accuracy.

    Templates must be repeatable and of one shape. A distance must be symmetric, depend on its pair alone, be lower
    for more alike eyes, and be the same from several threads. A rotation must have our sign.

    Parameters
    ----------
    matcher
        A class, an object, a name, or a reference such as `mine.py:Mine`.

    Raises
    ------
    MethodError
        With a sentence for each rule that it breaks, or for the exception that it raises.

    Examples
    --------
    >>> irisstudio.check_matcher("daugman")
    """
    checks.check_matcher(make_matcher(matcher))


def check_segmenter(segmenter: SegmenterChoice, images: Sequence[ImageSource] = ()) -> None:
    """Test a segmenter against the contract. It says nothing about accuracy.

    It must give a usable `Segmentation` or a `Failure` for any grey or RGB image, even a blank or tiny one, and give
    the same every time and from several threads.

    Parameters
    ----------
    segmenter
        A class, an object, a name, or a reference such as `mine.py:Mine`.
    images
        Paths or arrays of a few eyes that it can segment; synthetic eyes unless given.

    Raises
    ------
    MethodError
        With a sentence for each rule that it breaks, or for the exception that it raises.

    Examples
    --------
    >>> irisstudio.check_segmenter("network", ["eyes/images/001-L/001-L-01.png"])
    """
    checks.check_segmenter(make_segmenter(segmenter), [pixels_of(image) for image in images])
