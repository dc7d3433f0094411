"""Small helpers that know nothing of irises."""
