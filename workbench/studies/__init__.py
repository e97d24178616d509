"""Long work that advances in batches, and its stored results."""
