"""The audio module: which sounds there are, and what an attended one says."""
