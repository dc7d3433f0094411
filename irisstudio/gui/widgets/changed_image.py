"""A warning over an image whose file is no longer the one that was annotated."""

from functools import partial

from irisstudio.gui.model.session import Session
from irisstudio.gui.shell.status import Banner
from irisstudio.workflows.projects.relink import accept_image, image_changed

WARNING = "This image's file has changed since the project first saw it, so its annotations may not fit it."


class ChangedImage(Banner):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        session.current_changed.connect(self._check)
        session.reloaded.connect(self._check)
        self._check()

    def _check(self) -> None:
        session, image = self._session, self._session.current.image
        arguments = session.project, session.path(image), image.name

        def accept() -> None:
            session.background.run(partial(accept_image, *arguments), lambda _: session.reload())

        def show(has_changed: bool) -> None:
            if has_changed:
                self.offer(WARNING, "They still fit", accept)

        self.hide()
        session.background.run(partial(image_changed, *arguments), show, key=self)
