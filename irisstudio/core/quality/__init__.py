"""Measures of how much a strip, or a place on it, is worth to a matcher."""
