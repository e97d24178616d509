"""Stored runs in the window: what can be done with one, and comparing several."""
