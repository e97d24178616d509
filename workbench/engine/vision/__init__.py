"""The vision module: where things are on the screen, and what is at the attended place."""
