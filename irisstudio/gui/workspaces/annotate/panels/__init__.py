"""The inspector and its sections."""
