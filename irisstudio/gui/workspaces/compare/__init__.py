"""The Compare workspace: two layers against each other."""
