"""The Evaluate workspace: error rates for a whole database."""
