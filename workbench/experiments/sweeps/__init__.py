"""Sweeps: one project over a grid of settings and seeds."""
