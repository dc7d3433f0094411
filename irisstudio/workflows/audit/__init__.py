"""Errors in a database itself."""
