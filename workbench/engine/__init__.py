"""The ACT-R 7 engine: compile model text into a `Program`, then run it in a `Simulation`."""

from workbench.engine.architecture import Parameters
from workbench.engine.program import Program, check_model, compile_model
from workbench.engine.simulation import Simulation
from workbench.engine.trace import TraceLine

__all__ = ["Parameters", "Program", "Simulation", "TraceLine", "check_model", "compile_model"]
