"""Everything that SIA keeps, in Redis and the blob store."""
