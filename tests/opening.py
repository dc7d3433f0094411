"""Opening a folder or a list as the window does, but with no questions."""

from irisstudio.workflows.projects.finding import prepare_opening


def project_for(source, path=None):
    return prepare_opening(source, path).open()
