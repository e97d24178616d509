"""Menu commands that work in the background and then show their result in a dialog."""
