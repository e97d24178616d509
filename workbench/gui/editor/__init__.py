"""The production editor."""
