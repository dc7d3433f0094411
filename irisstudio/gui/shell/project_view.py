"""An open project: the image list, the workspaces and the inspector."""

import pkgutil

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QTabBar, QToolButton, QWidget

from irisstudio.gui.model.session import Session
from irisstudio.gui.preferences import preferences, remember_sizes
from irisstudio.gui.shell.image_list import ImageList
from irisstudio.gui.theme import ORANGE, icon
from irisstudio.gui.widgets.basic import column, label, panel, plain_tip, row, scrolling
from irisstudio.gui.widgets.changed_image import ChangedImage
from irisstudio.gui.workspaces.base import Workspace

WORKSPACES = {
    "Annotate": "irisstudio.gui.workspaces.annotate.workspace:AnnotateWorkspace",
    "Texture": "irisstudio.gui.workspaces.texture.workspace:TextureWorkspace",
    "Match": "irisstudio.gui.workspaces.match.workspace:MatchWorkspace",
    "Evaluate": "irisstudio.gui.workspaces.evaluate.workspace:EvaluateWorkspace",
    "Contact sheet": "irisstudio.gui.workspaces.contact_sheet.workspace:ContactSheet",
    "Compare": "irisstudio.gui.workspaces.compare.workspace:CompareWorkspace",
}
LIST_WIDTH, INSPECTOR_WIDTH = 220, 286
OPEN_WHEN_BLIND = ("Annotate", "Texture")
BLIND_NOTICE = "Blind mode hides proposals, distances and other layers.\nLeave it in the Layers menu to use this tab."


def load_workspace(title: str) -> type[Workspace]:
    found: type[Workspace] = pkgutil.resolve_name(WORKSPACES[title])
    return found


class ProjectView(QSplitter):
    workspace_changed = Signal()
    hint_changed = Signal()

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, childrenCollapsible=False, handleWidth=1)
        self.session = session
        self.images = ImageList(session)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.layer_button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.inspectors, self._pages = QStackedWidget(), QStackedWidget()
        self._pages.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._built: dict[str, tuple[Workspace, QWidget]] = {}
        self._notice, self._no_inspector = label(BLIND_NOTICE, "faint"), QWidget()
        self._notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages.addWidget(QWidget())
        self._pages.addWidget(self._notice)
        self.inspectors.addWidget(self._no_inspector)
        for title in WORKSPACES:
            self.tabs.addTab(title)
        self.changed_image = ChangedImage(session)
        header = panel(row(self.tabs, None, self.layer_button))
        header.setProperty("role", "header")
        for widget in (self.images, panel(column(header, self.changed_image, self._pages, spacing=0)), self.inspectors):
            self.addWidget(widget)
        self.setStretchFactor(1, 1)
        self.setSizes([LIST_WIDTH, 860, INSPECTOR_WIDTH])
        remember_sizes(self, "panels")
        self.tabs.currentChanged.connect(self._activate)
        session.current_changed.connect(self._current_changed)
        session.workspace_requested.connect(self.open_workspace)
        session.pair_requested.connect(self._show_pair)
        session.reloaded.connect(self._reloaded)
        self._show_layer()
        self._first_tab = QTimer(self, singleShot=True)  # in a turn of its own, so that neither stalls the window
        self._first_tab.timeout.connect(self._activate)
        self._first_tab.start()

    def shut(self) -> None:
        self._first_tab.stop()
        self.session.close()

    def reset_panels(self) -> None:
        self.images.show()
        self.inspectors.show()
        self.setSizes([LIST_WIDTH, self.width() - LIST_WIDTH - INSPECTOR_WIDTH - 2, INSPECTOR_WIDTH])
        preferences().remove("layout")

    @property
    def title(self) -> str:
        return self.tabs.tabText(self.tabs.currentIndex())

    @property
    def workspace(self) -> Workspace:
        return self._build(self.title)[0]

    @property
    def is_covered(self) -> bool:
        """Whether blind mode hides the workspace of the tab in front."""
        return self.session.blind and self.title not in OPEN_WHEN_BLIND

    @property
    def _in_front(self) -> Workspace | None:
        page = self._pages.currentWidget()
        return page if isinstance(page, Workspace) else None

    @property
    def tools(self) -> list[QAction]:
        return self._in_front.menu_actions if self._in_front else []

    @property
    def hint(self) -> str:
        return self._in_front.hint if self._in_front else ""

    def open_workspace(self, title: str) -> Workspace:
        self.tabs.setCurrentIndex(list(WORKSPACES).index(title))
        return self.workspace

    def _show_pair(self, a: str, b: str) -> None:
        from irisstudio.gui.workspaces.match.workspace import MatchWorkspace

        workspace = self.open_workspace("Match")
        assert isinstance(workspace, MatchWorkspace)
        if not self.is_covered:
            workspace.show_pair(a, b)

    def _build(self, title: str) -> tuple[Workspace, QWidget]:
        if title not in self._built:
            workspace = load_workspace(title)(self.session)
            workspace.hint_changed.connect(self.hint_changed)
            for index, splitter in enumerate(workspace.findChildren(QSplitter)):
                remember_sizes(splitter, f"{title} {index}")
            scroller = scrolling(workspace.inspector, self.inspectors)
            scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self._pages.addWidget(workspace)
            self.inspectors.addWidget(scroller)
            self._built[title] = workspace, scroller
        return self._built[title]

    def _activate(self) -> None:
        self._first_tab.stop()
        page, inspector = (self._notice, self._no_inspector) if self.is_covered else self._build(self.title)
        for index in range(self._pages.count()):  # a hidden page must not widen the window
            each = self._pages.widget(index)
            assert each
            policy = QSizePolicy.Policy.Expanding if each is page else QSizePolicy.Policy.Ignored
            each.setSizePolicy(policy, policy)
        self._pages.setCurrentWidget(page)
        self.inspectors.setCurrentWidget(inspector)
        self.session.current.interrupt()
        self._current_changed()
        self._take_focus()
        self.workspace_changed.emit()

    def _take_focus(self) -> None:
        """Never leave the keys with a text field, where the letters would not be shortcuts."""
        page = self._pages.currentWidget()
        ((page and page.focusProxy()) or self.images.table).setFocus()

    def _current_changed(self) -> None:
        if self._in_front and not self.is_covered:
            self._in_front.activated()

    def _reloaded(self) -> None:
        self._show_layer()
        if self.is_covered != (self._pages.currentWidget() is self._notice):
            self._activate()

    def _show_layer(self) -> None:
        layer, blind = self.session.layer, self.session.blind
        short = self.fontMetrics().elidedText(layer, Qt.TextElideMode.ElideRight, 130).replace("&", "&&")
        self.layer_button.setText(f"{short}, blind" if blind else short)
        self.layer_button.setIcon(icon("eye-off-outline", ORANGE) if blind else icon("layers-outline"))
        self.layer_button.setToolTip(plain_tip(f"Your edits go to the layer {layer}. Click to change it (Ctrl+L)."))
