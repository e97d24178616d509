"""Stored results in the window: their list, the view of one, and the comparison of several."""
