"""Annotations into a project from other tools' files, and its ground truth out to them."""

from irisstudio.workflows.projects.exchange.exporting import Export, export_annotations
from irisstudio.workflows.projects.exchange.importing import (
    Import,
    import_annotations,
    read_annotations,
    undoing_import,
)

__all__ = ["Export", "Import", "export_annotations", "import_annotations", "read_annotations", "undoing_import"]
