"""Alembic's folder. Each migration is named after the format version that it leads to."""
