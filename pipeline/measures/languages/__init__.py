"""A word list for each language, and telling which one a text is in."""
