"""Conditions that a rule could have: which hold at a moment, and how to write them into a model."""
