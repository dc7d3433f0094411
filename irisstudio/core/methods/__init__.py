"""What matchers and segmenters are built from: settings, the table that names them, and small networks."""
