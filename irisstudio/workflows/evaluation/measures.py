"""The quality measures by which pairs can be discarded, and their names in options."""

from collections.abc import Sequence

from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.quality_profile import PAIR_MEASURES
from irisstudio.core.quality.measures import MEASURES
from irisstudio.formats.tables import column_name


def measure_titles() -> dict[str, str]:
    """The quality measures' titles by id: an image's, as `irisstudio quality` names them, and then a pair's."""
    of_images = {name: each.title for name, each in MEASURES.items()}
    of_pairs = {column_name(title): title for title in PAIR_MEASURES}
    return of_images | of_pairs


def check_measures(names: Sequence[str]) -> list[str]:
    """The ids that the names stand for."""
    ids = [column_name(name) for name in ([names] if isinstance(names, str) else names)]
    known = measure_titles()
    if unknown := [each for each in ids if each not in known]:
        raise IrisError(f"There is no quality measure named '{unknown[0]}'; there are {', '.join(known)}.")
    return ids
