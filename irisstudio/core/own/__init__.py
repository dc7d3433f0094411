"""A user's own matchers and segmenters: loading them, guarding calls to them, and checking them."""
