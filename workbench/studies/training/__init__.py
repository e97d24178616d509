"""One agent learning one task, and curricula and seeds of that."""
