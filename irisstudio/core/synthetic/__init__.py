"""Synthetic eyes with exact ground truth.

The numbers that shape them were chosen to look like an eye, and are not measurements. Lengths are in iris radii.
"""
