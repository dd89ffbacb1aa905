"""Prompts in, answers out. Knows nothing of recipes."""
