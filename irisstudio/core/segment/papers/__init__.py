"""The segmenters of the papers, as published."""
