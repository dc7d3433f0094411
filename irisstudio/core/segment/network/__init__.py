"""The default segmenter, and its training."""
