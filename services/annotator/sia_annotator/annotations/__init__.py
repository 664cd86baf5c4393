"""Revises stored annotations, suggests their templates and compares them."""
