"""Builds a collection's ontology from its vocabulary and folders, and writes it as OWL."""
