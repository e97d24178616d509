"""The parts of the Fit workspace: simulated participants, human data and fits."""
