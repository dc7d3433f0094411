"""Training of the `network` segmenter. Needs the `train` extra."""
