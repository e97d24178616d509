"""Declarative memory: storage, search, activation and retrieval."""
