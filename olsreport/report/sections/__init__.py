"""The built-in sections."""
