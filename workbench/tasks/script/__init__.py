"""Runs experiments that were written for ACT-R's Python interface."""
