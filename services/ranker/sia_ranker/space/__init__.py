"""Distances between descriptor vectors, and the scales they are measured on."""
