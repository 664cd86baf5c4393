"""Semantic image annotation."""
