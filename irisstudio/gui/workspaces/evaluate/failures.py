"""The rejected genuine pairs, grouped so that one bad image is one row, each with its likeliest cause."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QPixmap, QShowEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from irisstudio.core.annotate.contrast import iris_sample, stretching_table
from irisstudio.core.arrays import Array
from irisstudio.core.match.base import Matcher
from irisstudio.core.segmentation import Failure
from irisstudio.core.support.words import counted
from irisstudio.figures.table import Number, Table
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.gui.model.jobs import LatestJob
from irisstudio.gui.model.session import Session
from irisstudio.gui.views.sheet import as_qimage
from irisstudio.gui.widgets.basic import column, label, plain_tip
from irisstudio.gui.workspaces.evaluate.pages import Page
from irisstudio.gui.workspaces.evaluate.results import SystemResults
from irisstudio.workflows.configure import matcher_of
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.evaluation.outcome import Evaluation
from irisstudio.workflows.pairs.failures import FailureGroup, Pair, group_failures
from irisstudio.workflows.privacy import file_name
from irisstudio.workflows.runtime.jobs import Job

MOST_PAIRS = 200  # each group is diagnosed, which takes a while
SIDE = 56  # of a thumbnail, in pixels
REACH = 1.3  # iris radii shown around its centre
HEADER = "Image", "Pairs", "Likeliest cause"
PAIR = Qt.ItemDataRole.UserRole


@dataclass(frozen=True)
class _Found:
    groups: list[FailureGroup]
    pictures: list[Array]
    note: str
    names: Mapping[str, str]
    """Short ones, since a row has little room."""


def failures_table(groups: list[FailureGroup], note: str, names: Mapping[str, str] | None = None) -> Table:
    """`names` says what to call the images."""
    rows = [(_subject(each, names), each.title, each.text, Number.whole(len(each.pairs))) for each in groups]
    return Table("Failures", ("Image", "Cause", "Measurement", "Pairs"), rows, [note], text_columns=3)


def _subject(group: FailureGroup, names: Mapping[str, str] | None = None) -> str:
    if group.image:
        return names[group.image] if names else group.image
    if len(group.pairs) > 1:
        return "Several images"
    return " and ".join(names[name] if names else name for name in group.pairs[0])


class FailuresPage(Page):
    """It starts its search when it comes into view."""

    def __init__(self, session: Session, open_pair: Callable[[str, str], object]) -> None:
        super().__init__()
        self.groups: list[FailureGroup] = []
        self.content = failures_table([], "")
        self._open_pair = open_pair
        self._job = LatestJob(session.workers.jobs)
        self._evaluation: Evaluation | None = None
        self._is_filled = False
        self.tree = QTreeWidget()
        self.tree.setIconSize(QSize(2 * SIDE, SIDE))
        self.tree.setWordWrap(True)
        self.tree.setHeaderLabels(HEADER)
        self.tree.setFrameShape(QFrame.Shape.NoFrame)
        self.tree.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.tree.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.tree.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.tree.setColumnWidth(0, 290)
        self.tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.tree.itemClicked.connect(self._open)
        self.tree.itemActivated.connect(self._open)
        self.note = label(role="faint")
        self.note.setMargin(6)
        self.setLayout(column(self.tree, self.note, spacing=0))

    def show_results(self, results: SystemResults) -> None:
        if results.evaluation is not self._evaluation:
            self._evaluation = results.evaluation
            self._is_filled = False
            self._job.drop()
            self._show(_Found([], [], "Finding the causes…", {}))

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self._start)  # a page also shows for an instant while the tabs are refilled

    def _start(self) -> None:
        if self._evaluation and self.isVisible() and not self._is_filled and not self._job.is_running:
            stopped = partial(self.note.setText, "The search for causes stopped. Come back to this tab to try again.")
            self._job.start("Finding causes", partial(_find, self._evaluation), self._fill, stopped)

    def _fill(self, found: _Found) -> None:
        self._is_filled = True
        self._show(found)

    def _show(self, found: _Found) -> None:
        self.groups = found.groups
        self.content = failures_table(found.groups, found.note)
        self.note.setText(found.note)
        self.note.setAlignment(Qt.AlignmentFlag.AlignLeft if found.groups else Qt.AlignmentFlag.AlignCenter)
        self.tree.setVisible(bool(found.groups))
        self.tree.clear()
        self.tree.addTopLevelItems(list(map(partial(_item, names=found.names), found.groups, found.pictures)))

    def _open(self, item: QTreeWidgetItem) -> None:
        self._open_pair(*item.data(0, PAIR))


def _item(group: FailureGroup, picture: Array, names: Mapping[str, str]) -> QTreeWidgetItem:
    subject = _subject(group, names) + (" (A)" if group.image else "")
    item = QTreeWidgetItem([subject, str(len(group.pairs)), f"{group.title}. {group.text}"])
    item.setIcon(0, QPixmap.fromImage(as_qimage(picture)))
    item.setData(0, PAIR, _its_image_first(group.pairs[0], group))
    item.setTextAlignment(1, Qt.AlignmentFlag.AlignCenter)
    item.setToolTip(0, plain_tip(_subject(group)))
    item.setToolTip(2, plain_tip(item.text(2)))
    for pair in group.pairs if len(group.pairs) > 1 else ():
        child = QTreeWidgetItem(item, ["", "", " and ".join(names[name] for name in pair)])
        child.setData(0, PAIR, _its_image_first(pair, group))
    return item


def _its_image_first(pair: Pair, group: FailureGroup) -> Pair:
    """A group's cause calls its image A."""
    return (pair[1], pair[0]) if pair[1] == group.image else pair


def _clearest_first(worst_first: list[Pair]) -> list[Pair]:
    """The pairs, with those first in which one image fails with few others.

    An image is diagnosed on its first pair, so that should be one whose other image has no fault of its own.
    """
    failures = Counter(name for pair in worst_first for name in pair)
    nearest_first = worst_first[::-1]  # the order that ties keep
    return sorted(nearest_first, key=lambda pair: min(failures[name] for name in pair))


def _find(evaluation: Evaluation, job: Job) -> _Found:
    """Group the rejected genuine pairs by their causes, with pictures to show for them."""
    dataset = evaluation.system.dataset
    method = evaluation.system.method
    matcher = method if isinstance(method, Matcher) else matcher_of(None, dataset.models)
    rejected = evaluation.rejected_genuine()
    worst = [(a, b) for a, b, _ in evaluation.names_and_scores(rejected.take(slice(MOST_PAIRS)))]
    groups = group_failures(dataset, _clearest_first(worst), matcher, job)
    images = {image.name: image for image in dataset.images}

    def picture_of(group: FailureGroup) -> Array:
        """A and B of its first pair, as its cause names them."""
        return np.hstack([_thumbnail(dataset, images[name]) for name in _its_image_first(group.pairs[0], group)])

    pictures = list(job.map("Making thumbnails", picture_of, groups))
    note = _note(rejected.count, None if matcher is method else matcher.name)
    if evaluation.failures:
        note += " The pairs of an image with no iris are not among these: see Failed images."
    return _Found(groups, pictures, note, _short_names(dataset.images))


def _short_names(images: Sequence[ImageRef]) -> dict[str, str]:
    """The file's name, after the eye's label if other files have that name too."""
    counts = Counter(file_name(image.name) for image in images)
    names = ((image, file_name(image.name)) for image in images)
    return {image.name: name if counts[name] == 1 else f"{image.eye}: {name}" for image, name in names}


def _note(rejected: int, stand_in: str | None) -> str:
    threshold = "the threshold of the EER" if stand_in else "the matcher's threshold"
    if not rejected:
        return f"No genuine pair is rejected at {threshold}."
    sentences = [f"{counted(rejected, 'genuine pair is', 'genuine pairs are')} rejected at {threshold}."]
    if rejected > MOST_PAIRS:
        sentences.append(f"The worst {MOST_PAIRS} are grouped here.")
    if stand_in:
        sentences.append(f"The causes are those that {stand_in} finds.")
    return " ".join([*sentences, "Click a row to open it in Match."])


def _thumbnail(dataset: Dataset, image: ImageRef) -> Array:
    """RGB, with the iris in the middle; black if there is none."""
    eye = dataset.eye(image)
    if isinstance(eye, Failure):
        return np.zeros((SIDE, SIDE, 3), np.uint8)
    limbus = eye.segmentation.boundaries()[1]
    width = int(np.clip(2 * REACH * limbus.radius, 2, 2 * max(eye.image.shape)))
    crop = cv2.getRectSubPix(eye.image, (width, width), (limbus.x, limbus.y))
    small = cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    toned = stretching_table(iris_sample(eye.image, eye.segmentation))[small.astype(np.uint8)]
    return np.asarray(toned if toned.ndim == 3 else np.dstack([toned] * 3))
