"""Shipped models, icons and templates."""
