"""Runs that can be played any number of times, always alike."""

from typing import Protocol

from workbench.engine import Simulation
from workbench.project import Project
from workbench.project.plain_run import PlainRun
from workbench.tasks.presenter import Presenter


class Playback(Protocol):
    """A plain run, a participant or an agent's episode, as the debugger drives it."""

    project: Project
    title: str
    simulation: Simulation
    presenter: Presenter
    reason: str  # Why it ended, once it has.
    # Whether it can run to a time and go on from there. Otherwise it is played from its start.
    skips: bool

    @property
    def done(self) -> bool: ...

    def restart(self) -> None: ...

    def advance(self, seconds: float, until_ms: int | None = None) -> bool:
        """Work for about this long. Return whether it is short of its end and `until_ms`."""

    def step(self) -> None:
        """Make one decision."""

    def stop(self) -> str:
        """End it early, and say where it had got to."""

    def choice(self) -> str:
        """Return what an agent chose at the last decision, if an agent chooses."""

    def values(self) -> dict[str, float]:
        """Return that agent's value for each action that it was offered there."""


class PlainPlayback(PlainRun):
    """A run by the model's own rules. By default it has its `:seed`, or else the training seed."""

    skips = True

    def __init__(
        self,
        project: Project,
        seconds: float | None,
        seed: int | None = None,
        participant: int | None = None,
    ) -> None:
        if seed is None and not project.program().params.seed:
            seed = project.settings.training.seed
        super().__init__(project, seconds, seed, participant=participant)
        self.project = project
        self.title = f"participant {participant:,}" if participant else "the model's own rules"

    def choice(self) -> str:
        return ""

    def values(self) -> dict[str, float]:
        return {}
