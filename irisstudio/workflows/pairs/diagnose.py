"""Why a pair fails, in the light of the other images of its eye and of its sensor."""

from irisstudio.core.diagnosis import causes
from irisstudio.core.errors import NoPupil
from irisstudio.core.eye import Eye
from irisstudio.core.models import DEFAULT_MODELS
from irisstudio.workflows.configure import MatcherChoice, matcher_of
from irisstudio.workflows.dataset import Dataset
from irisstudio.workflows.pairs.second_opinion import with_label_checked
from irisstudio.workflows.single import Picture, prepare_pair


def diagnose(
    a: Picture | Eye,
    b: Picture | Eye,
    matcher: MatcherChoice = None,
    *,
    same_eye: bool | None = None,
    mates: Dataset | None = None,
    peers: Dataset | None = None,
) -> causes.Diagnosis:
    """Say why two images do not match, and try what might mend that.

    Parameters
    ----------
    a, b
        Each is a path, a uint8 array that is grey (h, w) or RGB (h, w, 3), or an `Eye` from `analyse`.
    matcher
        A name, a reference or an object; the default matcher unless given.
    same_eye
        What their labels say, if they have any. It decides what counts as a failure, and never changes a distance.
    mates
        A dataset of the other images of this eye, against which a doubted label is checked.
    peers
        The dataset that the images come from, by which to judge what is unusual for its sensor.

    Returns
    -------
    Diagnosis
        The `comparison`, a `summary` sentence, and the `causes`, likeliest first, each with its `kind` and any `fix`.

    Raises
    ------
    IrisError
        If an image cannot be read or shows no iris.

    Examples
    --------
    >>> found = irisstudio.diagnose("eyes/images/001-L/001-L-01.png", "eyes/images/002-L/002-L-01.png", same_eye=True)
    >>> found.causes[0].kind
    'label'
    """
    try:
        prepared = prepare_pair(a, b, matcher)
    except NoPupil as error:
        return causes.without_pupil(matcher_of(matcher, DEFAULT_MODELS), str(error))
    found = causes.diagnose(*prepared, same_eye)
    return with_label_checked(found, *prepared, mates) if mates and same_eye else found
