"""The list of images at the left of the window."""
