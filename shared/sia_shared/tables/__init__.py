"""Reads users' tables."""
