"""Brings a simulation to any step of its recording."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress

from workbench.debugger.playback import Playback
from workbench.debugger.recorder import Recorder, detach
from workbench.debugger.recording import Recording, up_to
from workbench.debugger.retrievals import RetrievalView, retrieval_view
from workbench.engine.declarative.retrieval import Retrieval
from workbench.errors import SimulationError, WorkbenchError
from workbench.jobs import Progress

_BATCH_S = 0.002
_DIVERGED = (
    "The run went another way when it was played again, so this moment cannot be shown."
    " A Python task must draw its random numbers from the generator that it is given."
)


class _Arrived(BaseException):
    """Leaves the engine between two events. No task's `except Exception` may catch it."""


class Replay:
    """Plays a run again up to a step. It runs unwatched until the instant of that step."""

    def __init__(self, playback: Playback, recording: Recording, detail: str | None) -> None:
        self.playback, self._recording, self._detail = playback, recording, detail
        self.progress = Progress()
        self.step: int | None = None  # Where the simulation stands, if at a step.
        self.retrieval: RetrievalView | None = None  # The latest up to there.
        self._counter = Recorder(playback.simulation, detail)

    def go_to(self, step: int) -> None:
        """Bring the simulation to a step, unless `progress` is cancelled on the way."""
        before, self.step = self.step, None
        if before != step:
            if before is None or before > step or not self.playback.skips:
                self.restart()
                before = -1
            try:
                self._approach(before, step)
                self._count_to(step)
            finally:
                detach(self.playback.simulation)
                self.playback.simulation.declarative.watcher = None
        self.step = step

    def restart(self) -> None:
        self.step = self.retrieval = None
        self.playback.restart()
        self._counter = Recorder(self.playback.simulation, self._detail)

    def play(self, until_ms: int | None = None) -> None:
        while self.playback.advance(_BATCH_S, until_ms):
            self.progress.check()

    def watch_all(self, between_events: Callable[[], None]) -> bool:
        """Play the whole run again, calling a function between events.

        Return False if it was cut off, as the recording was, by Stop or by an error.
        """
        simulation, end_ms = self.playback.simulation, self._recording.times_ms[-1]

        def watch() -> None:
            if simulation.clock.now > end_ms:
                raise _Arrived
            between_events()

        self.restart()
        simulation.between_events = watch
        try:
            self.play()
        except (_Arrived, SimulationError):
            return False
        finally:
            detach(simulation)
        return True

    def _approach(self, before: int, step: int) -> None:
        """Stop short of the step's instant, having seen the last retrieval on the way."""
        simulation, times = self.playback.simulation, self._recording.times_ms
        reached_ms = times[before] if before >= 0 else 0
        retrieval = up_to(self._recording.retrievals, step)
        for stop in (retrieval, step):
            if stop is not None and self.playback.skips and times[stop] > reached_ms:
                reached_ms = times[stop]
                self.play(reached_ms - 1)
                self._counter = Recorder(simulation, self._detail)
                self._counter.note()  # So that what happened unwatched is a step of its own.
            simulation.declarative.watcher = self._keep

    def _keep(self, retrieval: Retrieval) -> None:
        self.retrieval = retrieval_view(self.playback.simulation, retrieval)

    def _count_to(self, step: int) -> None:
        recording, counted = self._recording, self._counter.recording
        time_ms = recording.times_ms[step]
        wanted = step - bisect_left(recording.times_ms, time_ms)

        def between_events() -> None:
            if self._counter.note() and counted.times_ms[-1] >= time_ms:
                place = len(counted) - 1 - bisect_left(counted.times_ms, time_ms)
                if place == wanted or counted.times_ms[-1] > time_ms:
                    raise _Arrived

        self._counter.attach(between_events)
        with suppress(_Arrived):
            with suppress(WorkbenchError):  # A run's last step is its end, or its error.
                self.play()
            between_events()
            raise WorkbenchError(_DIVERGED)
        if _time_and_lines(counted, len(counted) - 1) != _time_and_lines(recording, step):
            raise WorkbenchError(_DIVERGED)


def _time_and_lines(recording: Recording, step: int) -> tuple[int, list[str]]:
    return recording.times_ms[step], [recording.texts[at] for at in recording.lines_of(step)]
