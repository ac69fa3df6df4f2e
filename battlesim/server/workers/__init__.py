"""Worker processes, and the jobs that run in them. The event loop never runs a fight."""
