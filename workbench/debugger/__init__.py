"""Debugging. A run is recorded once, and any moment of it is reached by playing it again."""
