"""The trained models that the project keeps."""

from collections.abc import Callable

from irisstudio.core.models import Model
from irisstudio.gui.model.project_model import ProjectModel
from irisstudio.gui.model.workers import Workers
from irisstudio.project.store import Project
from irisstudio.workflows.runtime.jobs import Job


class StoredModels:
    """It only reads the project itself, and makes its changes through the `ProjectModel`."""

    def __init__(self, project: Project, project_model: ProjectModel, workers: Workers) -> None:
        self._project = project
        self._project_model = project_model
        self._workers = workers
        self._names: dict[str, list[str]] = {}
        project_model.entries_replaced.connect(self._names.clear)

    def names(self, kind: str) -> list[str]:
        """The names of the project's models of a kind. They are read once, until the project is read again."""
        if kind not in self._names:
            self._names[kind] = self._project.model_names(kind)
        return self._names[kind]

    def unused_name(self, kind: str) -> str:
        return self._project.unused_model_name(kind)

    def read(self, kind: str, name: str) -> Model:
        return self._project.model(kind, name)

    def use(self, kind: str, name: str | None) -> None:
        """Work with this one from now on; None is the shipped one."""
        project_model = self._project_model

        def use(_: object) -> None:
            others = {each: chosen for each, chosen in project_model.settings.models.items() if each != kind}
            project_model.configure(models=others if name is None else others | {kind: name})

        def refuse(problem: str) -> None:
            self._workers.failed.emit(problem)
            project_model.settings_changed.emit()  # so that a chooser goes back to the model in use

        # The project would not open with a damaged model in use, so it is read first.
        self._workers.loader.run(lambda: name and self.read(kind, name), use, on_error=refuse)

    def add(
        self,
        title: str,
        make: Callable[[Job], Model],
        done: Callable[[Model], object],
        *,
        always: Callable[[], object] = lambda: None,
    ) -> Job:
        """Run a job that trains or reads a model. The project keeps it, and uses it from then on."""

        def keep(project: Project, job: Job) -> Model:
            model = make(job)
            with project.transaction():
                project.add_model(model)
                project.use_model(model.kind, model.name)
            return model

        return self._project_model.rewrite(title, keep, done, always=always)
