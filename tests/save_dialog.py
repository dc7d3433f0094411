"""Answering the dialog that asks where to save."""

from PySide6.QtWidgets import QFileDialog, QLineEdit


def save(ui, path):
    (dialog,) = (each for each in ui.window.findChildren(QFileDialog) if each.isVisible())
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)  # as if the person had said yes
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()
    ui.window.activateWindow()
    ui.settle()
