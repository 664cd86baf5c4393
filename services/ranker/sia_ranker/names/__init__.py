"""Concepts known by their names: the sentences to encode, their vectors, and WordNet's rivals."""
