"""The default matcher, its learned iris code, and the training of that code."""
