"""Proença and Alexandre's classifier of noisy strip pixels."""
