"""Page templates, styles, fonts and wording."""
