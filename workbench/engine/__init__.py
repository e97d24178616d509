"""The ACT-R 7 engine: compile model text into a `Program`, then run it in a `Simulation`."""

from workbench.engine.program import Program, check_model, compile_model
from workbench.engine.simulation import Simulation
from workbench.engine.trace import TraceLine

__all__ = ["Program", "Simulation", "TraceLine", "check_model", "compile_model"]
