"""A file or frame becomes typed chunks, with a record of what was left out."""
