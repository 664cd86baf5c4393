"""Looks through stored annotations: search by likeness, and discovery of concepts."""
