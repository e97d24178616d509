"""What an editor needs to know about model text, which may be half typed."""
