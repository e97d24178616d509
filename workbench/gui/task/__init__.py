"""The Task workspace: its tables or program, their preview, and the order of the trials."""
