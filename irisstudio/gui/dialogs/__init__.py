"""Dialogs that the shell and the workspaces share."""
