"""Reaching Ray, and what runs where."""
