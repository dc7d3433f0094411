"""The dialogs that import annotations and export ground truth."""
