"""A `Dataset`: its items, their files, and where their segmentations come from."""
