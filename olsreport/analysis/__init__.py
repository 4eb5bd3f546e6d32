"""A table becomes an Analysis: fits, findings and the cross-check, as numbers without prose."""
