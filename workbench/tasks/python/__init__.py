"""Tasks that are written in Python."""
