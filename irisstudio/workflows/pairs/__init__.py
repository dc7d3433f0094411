"""One pair, or one eye against others."""
