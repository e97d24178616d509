"""Fits a model to each person, by amortised simulation-based inference."""
