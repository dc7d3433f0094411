"""Training each kind of model."""
