"""An open project: the image list, the workspaces and the inspector."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QTabBar, QToolButton, QWidget

from irisstudio.gui import steps
from irisstudio.gui.commands import finish_typing
from irisstudio.gui.model.requests import PairRequest
from irisstudio.gui.model.session import Session
from irisstudio.gui.preferences import preferences, remember_sizes
from irisstudio.gui.shell.image_list.panel import ImageList
from irisstudio.gui.shell.messages.changed_image import ChangedImage
from irisstudio.gui.shell.workspaces import WORKSPACES, load_workspace
from irisstudio.gui.theme import ORANGE, icon
from irisstudio.gui.views.look_controls import look_button
from irisstudio.gui.widgets.basic import column, label, panel, plain_tip, row, scrolling
from irisstudio.gui.workspaces.base import Workspace
from irisstudio.workflows.projects.finding import demo_file

LIST_WIDTH = 220
WORKSPACE_WIDTH = 860
INSPECTOR_WIDTH = 286
LAYER_NAME_WIDTH = 110
BLIND_NOTICE = "Blind mode hides proposals, distances and other layers.\nLeave it in the Layers menu to use this tab."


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
        self.inspectors = QStackedWidget()
        self._pages = QStackedWidget()
        self._pages.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._workspaces: dict[str, Workspace] = {}
        self._scrollers: dict[str, QWidget] = {}
        self._notice = label(BLIND_NOTICE, "faint")
        self._no_inspector = QWidget()
        self._notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages.addWidget(QWidget())
        self._pages.addWidget(self._notice)
        self.inspectors.addWidget(self._no_inspector)
        for tab in WORKSPACES.values():
            self.tabs.addTab(tab.title)
        self.changed_image = ChangedImage(session)
        header = panel(row(self.tabs, None, look_button(session.model), self.layer_button))
        header.setProperty("role", "header")
        middle = column(header, self.changed_image, self._pages, spacing=0)
        for widget in (self.images, panel(middle), self.inspectors):
            self.addWidget(widget)
        if session.model.path == demo_file().resolve():
            from irisstudio.gui.shell.messages.tour import TourNote  # it brings the code that draws eyes

            self.tour = TourNote(session)
            middle.insertWidget(1, self.tour)
            self.workspace_changed.connect(lambda: self.tour.follow(self.workspace_id))
        self.setStretchFactor(1, 1)
        self.setSizes([LIST_WIDTH, WORKSPACE_WIDTH, INSPECTOR_WIDTH])
        remember_sizes(self, "panels")
        self.tabs.currentChanged.connect(self._activate)
        session.navigation.current_changed.connect(self._current_changed)
        session.navigation.leaving.connect(finish_typing)
        session.requests.workspace_requested.connect(self.open_workspace)
        session.requests.pair_requested.connect(self._show_pair)
        session.model.reloaded.connect(self._reloaded)
        self._show_layer()
        steps.add(self, *self._building(self.workspace_id), self._show_first_tab)

    def build_ahead(self) -> None:
        for workspace_id in filter(self._is_open, WORKSPACES):
            steps.add(self, *self._building(workspace_id))

    def shut(self) -> list[tuple[Workspace, QWidget]]:
        """Close the session. Gives the workspaces with their inspectors, for the caller to delete."""
        steps.drop(self)
        self.session.close()
        return [(each, each.inspector) for each in self._workspaces.values()]

    def find_image(self) -> None:
        self.images.show()
        self.images.find_image()

    def other_workspaces(self) -> Iterator[tuple[str, Workspace]]:
        """The workspaces that could be brought to the front, with their ids. Each is built as it is reached."""
        for workspace_id in WORKSPACES:
            if workspace_id != self.workspace_id and self._is_open(workspace_id):
                yield workspace_id, self._build(workspace_id)[0]

    def reset_panels(self) -> None:
        self.images.show()
        self.inspectors.show()
        self.setSizes([LIST_WIDTH, self.width() - LIST_WIDTH - INSPECTOR_WIDTH - 2, INSPECTOR_WIDTH])
        preferences().remove("layout")

    @property
    def workspace_id(self) -> str:
        return list(WORKSPACES)[self.tabs.currentIndex()]

    @property
    def title(self) -> str:
        return WORKSPACES[self.workspace_id].title

    @property
    def workspace(self) -> Workspace:
        return self._build(self.workspace_id)[0]

    @property
    def is_covered(self) -> bool:
        """Whether blind mode hides the workspace of the tab in front."""
        return not self._is_open(self.workspace_id)

    def _is_open(self, workspace_id: str) -> bool:
        return WORKSPACES[workspace_id].is_open_when_blind or not self.session.model.blind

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

    def open_workspace(self, workspace_id: str) -> Workspace:
        self.tabs.setCurrentIndex(list(WORKSPACES).index(workspace_id))
        return self.workspace

    def _show_pair(self, request: PairRequest) -> None:
        workspace = self.open_workspace("match")
        if not self.is_covered:
            workspace.open_pair(request)

    def _building(self, workspace_id: str) -> list[Callable[[], None]]:
        """The steps that build a workspace. Each does nothing if it has been done."""
        return [partial(step, workspace_id) for step in (self._make, self._place)]

    def _build(self, workspace_id: str) -> tuple[Workspace, QWidget]:
        for step in self._building(workspace_id):
            step()
        return self._workspaces[workspace_id], self._scrollers[workspace_id]

    def _make(self, workspace_id: str) -> None:
        if workspace_id not in self._workspaces:
            workspace = self._workspaces[workspace_id] = load_workspace(workspace_id)(self.session)
            workspace.hint_changed.connect(self.hint_changed)
            for index, splitter in enumerate(workspace.findChildren(QSplitter)):
                remember_sizes(splitter, f"{workspace_id} {index}")

    def _place(self, workspace_id: str) -> None:
        """Put a workspace and its inspector in the window, out of sight. It gives them the window's style."""
        if workspace_id not in self._scrollers:
            workspace = self._workspaces[workspace_id]
            scroller = self._scrollers[workspace_id] = scrolling(workspace.inspector, self.inspectors)
            scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            workspace.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._pages.addWidget(workspace)
            self.inspectors.addWidget(scroller)
            workspace.ensurePolished()

    def _show_first_tab(self) -> None:
        if self._pages.currentIndex() == 0:
            self._activate()

    def _activate(self) -> None:
        """Bring the chosen workspace and its inspector to the front, or the notice that covers them."""
        finish_typing()
        page, inspector = (self._notice, self._no_inspector) if self.is_covered else self._build(self.workspace_id)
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
        layer = self.session.model.layer
        blind = self.session.model.blind
        short = self.fontMetrics().elidedText(layer, Qt.TextElideMode.ElideRight, LAYER_NAME_WIDTH).replace("&", "&&")
        self.layer_button.setText(f"Layer: {short}, blind" if blind else f"Layer: {short}")
        self.layer_button.setIcon(icon("eye-off-outline", ORANGE) if blind else icon("layers-outline"))
        self.layer_button.setToolTip(plain_tip(f"Your edits go to the layer {layer}. Click to change it (Ctrl+L)."))
