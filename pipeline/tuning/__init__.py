"""Trains the model and scores it."""
