"""An agent that the user writes, as a Python class."""
