"""An open project: the image list, the workspaces and the inspector."""

import pkgutil

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QSplitter, QStackedWidget, QTabWidget, QWidget

from irisstudio.gui.image_list import ImageList
from irisstudio.gui.session import Session
from irisstudio.gui.widgets import column, panel
from irisstudio.gui.workspace import Workspace

WORKSPACES = {
    "Annotate": "annotate.workspace:AnnotateWorkspace",
    "Texture": "texture.workspace:TextureWorkspace",
    "Match": "match.workspace:MatchWorkspace",
    "Evaluate": "evaluate.workspace:EvaluateWorkspace",
}


class ProjectView(QSplitter):
    workspace_changed = Signal()
    hint_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self.session = session
        self.images = ImageList(session)
        self.tabs = QTabWidget()
        self._inspectors = QStackedWidget()
        self._built: dict[str, tuple[Workspace, QWidget]] = {}
        for title in WORKSPACES:
            self.tabs.addTab(panel(column()), title)
        for widget in (self.images, self.tabs, self._inspectors):
            self.addWidget(widget)
        self.setStretchFactor(1, 1)
        self.setSizes([220, 860, 286])
        self.tabs.currentChanged.connect(self._activate)
        session.current_changed.connect(lambda: self.workspace.activated())
        session.workspace_requested.connect(self.open_workspace)
        session.pair_requested.connect(self._show_pair)
        self._activate()

    @property
    def title(self) -> str:
        return self.tabs.tabText(self.tabs.currentIndex())

    @property
    def workspace(self) -> Workspace:
        return self._built[self.title][0]

    def open_workspace(self, title: str) -> Workspace:
        self.tabs.setCurrentIndex(list(WORKSPACES).index(title))
        return self.workspace

    def _show_pair(self, a: str, b: str) -> None:
        from irisstudio.gui.match.workspace import MatchWorkspace

        workspace = self.open_workspace("Match")
        assert isinstance(workspace, MatchWorkspace)
        workspace.show_pair(a, b)

    def _activate(self) -> None:
        if self.title not in self._built:
            workspace = pkgutil.resolve_name(f"irisstudio.gui.{WORKSPACES[self.title]}")(self.session)
            workspace.hint_changed.connect(self.hint_changed)
            page = self.tabs.currentWidget().layout()
            assert page
            page.addWidget(workspace)
            scroller = QScrollArea(widgetResizable=True)
            scroller.setFrameShape(QScrollArea.Shape.NoFrame)
            scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            scroller.setWidget(workspace.inspector)
            self._inspectors.addWidget(scroller)
            self._built[self.title] = workspace, scroller
        self._inspectors.setCurrentWidget(self._built[self.title][1])
        self.workspace.activated()
        self.workspace_changed.emit()
