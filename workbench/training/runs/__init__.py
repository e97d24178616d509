"""Training runs once they are made: their files, and the list of them."""
