"""The model of a facet of several, which gives every concept that is present in an image."""
