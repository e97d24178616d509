"""What a trained agent has learned: its audit, and its policy as rules."""
