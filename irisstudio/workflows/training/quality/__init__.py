"""Training the quality model: finding patches to label, fitting it, and testing whether it helped."""
