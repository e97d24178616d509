"""A model running by its own rules, with no agent."""

import time
from collections.abc import Callable

from workbench.engine import TraceLine
from workbench.engine.clock import ms
from workbench.engine.simulation import DECISION, LONGEST_RUN_S, TIME_LIMIT
from workbench.errors import SettingError
from workbench.project import Project
from workbench.studies.snapshot import Snapshot, take_snapshot

DEFAULT_SECONDS = 60.0


class PlainRun:
    """ACT-R's `(run seconds)`, in pieces. Without a `seed`, the model's own `:seed` applies.

    Trials are drawn with `seed`, or failing that with the project's training seed.
    """

    def __init__(
        self,
        project: Project,
        seconds: float = DEFAULT_SECONDS,
        seed: int | None = None,
        trace: Callable[[TraceLine], object] | None = None,
        detail: str | None = None,
    ) -> None:
        if not 0 <= seconds <= LONGEST_RUN_S:
            raise SettingError("time", f"The run time must be from 0 to {LONGEST_RUN_S:g} seconds.")
        self._model = model = project.on_task(ends=False)
        self.simulation, self.presenter = model.simulation, model.presenter
        self.simulation.watch(trace, detail)
        self._seeds = seed, project.settings.training.seed if seed is None else seed
        self._limit_ms = ms(seconds)
        self.restart()

    def restart(self) -> None:
        """Return to the start. With a seed, given or the model's own, the same run follows."""
        self._model.reseed(*self._seeds)
        self._model.start()
        self.reason = ""  # Why it ended.
        self._reached_ms, self._stride_ms = 0, 50
        self._choice = ""

    @property
    def done(self) -> bool:
        return bool(self.reason)

    def advance(self, seconds: float, until_ms: int | None = None) -> bool:
        """Work for about this long. Return whether the run is short of its end and `until_ms`."""
        start = time.perf_counter()
        last_ms = self._limit_ms if until_ms is None else min(until_ms, self._limit_ms)
        self._choice = ""
        while not self.done:
            if (spent := time.perf_counter() - start) > seconds:
                return True
            goal_ms = min(self._reached_ms + self._stride_ms, last_ms)
            reason = self.simulation.advance(goal_ms)
            self._reached_ms = goal_ms
            if reason != TIME_LIMIT or self._reached_ms == self._limit_ms:
                self.reason = self.simulation.end_run(reason, self._limit_ms)
            if goal_ms == last_ms:
                break
            # A stride should take a small part of a batch, however busy the model is.
            quick = time.perf_counter() - start - spent < seconds / 4
            self._stride_ms = self._stride_ms * 2 if quick else max(1, self._stride_ms // 2)
        return False

    def step(self) -> None:
        """Go on to the next conflict resolution, and make it."""
        reason = self.simulation.advance(self._limit_ms, pause=True)
        self._reached_ms = self.simulation.clock.now
        self._choice = ""
        if reason != DECISION:
            self.reason = self.simulation.end_run(reason, self._limit_ms)
        elif selection := self.simulation.procedural.resolve():
            self.simulation.procedural.select(selection)
            self._choice = selection[0].name.lower()
        else:
            self._choice = "wait"

    def stop(self) -> str:
        """End the run early, and say where it had got to."""
        self.simulation.watch(None)
        stopped = f"Stopped at {self.simulation.time:.3f} s of model time."
        procedural = self.simulation.procedural
        for _ in range(1000):
            if procedural.selected or self.done:
                break
            self.step()
        rule = procedural.selected and procedural.selected[0].name.lower()
        self.reason = f"{stopped} The rule {rule} was next to fire." if rule else stopped
        return self.reason

    def snapshot(self) -> Snapshot:
        return take_snapshot(self.simulation, self.presenter, self._choice)
