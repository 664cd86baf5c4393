"""Learns a collection from its examples and decides what an image shows."""
