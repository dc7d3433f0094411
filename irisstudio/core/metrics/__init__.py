"""Error rates of matchers and agreement between segmentations."""
