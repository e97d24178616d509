"""Sweeps in the window: their form, and their results."""
