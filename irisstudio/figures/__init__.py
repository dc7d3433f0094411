"""Exported figures and the report. They import matplotlib, so load them only when asked for."""
