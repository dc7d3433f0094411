"""Synthetic eyes with exact ground truth."""
