"""Views and tools that the workspaces share."""
