"""Counts a query's photos in groups, and corrects the counts by an audit."""
