"""The Sweep window."""
