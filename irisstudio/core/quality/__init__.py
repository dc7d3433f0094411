"""The quality of a whole eye, and which of its points a matcher should read."""
