"""Simulated participants, their comparison with people, and fits."""
