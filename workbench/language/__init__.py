"""Reading, checking and printing ACT-R 7 model text."""
