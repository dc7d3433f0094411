"""Which eye an image shows, from its path. A person's two eyes are different classes."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from posixpath import commonpath

from irisstudio.core.errors import IrisError
from irisstudio.formats.images import SUFFIXES
from irisstudio.formats.listings.labels import clean_label, side_in
from irisstudio.formats.names import SIDES, file_of, folder_of

PROBED = 200
"""How many names stand for a folder when its layout is guessed."""
MOST_STRAYS = 0.2
"""The share of the images that may be in doubt while the rest keep the eyes that a guessed layout gives them."""
_ORDER = ("eye", "subject", "side")
_COLLECTION = re.compile(
    r"(train(ing)?|test(ing)?|val(id(ation)?)?|dev|eval|gallery|probes?|enroll?(ment)?|query|sess(ion|ao)?|visit|day"
    r"|site|sensor|camera|device|batch|part|fold|set|disk|nir|vis)([ _-]?(set|\d+)|[ _-][a-z]|(?-i:[A-Z]))?",
    re.IGNORECASE,
)
"""The name of a folder that gathers images for some reason other than whose they are."""
_SIDE_FOLDER = re.compile(r"(eye[ _-]?)?(left|right|od|os|l|r)([ _-]?eye)?", re.IGNORECASE)
_EYE_NUMBER = re.compile(r"eye[ _-]?\w", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """A rule that reads the eye from a path: a known database's, or the user's own pattern."""

    name: str
    pattern: str
    """A regular expression for the end of a path without its extension; its groups, joined, name the eye."""
    caveat: str = ""
    session_folder: str = ""
    """A regular expression for the name of a folder that parts one eye's images by session."""
    eyes_a_folder: int = 0
    """For names of digits alone, which anyone's may resemble: the most eyes that one of its folders holds."""

    @cached_property
    def _expression(self) -> re.Pattern[str]:
        return re.compile(f"/(?:{self.pattern})$", re.IGNORECASE)

    def eye(self, path: str) -> str | None:
        """The eye's label; empty if the path fits but does not tell; None if it does not fit."""
        if not (found := self._expression.search("/" + path.rpartition(".")[0])):
            return None
        named = found.groupdict()
        groups = [named[key] for key in _ORDER if key in named] or found.groups()
        parts = [SIDES.get(group.lower()) or clean_label(group) for group in groups]
        return "-".join(parts) if all(parts) else ""

    @property
    def reads_folders(self) -> bool:
        return "/" in self.pattern


DATABASES = (
    Layout("CASIA Interval", r"S1(\d{3})([LR])\d\d"),
    Layout("CASIA Lamp", r"S2(\d{3})([LR])\d\d"),
    Layout("CASIA Twins", r"S3(\d\d)(\d)([LR])\d\d"),
    Layout("CASIA Thousand", r"S5(\d{3})([LR])\d\d"),
    Layout("several CASIA sets", r"(S[1-6]\d{3})([LR])\d\d"),  # each set counts its people from the start
    Layout("CASIA V1", r"(\d{3})_[12]_\d", session_folder="[12]", eyes_a_folder=1),
    Layout("IIT Delhi", r"(\d{3})/\d\d_([LR])"),
    Layout("MMU1", r"(\d+)/(left|right)/[^/]+"),
    Layout("MMU2", r"(\d{2,3})(0[12])0\d", eyes_a_folder=2),
    Layout("UBIRIS v1", r"Img_(\d+)_\d_\d+"),
    Layout("UBIRIS v2", r"(C\d+)_S\d+_I\d+"),
    Layout("UPOL", r"(\d{3})([LR])_\d+"),
    Layout("ND-IRIS-0405", r"\d{5}d\d+", "Its names give the person but not the side, so eye labels need a list."),
)
FOLDER_PER_EYE = Layout("a folder per eye", r"(.+)/[^/]+")
FOLDER_PER_PERSON = Layout("a folder per person, with the side in each file's name", r"(.+)/[^/]+")
UNLABELLED = Layout(
    "no known layout",
    r"[^/]+",
    "For error rates, put each eye's images in a folder, give a pattern, or give a list with an eye column.",
)


@dataclass(frozen=True)
class Labels:
    """The eye that a layout gives each name, and any reason to doubt it."""

    layout: Layout
    eyes: list[str]
    """Each name's eye; empty where it is not known."""
    doubt: str = ""
    """What makes the guessed layout ambiguous, for some names or for all. Those have no eye."""

    def describe(self) -> str:
        """How the names were read, in a sentence or two."""
        if self.layout is UNLABELLED:
            return f"The names follow no known layout. {UNLABELLED.caveat}"
        if self.doubt and not any(self.eyes):
            return (
                f"No eyes were read from the names. They look like {self.layout.name}, but {self.doubt}. Say which eye "
                "each image shows, in a labels.csv with the columns image and eye, or by a pattern such as "
                "{subject}/{side}/*."
            )
        sentences = [f"The eye labels come from the names ({self.layout.name}).", self.layout.caveat]
        missing = self.eyes.count("")
        if 0 < missing < len(self.eyes):
            example = f": for example, {self.doubt}" if self.doubt else ""
            sentences.append(f"No eye could be read from {missing:,} of {len(self.eyes):,} names{example}.")
        return " ".join(filter(None, sentences))


def pattern_layout(pattern: str) -> Layout:
    """A user's own layout, such as `{subject}/{side}/*` or `{eye:3}_*`."""
    pieces = re.split(r"(\{[^{}]*\}|\*+|\?)", pattern.strip().replace("\\", "/").strip("/"))
    if pieces[-1].lower().endswith(tuple(SUFFIXES)):
        pieces[-1] = pieces[-1].rpartition(".")[0]
    texts, wildcards = pieces[::2], pieces[1::2]  # they alternate, with a text at each end
    fields = [wildcard.strip("{}").partition(":")[0] for wildcard in wildcards if wildcard.startswith("{")]
    expression = re.escape(texts[0])
    for wildcard, text in zip(wildcards, texts[1:], strict=True):
        expression += _wildcard(wildcard) + re.escape(text)
    if not {"eye", "subject"} & set(fields) or len(set(fields)) < len(fields):
        raise IrisError("A pattern needs {eye} or {subject}, and each field once, as in {subject}/{side}/*.")
    tells_eyes_apart = "eye" in fields or "side" in fields
    caveat = "" if tells_eyes_apart else "With no {side}, a person's two eyes count as one."
    return Layout(f"the pattern {pattern}", expression, caveat)


def _wildcard(piece: str) -> str:
    if not piece.startswith("{"):
        return "[^/]" if piece == "?" else "[^/]*"
    if not (field := re.fullmatch(r"\{(eye|subject|side)(?::([1-9]\d?))?\}", piece)):
        raise IrisError(f"A pattern has no field {piece}; use {{eye}}, {{subject}}, {{side}}, * and ?.")
    name, width = field.groups()
    if width:
        return f"(?P<{name}>[^/]{{{width}}})"
    return "(?P<side>left|right|[^/]+?)" if name == "side" else f"(?P<{name}>[^/]+?)"


def read_eyes(names: Sequence[str], parents: str = "", pattern: str | None = None) -> Labels:
    """Each name's eye: by the pattern, or by a layout with which the names and the folders both agree.

    `parents` is the path of the folder that holds them.
    """
    paths = [f"{parents}/{name}" for name in names]
    probed = paths[:: max(1, len(paths) // PROBED)]
    layout = pattern_layout(pattern) if pattern else _likeliest_database(probed)
    if layout is None:
        return _eyes_by_folder(names)
    eyes = [layout.eye(path) or "" for path in paths]
    return _without_doubtful_eyes(layout, eyes, {} if pattern else _doubts_about_database(layout, names, eyes))


def _without_doubtful_eyes(layout: Layout, eyes: list[str], doubts: Mapping[str, str]) -> Labels:
    """`doubts` says, by eye, what speaks against it. A few are strays; more mean that the layout is wrong."""
    if not doubts:
        return Labels(layout, eyes)
    is_wrong = sum(eye in doubts for eye in eyes) > MOST_STRAYS * len(eyes)
    trusted = ["" if is_wrong or eye in doubts else eye for eye in eyes]
    first_doubt = next(iter(doubts.values()))
    return Labels(layout, trusted, first_doubt)


def _likeliest_database(paths: Sequence[str]) -> Layout | None:
    """The known database's layout that fits most of the paths, if that is more than half."""
    fits = [sum(layout.eye(path) is not None for path in paths) for layout in DATABASES]
    most = max(fits)
    return DATABASES[fits.index(most)] if most > len(paths) / 2 else None


def _doubts_about_database(layout: Layout, names: Sequence[str], eyes: Sequence[str]) -> dict[str, str]:
    """Where the folders speak against a database's reading of the names, by eye."""
    doubts: dict[str, str] = {}
    examples: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by eye, then by folder
    eyes_in: defaultdict[str, set[str]] = defaultdict(set)
    namesakes: dict[tuple[str, str], str] = {}
    for name, eye in zip(names, eyes, strict=True):
        if not eye:
            continue
        folder, _, file = name.rpartition("/")
        examples[eye].setdefault(folder, name)
        eyes_in[folder].add(eye)
        namesake = namesakes.setdefault((eye, file), name)
        if namesake != name:
            doubts.setdefault(eye, f"{namesake} and {name} may be one eye or two")

    named = [folder for folder in eyes_in if _without_collections(folder, layout.session_folder)]
    if layout.eyes_a_folder and len(named) > 1:
        for folder in named:
            if len(eyes_in[folder]) > layout.eyes_a_folder:
                doubt = f"the folder {folder} may hold one eye or {len(eyes_in[folder]):,}"
                doubts |= dict.fromkeys(sorted(eyes_in[folder] - doubts.keys()), doubt)

    for eye, by_folder in examples.items():
        owners = {}
        for folder, name in by_folder.items():
            if {eye[-2:], f"-{_side_of_folder(folder)}"} == {"-L", "-R"}:
                doubts.setdefault(eye, f"{name} lies in a folder of the other side")
            if layout.reads_folders:
                owners[folder] = name
            elif len(eyes_in[folder]) == 1 and (owner := _without_collections(folder, layout.session_folder)):
                owners[owner] = name
        if len(owners) > 1:
            first, second, *_ = owners.values()
            doubts.setdefault(eye, f"{first} and {second} may be one eye or two")
    return doubts


def _side_of_folder(folder: str) -> str:
    return side_in(part for part in folder.split("/") if _SIDE_FOLDER.fullmatch(part))


def _without_collections(folder: str, session_folder: str) -> str:
    parts = (part for part in folder.split("/") if not _COLLECTION.fullmatch(part))
    return "/".join(part for part in parts if not re.fullmatch(session_folder, part))


def _eyes_by_folder(names: Sequence[str]) -> Labels:
    """Label each name by its folder, or by its folder and side. Doubtful folders give no label."""
    folders = [folder_of(name).lstrip("/") for name in names]
    distinct = [folder for folder in dict.fromkeys(folders) if folder]
    if len(distinct) < 2:
        return Labels(UNLABELLED, [""] * len(names))
    shared = commonpath([folder_of(folder) for folder in distinct])
    label_of = {folder: _folder_label(folder.removeprefix(shared).lstrip("/")) for folder in distinct}
    eyes = [label_of.get(folder, "") for folder in folders]
    labels = [label for label in dict.fromkeys(label_of.values()) if label]
    doubts = _doubts_about_folders(labels)

    # A folder whose files are named for both sides is a person's, unless it is named for a side itself.
    stems = [file_of(name).rpartition(".")[0] for name in names]
    sides = [side_in([stem]) for stem in stems]
    present = set(zip(eyes, sides, strict=True))
    with_both_sides = [label for label in labels if (label, "L") in present and (label, "R") in present]
    mixed = [label for label in with_both_sides if not side_in([label])]
    most_have_a_side = sides.count("") <= len(sides) / 2
    if mixed and not doubts and most_have_a_side:
        by_side = [f"{eye}-{side}" if eye and side else "" for eye, side in zip(eyes, sides, strict=True)]
        return Labels(FOLDER_PER_PERSON, by_side)
    doubts |= {eye: f"the folder {eye} has files named for both sides" for eye in mixed}
    return _without_doubtful_eyes(FOLDER_PER_EYE, eyes, doubts)


def _folder_label(folder: str) -> str:
    """The eye label that a folder gives; empty for one such as `unknown`, and for those inside it."""
    parts = [clean_label(part) for part in folder.split("/")]
    return "/".join(parts) if all(parts) else ""


def _doubts_about_folders(folders: Sequence[str]) -> dict[str, str]:
    """Why a folder may not be that of one eye alone, by folder."""
    doubts: dict[str, str] = {}
    known = set(folders)
    numbers_two_eyes = len({file_of(folder) for folder in folders}) <= 2
    first_with: dict[tuple[str, str], str] = {}
    for folder in folders:
        parts = folder.split("/")
        for depth in range(1, len(parts)):
            if (outer := "/".join(parts[:depth])) in known:
                doubts[outer] = doubts[folder] = f"{outer} and the folder {folder} inside it may be one eye or two"
        telling = [part for part in parts if not _COLLECTION.fullmatch(part)]
        sides = [part for part in telling if _SIDE_FOLDER.fullmatch(part)]
        if len(telling) > 1 and numbers_two_eyes and _EYE_NUMBER.fullmatch(telling[-1]):
            sides.append(telling[-1])
        owners = [part for part in telling if part not in sides]
        if not owners:
            doubts[folder] = f"the folder {folder} does not seem to name one person's eye"
            continue
        # Two folders that end alike are one eye in two sessions, or namesakes in two sets.
        other = first_with.setdefault((owners[-1], "/".join(sides)), folder)
        if other != folder:
            doubts[other] = doubts[folder] = f"the folders {other} and {folder} may be one eye or two"
    return doubts
