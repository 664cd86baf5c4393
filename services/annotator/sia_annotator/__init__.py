"""Reads vocabularies, and writes MPEG-7 and OWL."""
