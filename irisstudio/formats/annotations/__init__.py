"""One module for each format of annotations, listed in `catalogue`."""
