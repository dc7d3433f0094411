"""Error rates for a whole dataset."""
