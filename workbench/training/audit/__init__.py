"""Reads a learned policy as its author would: what is wrong with it, and why."""
