"""Work in flight: Redis streams carry jobs between the services, and Celery wakes the workers."""
