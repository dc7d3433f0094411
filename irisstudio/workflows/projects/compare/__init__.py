"""Measuring how far two layers agree, and settling them into a consensus."""
