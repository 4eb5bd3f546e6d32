"""An Analysis becomes a Document: one language, no format."""
