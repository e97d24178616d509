"""Training: its settings, the panels that show a run, and the analyses of what was learned."""
