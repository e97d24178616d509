"""What a model is shown, and how its responses are scored."""
