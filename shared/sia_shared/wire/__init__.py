"""What travels: HTTP bodies, messages between services, and archives."""
