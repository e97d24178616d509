"""The studies of two papers, repeated with our agents."""
