"""The Texture workspace."""

from irisstudio.core.models import Model
from irisstudio.gui.commands import Command
from irisstudio.gui.session import Session
from irisstudio.gui.texture.patch_tool import PatchTool
from irisstudio.gui.views.colour_bar import ColourBar
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.strip import StripView
from irisstudio.gui.widgets import column, form, label, panel
from irisstudio.gui.workspace import Workspace, stacked
from irisstudio.workflows.train_quality import train_quality


class TextureWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.eye_view, self.strip_view = EyeView(), StripView()
        self.strip_view.set_tool(PatchTool(session))
        for view in (self.eye_view, self.strip_view):
            del view.overlays["mask"]
        toolbar = self.set_commands([Command("Train", self.train, ("T",), "school-outline")])
        self.setLayout(column(toolbar, stacked((self.eye_view, 5), (self.strip_view, 2)), spacing=0))
        self._model, self._count = label(), label()
        facts = form({"Model": self._model, "Patches": self._count})
        self.inspector = panel(column(label("Local quality", "heading"), ColourBar("Q"), facts, None, margin=10))
        self.set_hint("Click good texture on the strip  ·  T trains the model")
        session.edited.connect(self._refresh)

    def activated(self) -> None:
        if self.eye_view.document:
            self.eye_view.document.analysed.disconnect(self._refresh)
        self.eye_view.bind(self.session.current)
        self.strip_view.bind(self.session.current)
        self.session.current.analysed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        eye = self.eye_view.document and self.eye_view.document.eye
        for view in (self.eye_view, self.strip_view):
            view.show_heatmap(eye.quality.values if eye else None)
            view.redraw()
        self._model.setText(self.session.models["quality"].name)
        self._count.setText(str(sum(map(len, self.session.patches.values()))))

    def train(self) -> None:
        dataset, name = self.session.dataset(), self.session.project.unused_model_name("quality")
        self.session.jobs.start("Training", lambda job: train_quality(dataset, name, job=job), self._trained)

    def _trained(self, model: Model) -> None:
        self.session.project.add_model(model)
        self.session.project.use_model(model.kind, model.name)
        self.session.reload()
