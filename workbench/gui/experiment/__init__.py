"""The Experiment page: simulated participants, human data and fits."""
