"""From a distance to a decision: thresholds, and whether two images could have matched at all."""
