"""Files of distances and similarities."""
