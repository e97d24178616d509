"""The Help menu, the manual and the welcome page."""
