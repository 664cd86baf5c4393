"""A whole collection: a model for each of its facets, fitted, saved and asked together."""
