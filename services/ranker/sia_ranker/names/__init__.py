"""Concepts known by their names: the sentences to encode, and the rivals from WordNet."""
