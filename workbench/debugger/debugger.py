"""A recorded run, and a place in it that can be moved both ways and questioned."""

from pathlib import Path
from typing import Any

from workbench.debugger.breakpoints import Breakpoints, next_selection
from workbench.debugger.episodes import (
    Episode,
    EpisodeKind,
    episode_playback,
    participant_playback,
)
from workbench.debugger.memory import ActivationCurve, MemorySearch, activation_curve, search_memory
from workbench.debugger.moment import Moment, take_moment
from workbench.debugger.playback import PlainPlayback, Playback
from workbench.debugger.recorder import RecordingSession
from workbench.debugger.recording import Recording
from workbench.debugger.replay import Replay
from workbench.debugger.utilities import UtilityCurve, utility_curves
from workbench.debugger.why_not import CauseFinder, RuleDiagnosis, diagnose_rule
from workbench.engine.clock import ms
from workbench.errors import SettingError, WorkbenchError
from workbench.jobs.progress import BATCH_SECONDS
from workbench.project import Project
from workbench.project.relevance import run_work
from workbench.training.calls import as_project
from workbench.training.runs.file import RunName, find_run
from workbench.training.runs.run import Run


class Debugger:
    """A recorded run, and a place in it. Get one from `debug` or `debug_episode`.

    Moving is free: the run is played up to `step` only when something is asked about it.

    Attributes
    ----------
    step
        The present place. `go_to`, `move`, `next_rule`, `next_break` and `next_failure` change it.
    recording
        The whole run, with its trace `lines()`, its `firings()` and its `score`.

    Examples
    --------
    >>> debugger = workbench.debug("lexical-decision", task="1-stim")
    >>> debugger.go_to(0)
    >>> debugger.next_rule(), debugger.moment().rule
    (True, 'retrieving')
    """

    def __init__(self, playback: Playback, recording: Recording, detail: str | None) -> None:
        self.playback, self.recording = playback, recording
        self.replay = Replay(playback, recording, detail)
        self.step = len(recording) - 1

    def __repr__(self) -> str:
        return f"<Debugger at step {self.step:,} of {len(self.recording) - 1:,}>"

    def go_to(self, step: int) -> None:
        self.step = max(0, min(step, len(self.recording) - 1))

    def go_to_time(self, seconds: float) -> None:
        """Go to the last step up to that time."""
        self.step = self.recording.step_at(ms(seconds))

    def move(self, steps: int = 1) -> None:
        self.go_to(self.step + steps)

    def next_rule(self, back: bool = False) -> bool:
        """Go to where a rule is next selected. If none is, stay and return False."""
        return self._go_if(next_selection(self.recording, self.step, back))

    def next_break(self, breakpoints: Breakpoints, back: bool = False) -> bool:
        return self._go_if(breakpoints.next(self.recording, self.step, back))

    def next_failure(self) -> bool:
        """Go to where the next trial went wrong, or from the end to the first that did."""
        return self._go_if(self.recording.next_failure(self.step))

    def _go_if(self, step: int | None) -> bool:
        self.step = self.step if step is None else step
        return step is not None

    def moment(self) -> Moment:
        return take_moment(self.playback, self._causes())

    def why_not(self, rule: str) -> RuleDiagnosis:
        return diagnose_rule(self.playback.simulation, rule, self._causes())

    def memory(self, query: str = "") -> MemorySearch:
        return search_memory(self._causes().simulation, query)

    def activation(self, chunk: str) -> ActivationCurve:
        """Return a chunk's activation over the whole run."""
        times = self.recording.times_ms
        return activation_curve(self.replay, chunk, times[0], times[-1])

    def utilities(self) -> dict[str, UtilityCurve]:
        """Return each rule's utility, or its expected gain, over the whole run."""
        times = self.recording.times_ms
        return utility_curves(self.replay, times[0], times[-1])

    def _causes(self) -> CauseFinder:
        replay = self.replay
        replay.go_to(self.step)
        return CauseFinder(self.playback.simulation, self.recording, self.step, replay.retrieval)


def record(playback: Playback, detail: str | None = None) -> Debugger:
    """Play a run to its end. An error ends it, and is the recording's `reason`."""
    session = RecordingSession(playback, detail)
    while not session.done:
        session.advance(BATCH_SECONDS)
    if not session.recording:
        raise session.error or WorkbenchError("Nothing happened in this run.")
    return Debugger(playback, session.recording, detail)


def debug(
    project: Project | str | Path,
    seconds: float | None = None,
    *,
    seed: int | None = None,
    participant: int | None = None,
    run: RunName | None = None,
    detail: str | None = None,
    trust: bool = False,
    **changes: Any,
) -> Debugger:
    """Record a model running by its own rules, to step through it.

    Parameters
    ----------
    project
        A project, its file, or an example's name.
    seconds
        The most model time: by default 60 s, or for a participant the experiment's time limit.
    seed
        Overrides the model's `:seed`. With a participant, it is the seed of the simulation.
    participant
        Makes it the whole run of the participant to whom `simulate` gives this number.
    run
        A run or its file, whose agent is to play the participant.
    detail
        "low", "medium" or "high": by default the model's `:trace-detail`.
    trust
        Whether you agree to run the Python of the project's own tasks and agent.
    **changes
        Settings and parameters for this call only, such as `task` or `lf`. One that would change
        nothing is refused.

    Returns
    -------
    Debugger
        It starts at the end of the run.

    Examples
    --------
    >>> debugger = workbench.debug("lexical-decision", task="1-stim")
    >>> debugger.recording.firings()
    ['RETRIEVING', 'LEXEME-RETRIEVED', 'FINISHED']
    """
    chosen = as_project(project, run_work(participant, run), trust, **changes)
    if run is None:
        return record(PlainPlayback(chosen, seconds, seed, participant), detail)
    if participant is None:
        raise SettingError("run", "A run's agent needs a participant to play. Give its number.")
    if seconds is not None:
        chosen = chosen.replaced({("experiment", "time_limit"): seconds})
    return record(participant_playback(chosen, find_run(run), participant, seed), detail)


def debug_episode(
    run: Run | str | Path, kind: EpisodeKind = "test", number: int = 1, detail: str | None = None
) -> Debugger:
    """Record an episode of a trained agent, to step through it.

    Parameters
    ----------
    run
        A run, or its file.
    kind
        A "test" of the learned policy, an episode of "training", or the hand-written "reference".
    number
        Which episode of that kind, from 1.
    detail
        "low", "medium" or "high": by default the model's `:trace-detail`.

    Returns
    -------
    Debugger
        It starts at the end of the episode.

    Examples
    --------
    >>> run = workbench.train("lexical-decision", task="1-stim", episodes=50, alpha=0.1)
    >>> workbench.debug_episode(run).recording.firings()
    ['RETRIEVING', 'LEXEME-RETRIEVED', 'FINISHED']
    """
    return record(episode_playback(find_run(run), Episode(kind, number)), detail)
