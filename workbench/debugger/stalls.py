"""Telling a model that has stalled from one that has finished."""

from workbench.engine import Simulation
from workbench.engine.chunks import EMPTY
from workbench.engine.simulation import BREAK, TIME_LIMIT
from workbench.errors import SettingError
from workbench.learning.features import parse_goal
from workbench.learning.observer import compile_test
from workbench.project import Project
from workbench.project.plain_run import TASK_OVER

# What modellers put in a goal that they leave in its buffer when it is done.
_DONE = {"DONE", "FINISHED", "STOP", "STOPPED", "END", "COMPLETE", "COMPLETED"}


def has_stalled(
    project: Project, simulation: Simulation, reason: str, fired_ms: int | None
) -> bool:
    """Whether a run that ended for this reason is short of its goal, with nothing left to do.

    `fired_ms` is when the last rule fired, if any did.
    """
    if reason == TIME_LIMIT and fired_ms and fired_ms > simulation.clock.now / 2:
        return False  # It may only be waiting for the next trial.
    waits = simulation.procedural.selected or any(b.busy for b in simulation.buffers.values())
    if waits or reason in ("", BREAK, TASK_OVER) or simulation.conflict_set():
        return False
    try:
        goal = parse_goal(project.settings.rewards.goal_condition, simulation.program.model)
    except SettingError:  # There is no goal condition to go by.
        chunk = simulation.buffers["GOAL"].chunk
        return fired_ms is None or (chunk is not EMPTY and _DONE.isdisjoint(chunk.values()))
    return not compile_test(simulation, goal)()
