"""Searches for the conditions that make a model do its task."""
