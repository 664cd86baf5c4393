"""Celery, and the loop in which a worker claims, handles and commits jobs."""
