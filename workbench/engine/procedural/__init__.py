"""The procedural module: matching productions, choosing one, firing it, and learning."""
