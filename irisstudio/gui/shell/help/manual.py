"""The manual, read offline from the pages that are installed with the program."""

import html
import re
from functools import cache
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QKeySequence, QShortcut, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QWidget

import irisstudio
from irisstudio.gui.shell.workspaces import WORKSPACES
from irisstudio.gui.theme import theme
from irisstudio.gui.widgets.basic import button, column, row

CONTENTS_WIDTH = 250
PICTURE_WIDTH = 720
STYLE = """
a {{ color: {accent}; }}
p, li {{ line-height: 125%; }}
p.picture {{ line-height: 100%; }}
h2, h3 {{ margin-top: 22px; }}
pre, code, th {{ background: {window}; }}
table {{ border-collapse: collapse; }}
td, th {{ border: 1px solid {line}; padding: 4px 8px; }}
"""


def manual_folder() -> Path:
    """The folder of the manual's pages: inside the package in a wheel, and beside it in a checkout."""
    package = Path(irisstudio.__file__).parent
    return package / "manual" if (package / "manual").is_dir() else package.parent / "docs"


@cache
def pages() -> dict[str, str]:
    """The text of each page, by its file's name."""
    return {path.name: path.read_text("utf-8") for path in manual_folder().glob("*.md")}


def title_of(page: str) -> str:
    return pages()[page].partition("\n")[0].lstrip("# ").replace("`", "")


def as_html(markdown: str) -> str:
    """A page of the manual as HTML, in which each heading has the anchor that links use for it."""

    def anchored(heading: re.Match[str]) -> str:
        words = html.unescape(re.sub(r"<[^>]+>", "", heading[2])).lower()
        anchor = re.sub(r"[^\w\- ]", "", words).replace(" ", "-")
        return f'<h{heading[1]}><a name="{anchor}"></a>{heading[2]}</h{heading[1]}>'

    page = MarkdownIt().enable("table").render(markdown)
    page = page.replace("<p><img", '<p class="picture"><img')
    return re.sub(r"<h(\d)>(.*?)</h\d>", anchored, page)


class _Page(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.document().setDocumentMargin(18)
        self._follow_theme()
        theme.changed.connect(self._follow_theme)

    def _follow_theme(self) -> None:
        """A page takes its colours as it is loaded, so it is loaded again."""
        self.document().setDefaultStyleSheet(STYLE.format(**vars(theme.colours)))
        place = self.verticalScrollBar().value()
        self.reload()
        self.verticalScrollBar().setValue(place)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        path = manual_folder() / QUrl(name).path()
        if kind == QTextDocument.ResourceType.ImageResource.value:
            return self._picture(path)
        return as_html(pages().get(path.name, "This page is not installed."))

    def _picture(self, path: Path) -> QImage:
        picture = QImage(str(path))
        scale = self.devicePixelRatio()
        if picture.width() > PICTURE_WIDTH:
            picture = picture.scaledToWidth(round(PICTURE_WIDTH * scale), Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(scale)
        return picture


class Manual(QDialog):
    """It stays open beside the window."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Iris Studio manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.contents = QListWidget()
        self.contents.setSpacing(2)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.page = _Page()
        back = button("Back", self.page.backward)
        back.setAutoDefault(False)
        back.setEnabled(False)
        for each in (self.search, self.contents):
            each.setFixedWidth(CONTENTS_WIDTH)
        self.setLayout(row(column(self.search, self.contents, back), self.page, margin=8))
        self.resize(1060, 680)
        self._list_pages("")
        self.search.textChanged.connect(self._list_pages)
        self.search.returnPressed.connect(self._find_next)
        self.contents.currentItemChanged.connect(self._turn_to)
        self.page.anchorClicked.connect(self._follow)
        self.page.sourceChanged.connect(self._mark_page)
        self.page.backwardAvailable.connect(back.setEnabled)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)

    def show_page(self, page: str) -> None:
        """Open the manual at a file's name, perhaps with an anchor, as in "annotating.md#keys"."""
        self.page.setSource(QUrl(page), QTextDocument.ResourceType.HtmlResource)
        self.show()
        self.raise_()
        self.activateWindow()

    def _follow(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
        else:
            page = link.fileName() or self.page.source().fileName()
            self.show_page(f"{page}#{link.fragment()}" if link.fragment() else page)

    def _list_pages(self, wanted: str) -> None:
        self.contents.blockSignals(True)
        self.contents.clear()
        walk_throughs = dict.fromkeys(tab.manual_page.partition("#")[0] for tab in WORKSPACES.values())
        for page in [*walk_throughs, *sorted(pages().keys() - walk_throughs, key=title_of)]:
            if wanted.casefold() in pages()[page].casefold():
                item = QListWidgetItem(title_of(page), self.contents)
                item.setData(Qt.ItemDataRole.UserRole, page)
                font = item.font()
                font.setBold(page in walk_throughs)
                item.setFont(font)
        self.contents.blockSignals(False)
        self._mark_page(self.page.source())

    def _mark_page(self, source: QUrl) -> None:
        shown = source.fileName()
        items = (self.contents.item(index) for index in range(self.contents.count()))
        self.contents.blockSignals(True)
        for item in items:
            if item.data(Qt.ItemDataRole.UserRole) == shown:
                self.contents.setCurrentItem(item)
        self.contents.blockSignals(False)

    def _turn_to(self, item: QListWidgetItem | None) -> None:
        if item:
            self.show_page(item.data(Qt.ItemDataRole.UserRole))
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(self.search.text())

    def _find_next(self) -> None:
        """Find the typed text further down this page, or else turn to the next listed page."""
        if self.page.find(self.search.text()) or not self.contents.count():
            return
        following = self.contents.item((self.contents.currentRow() + 1) % self.contents.count())
        self._turn_to(following)
