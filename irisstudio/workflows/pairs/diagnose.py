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
    """Why two images do not match: ranked causes, with fixes. `same_eye` is what their labels say, if known."""
    try:
        prepared = prepare_pair(a, b, matcher)
    except NoPupil as error:
        return causes.without_pupil(matcher_of(matcher, DEFAULT_MODELS), str(error))
    found = causes.diagnose(*prepared, same_eye)
    return with_label_checked(found, *prepared, mates) if mates and same_eye else found
