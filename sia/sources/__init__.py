"""Where photos come from besides a local folder: a bucket, memory, or a folder that fills."""
