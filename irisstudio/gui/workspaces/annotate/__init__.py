"""The Annotate workspace: segmentation ground truth."""
