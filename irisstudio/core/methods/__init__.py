"""What matchers and segmenters are built from: their settings, and the table that names them."""
