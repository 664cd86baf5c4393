"""Learns a model from examples, choosing its weights by cross-validation."""
