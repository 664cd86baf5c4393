"""Decodes images and computes their descriptors and regions."""
