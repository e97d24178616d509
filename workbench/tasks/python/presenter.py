"""Runs a Python task beside a model."""

import traceback
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from numpy.random import Generator

from workbench.engine import Simulation
from workbench.engine.clock import MAX
from workbench.engine.trace import LOW
from workbench.errors import SimulationError
from workbench.language.values import Value
from workbench.tasks.pages import Page
from workbench.tasks.presenter import Presenter
from workbench.tasks.python.lab import Lab, Pause, Response
from workbench.tasks.python.loops import CHECK, Overdue, Timer
from workbench.tasks.python.source import FILE_NAME, compiled
from workbench.tasks.python.values import to_model, to_python
from workbench.tasks.records import Row
from workbench.tasks.screens import Item, Screen
from workbench.tasks.stimuli import features_of
from workbench.tasks.structure import Holders
from workbench.tasks.task import ModelTask

_LISP = "lisp_"
_MOST_PAUSES_IN_AN_INSTANT = 10_000


class PythonPresenter(Presenter):
    """The task's text is run afresh for each episode, so that none can affect the next."""

    def __init__(
        self, task: ModelTask, simulation: Simulation, ends: bool, holders: Holders
    ) -> None:
        super().__init__(task, simulation, ends, holders)
        self._code, self._timer = compiled(task.code or ""), Timer()
        self._page = None
        self._rows: list[Row] = []
        self._verdicts: list[tuple[str, bool]] = []
        self._running: Coroutine[Pause, Response | None, object] | None = None
        self._awaited = ""
        self._since_ms = self._pauses_in_instant = 0
        simulation.motor.on_click = lambda x, y: self._respond("click", (x, y))

    @property
    def pays(self) -> bool:
        return True

    @property
    def is_over(self) -> bool:
        return self._running is None

    @property
    def draws(self) -> bool:
        return True

    def every_feature(self) -> None:
        return None

    def rows(self) -> Iterator[Row]:
        return iter(self._rows)

    def verdicts(self) -> Iterator[tuple[str, bool]]:
        return iter(self._verdicts)

    def start(self, random: Generator | None = None) -> None:
        if self._running:
            with self._explained():
                self._running.close()
        self._forget()
        self._page, self._rows, self._verdicts, self._awaited = None, [], [], ""
        self._since_ms, self._pauses_in_instant = self._clock.now, 0
        self.screen, self.trials = 0, 1  # Until it ends, one more answer is owed.
        self._lab = Lab(self, self._simulation, int(random.integers(2**63)) if random else 0)
        names: dict[str, Any] = {"__name__": "task", "print": self._print, CHECK: self._timer.check}
        with self._explained():
            exec(self._code, names)
            self._running = names["task"](self._lab)
        for name, function in names.items():
            if name.startswith(_LISP) and callable(function):
                lisp_name = name.removeprefix(_LISP).replace("_", "-").upper()
                self._simulation.core.lisp.supplied[lisp_name] = partial(self._call, function)
        self._resume(None)

    def display(self, items: Sequence[Item]) -> None:
        screen = Screen.model_construct(also=tuple(items))
        features = features_of(self.task, screen, self._vision.distance, self.symbolic)
        self._page = Page(screen, features, 0, None)
        self.screen += 1
        self._vision.show(features)

    def record(self, row: Row) -> None:
        self._rows.append({"trial": len(self._rows) + 1, "condition": ""} | row)
        if (is_right := row.get("correct")) is not None:
            self.trials += 1
            self._score(bool(is_right))
            shown = " ".join(text for text, *_ in self.on_screen())
            self._verdicts.append((str(row.get("stimulus") or shown), bool(is_right)))

    def _on_key(self, key: str) -> None:
        self.presses.append((self._clock.now, key))
        self._respond("key", key)

    def _on_speech(self, words: str) -> None:
        self.utterances.append((self._clock.now, words))
        self._respond("speech", words)

    def _respond(self, kind: str, value: Any) -> None:
        if kind == self._awaited:
            self._clock.cancel(self._timeout)
            self._resume(Response(value, (self._clock.now - self._since_ms) / 1000))

    def _resume(self, response: Response | None) -> None:
        clock = self._clock
        self._pauses_in_instant = self._pauses_in_instant + 1 if clock.now == self._since_ms else 0
        if self._pauses_in_instant > _MOST_PAUSES_IN_AN_INSTANT:
            problem = f"The Python task keeps waiting at {clock.now / 1000} s and no time passes."
            raise SimulationError(f"{problem} Wait for longer than 0 seconds.")
        self._awaited, self._timeout, self._since_ms = "", None, clock.now
        if pause := self._next_pause(response):
            self._awaited = pause.kind
            if pause.limit_ms is not None:
                self._timeout = clock.after(pause.limit_ms, self._resume, Response(None, None), MAX)
        else:
            self._running = None
            self.trials -= 1
            if self._ends and self.timeout_ms:
                clock.after(self.timeout_ms, self._end, None, MAX)

    def _next_pause(self, response: Response | None) -> Pause | None:
        assert self._running is not None
        with self._explained():
            try:
                pause = self._running.send(response)
            except StopIteration:
                self._lab.check_awaited()
                return None
            if not isinstance(pause, Pause):
                raise TypeError("Only the lab can be awaited. Use lab.wait or lab.key.")
        self._lab.unawaited = None
        return pause

    def _call(self, function: Callable[..., Any], *arguments: Value) -> Value:
        with self._explained():
            return to_model(function(self._lab, *map(to_python, arguments)))

    def _print(self, *values: object, sep: str = " ", **_: object) -> None:
        self._clock.log(LOW, "", sep.join(map(str, values)))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        self._timer.start()
        try:
            yield
        except (Exception, SystemExit, Overdue) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == FILE_NAME]
            place = f"Line {lines[-1]} of" if lines else "In"
            cause = f"{type(error).__name__}: {error}"
            raise SimulationError(
                f"{place} the Python task, at {self._simulation.time} s: {cause:.500}"
            ) from None
