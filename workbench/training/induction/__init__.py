"""Turns a learned policy into conditions of productions, so that the model needs no agent."""
