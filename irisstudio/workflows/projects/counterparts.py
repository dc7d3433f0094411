"""Which of this project's images, classes and attributes another project's are."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from irisstudio.core.annotate.attributes import TICKED, Attribute
from irisstudio.core.annotate.categories import Category
from irisstudio.core.support.words import free_name
from irisstudio.formats.images import pages_in
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.listings.lookup import Pairing
from irisstudio.project.records import ItemChange
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.contents import record_hashes
from irisstudio.workflows.datasets.items import further_item, items_of_page, placed, same_eye, whereabouts
from irisstudio.workflows.datasets.relink import ENOUGH_ALIKE
from irisstudio.workflows.runtime.jobs import Job


@dataclass
class Counterparts:
    names: dict[str, str] = field(default_factory=dict)
    """Our item's name, by theirs."""
    changes: list[ItemChange] = field(default_factory=list)
    """These add the eyes that only the other project has found."""
    other_content: list[str] = field(default_factory=list)
    """Their items whose namesakes here are other pixels."""


def pair_items(ours: Project, theirs: Project, wanted: Collection[str], job: Job) -> Counterparts:
    """Our item for each of the `wanted` ones of theirs. Files pair by content, and the eyes in them by place."""
    their_images = theirs.images()
    wanted_paths = {image.path for image in their_images if image.name in wanted}
    our_images = ours.images()
    files, other_content = _pair_files(ours, theirs, wanted_paths, job)
    result = Counterparts(other_content=[each.name for each in their_images if each.path in other_content])
    our_items = _by_path(our_images)
    for path, items in _by_path(their_images).items():
        if path not in files:
            continue
        own = our_items[files[path]]
        if len(items) == len(own) == 1 and not (items[0].place and own[0].place) and items[0].page == own[0].page:
            result.names[items[0].name] = own[0].name
        else:
            _pair_eyes(ours, own[0], theirs, [item for item in items if item.name in wanted], result)
    return result


def _by_path(images: Sequence[ImageRef]) -> dict[str, list[ImageRef]]:
    items = defaultdict(list)
    for image in images:
        items[image.path].append(image)
    return items


def _pair_files(ours: Project, theirs: Project, wanted: set[str], job: Job) -> tuple[dict[str, str], set[str]]:
    """Our path for each `wanted` path of theirs, and those of theirs whose namesake has other content."""
    namesakes = _namesakes(ours, theirs)
    with_namesake = wanted & namesakes.keys()
    their_hashes = _hashes_by_path(theirs)
    our_hashes = _noted_hashes(ours, {namesakes[path] for path in with_namesake}, job)
    is_same_file = {
        path: their_hashes[path] == our_hashes[own]
        for path, own in namesakes.items()
        if path in their_hashes and own in our_hashes
    }
    # A namesake that cannot be checked is judged by those that can.
    is_same_database = sum(is_same_file.values()) >= ENOUGH_ALIKE * len(is_same_file)
    paired = {path: namesakes[path] for path in with_namesake if is_same_file.get(path, is_same_database)}

    lost = (wanted - paired.keys()) & their_hashes.keys()
    if lost:  # these may be here under other names
        by_content = _sole_path_by_hash(ours, job)
        paired |= {path: by_content[their_hashes[path]] for path in lost if their_hashes[path] in by_content}

    claims = Counter(paired.values())
    undisputed = {path: own for path, own in paired.items() if claims[own] == 1 or path == own}
    return undisputed, with_namesake - paired.keys()


def _namesakes(ours: Project, theirs: Project) -> dict[str, str]:
    """For each path of theirs that seems to name a file of ours, that file's path."""
    our_files = [replace(items[0], name=path) for path, items in _by_path(ours.images()).items()]
    pairing = Pairing(our_files, ours.root)
    found = {path: pairing.find(path) for path in theirs.paths()}
    return {path: own.path for path, own in found.items() if own}


def _sole_path_by_hash(project: Project, job: Job) -> dict[str, str]:
    """Files of which the project has several copies are left out."""
    hashes = _noted_hashes(project, project.paths(), job)
    copies = Counter(hashes.values())
    return {digest: path for path, digest in hashes.items() if copies[digest] == 1}


def _hashes_by_path(project: Project) -> dict[str, str]:
    return {file.path: file.hash for file in project.hashes().values()}


def _noted_hashes(project: Project, paths: Collection[str], job: Job) -> dict[str, str]:
    """All the hashes that the project knows, once it has noted those of `paths`."""
    known = _hashes_by_path(project)
    unknown = [image for image in project.images() if image.path in paths and image.path not in known]
    record_hashes(project, unknown, job)
    return _hashes_by_path(project)


def _pair_eyes(ours: Project, own: ImageRef, theirs: Project, items: Sequence[ImageRef], result: Counterparts) -> None:
    """Pair their items of one file with ours of the file of `own`, adding those that we lack."""
    present = {item.name for item in ours.items_of(own.path)}
    removed = ours.items_of(own.path, removed=True)
    numbers = {item.number for item in [*ours.items_of(own.path), *removed]}
    pages = max(pages_in(ours.root / own.path), *(item.page + 1 for item in items))
    claimed: set[str] = set()
    for item in items:
        free = [each for each in items_of_page(ours, replace(own, page=item.page)) if each.name not in claimed]
        discs = [whereabouts(each, ours) for each in free]
        disc = whereabouts(item, theirs)
        position = same_eye(disc, discs) if disc else None
        free_numbers = [each.number for each in free]
        if position is None and item.number in free_numbers:
            namesake = free_numbers.index(item.number)
            if not disc or not discs[namesake]:  # with a place unknown, the number is all that there is to go by
                position = namesake
        if position is None:
            found = placed(further_item(own, item.page, pages, numbers), disc)
            numbers.add(found.number)
        else:
            found = free[position]
        claimed.add(found.name)
        result.names[item.name] = found.name
        if found.name not in present:
            result.changes.append(ItemChange(found.name, None, replace(found, eye=found.eye or item.eye)))
        elif item.place and not found.place:
            result.changes.append(ItemChange(found.name, found, placed(found, disc)))


def join_categories(ours: Sequence[Category], theirs: Sequence[Category]) -> tuple[list[Category], dict[str, Category]]:
    """The classes of both projects, and the one that each id of theirs becomes. Classes pair by name and kind."""
    joined = list(ours)
    becomes = {}
    for category in theirs:
        namesakes = [each for each in joined if each.name.casefold() == category.name.casefold()]
        if same := [each for each in namesakes if each.kind == category.kind]:
            becomes[category.id] = same[0]
            continue
        becomes[category.id] = replace(
            category,
            id=free_name(category.id, {each.id for each in joined}),
            name=f"{category.name} ({category.kind})" if namesakes else category.name,
            key="" if any(each.key == category.key for each in joined) else category.key,
        )
        joined.append(becomes[category.id])
    return joined, becomes


def join_attributes(ours: Sequence[Attribute], theirs: Sequence[Attribute]) -> tuple[list[Attribute], dict[str, str]]:
    """The attributes of both projects, with the choices of both, and the name that each of theirs takes."""
    joined = {attribute.name.casefold(): attribute for attribute in ours}
    for attribute in theirs:
        own = joined.setdefault(attribute.name.casefold(), attribute)
        if own.choices != attribute.choices:
            values = [value for each in (own, attribute) for value in each.choices or (TICKED,)]
            joined[own.name.casefold()] = replace(own, choices=tuple(dict.fromkeys(values)))
    return list(joined.values()), {each.name: joined[each.name.casefold()].name for each in theirs}
