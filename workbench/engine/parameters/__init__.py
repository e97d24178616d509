"""The parameters that `sgp`, `spp` and `sdp` set, under ACT-R's own names."""

from workbench.engine.parameters.audio import AudioParameters
from workbench.engine.parameters.cognition import (
    ChunkParameters,
    GeneralParameters,
    MemoryParameters,
    ProceduralParameters,
    RuleParameters,
)
from workbench.engine.parameters.goal_stack import GoalStackParameters
from workbench.engine.parameters.motor import MotorParameters
from workbench.engine.parameters.vision import VisionParameters

GROUPS = {
    "General": GeneralParameters,
    "Productions and utility": ProceduralParameters,
    "Memory": MemoryParameters,
    "Vision": VisionParameters,
    "Hands": MotorParameters,
    "Hearing and speech": AudioParameters,
    "Goal stack": GoalStackParameters,
}


class Parameters(
    GeneralParameters,
    ProceduralParameters,
    MemoryParameters,
    VisionParameters,
    MotorParameters,
    AudioParameters,
    GoalStackParameters,
):
    """Everything that `sgp` sets."""


__all__ = ["GROUPS", "ChunkParameters", "Parameters", "RuleParameters"]
