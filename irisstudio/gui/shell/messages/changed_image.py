"""A warning over an image whose file is no longer the one that was annotated."""

from functools import partial

from irisstudio.gui.model.session import Session
from irisstudio.gui.shell.messages.banners import Banner

WARNING = "This image's file has changed since the project first saw it, so its annotations may not fit it."


class ChangedImage(Banner):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        session.navigation.current_changed.connect(self._check)
        session.model.reloaded.connect(self._check)
        self._check()

    def _check(self) -> None:
        model = self._session.model
        image = self._session.current.image

        def show(has_changed: bool) -> None:
            if has_changed:
                self.offer(WARNING, "They still fit", partial(model.accept_file, image))

        self.hide()
        self._session.workers.background.run(partial(model.file_has_changed, image), show, key=self)
