"""Turns a pyactr script into a project. pyactr itself is neither needed nor used."""
