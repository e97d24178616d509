"""Episodes of a stored run's agent, to be played under the debugger."""

import time
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from math import inf, isclose
from typing import Any, Literal, NamedTuple

from workbench.engine.simulation import TIME_LIMIT
from workbench.engine.trace import LOW
from workbench.errors import WorkbenchError
from workbench.experiments.participants import TrainedParticipants
from workbench.jobs import Progress
from workbench.learning.agents.base import THINKING, Agent
from workbench.learning.environment import ModelEnv
from workbench.learning.evaluation import Policy
from workbench.project import Project
from workbench.project.plain_run import TASK_OVER, seed_of_participant
from workbench.tasks.seeds import evaluation_seed
from workbench.training.curriculum import whole_project
from workbench.training.restoring import new_learner, restore
from workbench.training.runs.run import Run
from workbench.training.trainer import run_curriculum
from workbench.training.training import Training

EpisodeKind = Literal["test", "training", "reference"]

MOST_TESTS = 1_000_000
_STEPS_A_BATCH = 100


class Episode(NamedTuple):
    """Names one episode of a stored run.

    A `training` episode is as it happened, with its exploration.
    In a `test` the trained agent is greedy. The `reference` meets the trials of the test with
    the same number, by its own rules and with nothing withheld.
    """

    kind: EpisodeKind = "test"
    number: int = 1

    def __str__(self) -> str:
        return f"{self.kind} episode {self.number:,}"


class EpisodePlayback:
    """Plays one episode. `begin` resets it, and returns an iterator over its choices."""

    skips = False

    def __init__(
        self,
        project: Project,
        title: str,
        env: ModelEnv,
        agent: Agent[Any] | None,
        begin: Callable[[], Iterator[int]],
    ) -> None:
        self.project, self.title = project, title
        self.simulation, self.presenter = env.simulation, env.presenter
        self.env, self._agent, self._begin = env, agent, begin
        self.restart()

    def restart(self) -> None:
        self._choices = self._begin()
        self._action: int | None = None
        self.reason = ""

    @property
    def done(self) -> bool:
        return bool(self.reason)

    def advance(self, seconds: float, until_ms: int | None = None) -> bool:
        end = time.perf_counter() + seconds
        while not self.done and time.perf_counter() < end:
            self.step()
        return not self.done

    def step(self) -> None:
        if (action := next(self._choices, None)) is not None:
            self._action = action
            return
        outcome, self._action = self.env.outcome(), None
        goal = "reached" if outcome.reached_goal else "not reached"
        ending = f"Episode over: goal {goal}, return {outcome.total_reward:.3f}"
        self.reason = ending if self.env.over else self._cut_short()
        self.simulation.clock.log(LOW, "------", self.reason)

    def _cut_short(self) -> str:
        """Say why a participant ended before its episode did."""
        return TASK_OVER if self.presenter.is_over else TIME_LIMIT

    def stop(self) -> str:
        self.reason = f"Stopped at {self.simulation.time:.3f} s of model time."
        return self.reason

    def choice(self) -> str:
        chooses = self._agent and self._action is not None
        return self.env.interface.actions[self._action or 0] if chooses else ""

    def values(self) -> dict[str, float]:
        if self._agent is None or self._action is None:
            return {}
        row = self._agent.values([self.env.observation])[0].tolist()
        return {a: v for a, v in zip(self.env.interface.actions, row, strict=True) if v > -inf}


def episode_playback(
    run: Run, episode: Episode, progress: Progress | None = None
) -> EpisodePlayback:
    """Return an episode to play. To reach a training episode, the run is trained again."""
    project, (kind, number) = run.project, episode
    project.task.require_rules("debug")
    last = run.summary.episodes if kind == "training" else MOST_TESTS
    if not 1 <= number <= last:
        raise WorkbenchError(f"There is no {episode}. Choose one from 1 to {last:,}.")
    title = str(episode) if kind == "reference" else f"{episode} of {run.summary.agent}"
    if kind == "training":
        return _training_episode(run, number, title, progress or Progress())
    trained, agent = new_learner(project)
    restore(run, trained, agent)
    assert isinstance(trained, ModelEnv)
    env = project.model_environment(reference=kind == "reference", like=agent.interface)
    env.first_memory = trained.first_memory
    seed = evaluation_seed(run.summary.seed, run.summary.episodes + number - 1)
    if kind == "reference":
        own_rules = partial(_played, env, lambda: env.actr_choice, seed)
        return EpisodePlayback(project, title, env, None, own_rules)
    greedy = partial(_played, env, partial(agent.policy, env), seed)
    return EpisodePlayback(project, title, env, agent, greedy)


def participant_playback(
    project: Project, run: Run, number: int, seed: int | None = None
) -> EpisodePlayback:
    """Return a participant whose rules the run's agent chooses. `seed` is the simulation's."""
    trained = TrainedParticipants(project, run)
    choices = partial(trained.choices, seed_of_participant(project, number, seed))
    title = f"participant {number:,} with {run.summary.agent}"
    return EpisodePlayback(project, title, trained.env, trained.agent, choices)


def _played(env: ModelEnv, make_policy: Callable[[], Policy], seed: int) -> Iterator[int]:
    policy = make_policy()
    observation, _ = env.reset(seed=seed)
    terminated = truncated = False
    while not (terminated or truncated):
        yield (action := policy(observation))
        observation, _, terminated, truncated, _ = env.step(action)


def _training_episode(run: Run, number: int, title: str, progress: Progress) -> EpisodePlayback:
    if run.project.asks_user:
        raise WorkbenchError(
            "Your answers in training were not kept, so it cannot be played again."
            " Debug a test episode instead."
        )
    training = _trained(run, number - 1, progress)
    env, agent, planned = training.env, training.agent, training.planned_episodes
    assert isinstance(env, ModelEnv)
    for _ in agent.prepare(env, number / planned):
        progress.check()
    env_state, agent_state = deepcopy((env.get_state(), agent.get_state()))

    def begin() -> Iterator[int]:
        env.set_state(deepcopy(env_state))
        agent.set_state(deepcopy(agent_state))
        choices = agent.learn_episode(env, (number - 1) / planned)
        return (choice for choice in choices if choice != THINKING)

    playback = EpisodePlayback(run.project, title, env, agent, begin)
    while playback.advance(inf):
        pass
    steps, total, _ = env.score()
    stored = run.curves["steps"][number - 1], run.curves["return"][number - 1]
    if steps != stored[0] or not isclose(total, stored[1], abs_tol=1e-9):
        raise WorkbenchError(
            "Training again did not lead to the stored episode. The run was made by another"
            " version or on another kind of machine. Debug a test episode instead."
        )
    playback.restart()
    return playback


def _trained(run: Run, episodes: int, progress: Progress) -> Training:
    """Return the run's training as it stood after this many of its episodes."""
    earlier = run.summary.earlier
    progress.start(episodes + sum(stage.episodes for stage in earlier), "episodes")
    progress.message = "Training again up to that episode…"

    def run_stage(training: Training) -> None:
        is_own_stage, steps = len(training.earlier) == len(earlier), 0
        while not training.done and not (is_own_stage and training.episode >= episodes):
            training.step()
            if (steps := steps + 1) % _STEPS_A_BATCH == 0:
                progress.update(training.episodes_in_all)

    return run_curriculum(Training(whole_project(run)), run_stage)
