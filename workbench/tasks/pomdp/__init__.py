"""Partially observable Markov decision processes: reading `.POMDP` files, and solving them."""
