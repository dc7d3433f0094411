"""Local quality: how much each place on a strip is worth to a matcher, and the models that judge it."""
