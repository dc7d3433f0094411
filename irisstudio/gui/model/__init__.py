"""The open project, undo, documents and workers. Nothing here is a widget."""
