"""ACT-R Workbench."""
