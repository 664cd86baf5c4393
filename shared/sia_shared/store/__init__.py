"""All that must last, in SQL: SQLite by default, or PostgreSQL."""
