"""The Python API. The command line and scheduled jobs are callers of it."""
