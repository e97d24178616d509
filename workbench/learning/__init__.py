"""A model as a reinforcement-learning problem, and the agents that solve it."""
