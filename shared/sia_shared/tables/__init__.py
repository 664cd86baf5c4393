"""Reads users' tables: bytes become sheets, a sheet's header is found, and columns get roles."""
