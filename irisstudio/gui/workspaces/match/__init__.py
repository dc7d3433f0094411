"""The Match workspace: one pair, and why it fails."""
