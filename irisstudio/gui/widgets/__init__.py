"""Controls and panels that the workspaces share."""
