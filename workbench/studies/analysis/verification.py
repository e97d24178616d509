"""Tries a model with induced conditions, with no agent, beside the hand-written one."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from workbench.errors import SimulationError
from workbench.learning.audit.comparison import TINY
from workbench.learning.audit.player import Budget
from workbench.learning.evaluation import play
from workbench.learning.interface import Outcome
from workbench.project import Project
from workbench.tasks.seeds import check_seed

_BROKEN_DOWN = Outcome(0, 0.0, 0.0, 0.0, False, ())


class Performance(NamedTuple):
    """Means over episodes."""

    accuracy: float
    reached_goal: float
    seconds: float


class Check(NamedTuple):
    task: str
    held_out: bool  # Whether these are the task's held-out trials.
    episodes: int
    induced: Performance
    hand_written: Performance

    @property
    def passed(self) -> bool:
        """It reaches the goal, and is right at least as often as the hand-written model."""
        induced, written = self.induced, self.hand_written
        as_often = induced.reached_goal >= max(written.reached_goal - TINY, TINY)
        return as_often and induced.accuracy >= written.accuracy - TINY


def verify(project: Project, model: str, episodes: int, budget: Budget) -> Iterator[Check]:
    """Check every task that the model does, the chosen one first."""
    others = (name for name, task in project.settings.tasks.items() if task.pomdp is None)
    for name in dict.fromkeys([project.task_name, *others]):
        written = project.replaced({("training", "task"): name})
        induced = written.replaced({("model",): model})
        usual: list[int | None] = [None] * (max(episodes, 20) if written.task.draw else episodes)
        held_out: list[int | None] = [*range(len(written.task.held_out))]
        for trials in filter(None, (usual, held_out)):
            both = (_performance(version, trials, budget) for version in (induced, written))
            yield Check(name, trials is held_out, len(trials), *both)


def _performance(project: Project, trials: list[int | None], budget: Budget) -> Performance:
    env = project.model_environment(reference=True)
    outcomes = []
    for number, trial in enumerate(trials):
        budget.check_in()
        try:
            outcomes.append(play(env, env.actr_choice, check_seed(number), held_out=trial))
        except SimulationError:
            outcomes.append(_BROKEN_DOWN)
    return Performance(
        fmean(outcome.accuracy for outcome in outcomes),
        fmean(outcome.reached_goal for outcome in outcomes),
        fmean(outcome.seconds for outcome in outcomes),
    )
