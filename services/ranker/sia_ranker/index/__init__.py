"""The in-memory index of examples and prototypes, with its weighted distance."""
