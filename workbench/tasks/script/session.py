"""What a script talks to: its commands, its model, and the runs of that model."""

import json
import sys
import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, Final

from mypy_extensions import mypyc_attr

from workbench.engine.commands.conversion import (
    to_model,
)
from workbench.engine.commands.table import option_name, time_ms
from workbench.engine.procedural.calls import (
    draw,
    noise,
)
from workbench.engine.procedural.runtime import Break
from workbench.engine.randomness import RandomStream
from workbench.engine.simulation import BREAK, NO_EVENTS
from workbench.engine.trace import LOW
from workbench.language.lisp import LispError
from workbench.language.values import Value, single, widen
from workbench.tasks.script.dispatcher import Unsupported, Values
from workbench.tasks.script.files import Folders
from workbench.tasks.script.loading import ModelLoader
from workbench.tasks.script.person import PersonLink

_EVENT_LIMIT: Final = "Stopped because event limit reached"
_NO_EVENT: Final = "Stopped because no events to process"
_FOREVER_MS: Final = 10**15
_HISTORIES: Final = "retrieval-history", "trace-history"
# These concern only ACT-R's speed.
_IDLE_SYSTEM_PARAMETERS: Final = ":high-performance", ":mcts", ":mctrt"

# Where this is set, the `actr` module talks to that session and not to its own.
CURRENT_SESSION: Final["ContextVar[Session | None]"] = ContextVar("session", default=None)
_current_session: Final = CURRENT_SESSION.get


@mypyc_attr(allow_interpreted_subclasses=True)
class Session(ModelLoader):
    """One script's ACT-R. Values go in and come out as `actr.call_command` has them."""

    def __init__(self, folders: Folders) -> None:
        super().__init__(folders)
        self.person = PersonLink(self._signal)
        self.has_run = False
        self._real_time: bool | None = None  # During such a run: whether it lasts its full time.
        self._system: dict[str, Any] = {":act-r-version": "'7.28'"}
        self._own |= {
            "run": self._run_up_to,
            "run-full-time": self._run_full_time,
            "run-until-time": self._run_until_time,
            "run-until-condition": self._run_until_condition,
            "run-until-action": self._run_until_action,
            "act-r-running-p": lambda: self.is_running or None,
            "act-r-version": lambda: "7.28",
            "visible-virtuals-available?": lambda: self._has_person() or None,
            "process-events": self._process_events,
            "mp-time": self._seconds,
            "mp-time-ms": lambda: self._host.time_ms(),
            "get-time": self._time,
            "act-r-random": self._draw,
            "act-r-noise": lambda scale: _rounded(noise(self.random, to_model(scale))),
            "permute-list": lambda items: self.random.shuffled(list(items)),
            "trigger-reward": self._reward,
            "model-output": lambda text: self._host.output(str(text)),
            "run-n-events": self._run_n_events,
            "schedule-event-after-module": self._schedule_after,
            "schedule-event-after-change": partial(self._schedule_after, None),
            "record-history": partial(self._record, 1),
            "stop-recording-history": partial(self._record, -1),
            "history-data-available": lambda name, *_: bool(self._history(name)) or None,
            "get-history-data": lambda name, *_: json.dumps(self._history(name)),
            "get-system-parameter-value": self._system_parameter,
            "set-system-parameter-value": self._set_system_parameter,
        }

    @property
    def random(self) -> RandomStream:
        """The stream from which the script draws."""
        return self.core.random

    def _record(self, step: int, name: str, *_: str) -> bool:
        if name not in _HISTORIES:
            print(f"warning: the history {name} is not recorded here.", file=sys.stderr)
        self._recording[name] = max(0, self._recording[name] + step)
        self.watch()
        return True

    def _history(self, name: str) -> list[Any]:
        if name != "trace-history":
            raise Unsupported(f"The history {name} cannot be read here. Collect values in a hook.")
        model = self.core.model_name
        return [[line.time_ms, level, model, str(line)] for level, line in self._events.history]

    def _system_parameter(self, name: str) -> Any:
        return self._system.get(":" + name.lower().lstrip(":"))

    def _set_system_parameter(self, name: str, value: Any) -> Any:
        key = ":" + name.lower().lstrip(":")
        if key not in _IDLE_SYSTEM_PARAMETERS:
            raise Unsupported(f"The system parameter {key} is not supported. Remove it.")
        self._system[key] = value
        return value

    def _schedule_after(self, module: str | None, action: str, options: Any = None) -> list[Any]:
        """Schedule an event for just after the next one of a module, or with None, of any."""
        given = {option_name(key): value for key, value in dict(options or ()).items()}
        kept = {
            k: v for k, v in given.items() if k not in ("delay", "dynamic", "include_maintenance")
        }
        schedule = partial(self.call, "schedule-event-now", (action, kept | {"priority": ":min"}))
        self._events.waiting.append((module and module.upper().lstrip(":"), schedule))
        self.watch()
        return [self.core.command_state.new_number(), True]

    def _seconds(self) -> float:
        return _as_seconds(self._host.time_ms())

    def _time(self, of_model: object = True) -> int:
        if of_model:
            return self._host.time_ms()
        if self.person.is_awaited(self.simulation):  # A time is often taken as a stimulus appears.
            self.person.show(self.simulation)
        return round(time.perf_counter() * 1000)

    def _draw(self, limit: Any) -> Any:
        return _rounded(draw(self.random, to_model(limit)))

    def _reward(self, reward: Any, _maintenance: object = False) -> bool:
        self.core.command_state.is_used = True
        self._host.trigger_reward(to_model(reward))
        return True

    def _has_person(self) -> bool:
        return self.person.is_available()

    def _process_events(self) -> None:
        self.person.process_events(self.simulation)

    # Running

    def _advance(self, limit_ms: int, check: Callable[[], None] | None) -> str:
        """Run the model, calling `check` between its events. Return why it stopped."""
        self.simulation.between_events = check
        try:
            if self._real_time is not None:
                return self.person.advance(self.simulation, limit_ms, self._real_time)
            return self.simulation.advance(limit_ms)
        finally:
            self.simulation.between_events = self._real_time = None

    def _run(self, limit_ms: int, check: Callable[[], None] | None) -> str:
        """Begin a run and carry it out. Return why it stopped, which `_end_run` then needs."""
        self._require_rest("run")
        if self._path is None:
            raise LispError("There is no model to run. Load one with load_act_r_model.")
        self._journal, self.is_running, self.has_run = None, True, True
        try:
            self._signal_time("run-start")
            if self._events.release(self.core.clock):
                self._has_occurred = True
                return BREAK
            return self._advance(limit_ms, check)
        finally:
            self.is_running = False
            self._events.left = None

    def _is_broken(self, reason: str) -> bool:
        """Return whether a run has stopped at a break, and not at what it waited for."""
        return reason == BREAK and not self._has_occurred

    def _end_run(self, start_ms: int, reason: str) -> list[Any]:
        """Return the values of ACT-R's `run`: the time that passed, nil, and whether it broke."""
        clock, state = self.core.clock, self.core.command_state
        if is_broken := self._is_broken(reason):
            clock.log(LOW, "------", state.break_text or BREAK)
        state.break_text, self._has_occurred = None, False
        self._signal_time("run-stop")
        return [_as_seconds(clock.now - start_ms), None, is_broken or None]

    def _signal_time(self, name: str) -> None:
        if name in self._monitors or self._awaited:
            self._signal(name, (self._host.time_ms(),))

    def _run_up_to(self, seconds: Any, real_time: object = False) -> list[Any]:
        return self._run_for(seconds, real_time, False)

    def _run_full_time(self, seconds: Any, real_time: object = False) -> list[Any]:
        return self._run_for(seconds, real_time, True)

    def _run_for(self, seconds: Any, real_time: object, in_full: bool) -> list[Any]:
        person = self.person
        if real_time and person.window and not self.is_running:
            self._real_time = in_full if person.is_awaited(self.simulation) else None
        person.vain_waits = 0
        return self._run_to(self.core.clock.now + time_ms(to_model(seconds), None), in_full)

    def _run_to(self, limit_ms: int, in_full: bool) -> list[Any]:
        clock = self.core.clock
        start_ms = clock.now
        if not self._is_broken(reason := self._run(limit_ms, None)):
            if in_full:
                clock.now = limit_ms
            self.simulation.end_run(reason, limit_ms)
        return self._end_run(start_ms, reason)

    def _run_until_time(self, seconds: Any, _real_time: object = False) -> list[Any]:
        limit_ms = self.core.memory.origin_ms + time_ms(to_model(seconds), None)
        if limit_ms > self.core.clock.now:
            return self._run_to(limit_ms, True)
        self.core.clock.log(LOW, "------", "Stopped because end time already passed")
        return [0, 0, None]

    def _run_until(self, holds: Callable[[], object], met: str, exhausted: str) -> list[Any]:
        def check() -> None:
            if holds():
                self._has_occurred = True
                raise Break

        clock = self.core.clock
        start_ms = clock.now
        if not self._is_broken(reason := self._run(_FOREVER_MS, check)):
            clock.log(LOW, "------", met if reason == BREAK else exhausted)
        return self._end_run(start_ms, reason)

    def _run_until_condition(self, condition: str, _real_time: object = False) -> list[Any]:
        clock = self.core.clock

        def holds() -> bool:
            next_ms = clock.queue[0][0] if clock.queue else clock.now
            answer = self.call(condition, (next_ms - self.core.memory.origin_ms,))
            return to_model(answer) is not None

        met = "Stopped because condition is true"
        if clock.queue and holds():
            clock.log(LOW, "------", met)
            return [0.0, 0, None]
        return self._run_until(holds, met, _NO_EVENT)

    def _run_n_events(self, count: Any, _real_time: object = False) -> list[Any]:
        self._require_rest("run")
        events = self._events
        # The first event after a reset is a check that ACT-R never shows.
        events.left = int(count) - (self._journal is not None)
        self.watch()
        try:
            return self._run_until(lambda: (events.left or 0) <= 0, _EVENT_LIMIT, _NO_EVENT)
        finally:
            self.watch()

    def _run_until_action(self, action: str, _real_time: object = False) -> list[Any]:
        name = action.strip("'")
        if name not in self.names():
            raise Unsupported(f"run-until-action cannot wait for {name}. Name a command instead.")
        self._awaited, met = name, f"Stopped because {name} action occurred"
        try:
            return self._run_until(lambda: self._has_occurred, met, NO_EVENTS)
        finally:
            self._awaited = ""


def _as_seconds(time_ms: int) -> float:
    """Return a time as ACT-R's 32 bits give it. They hold up to six digits exactly."""
    return time_ms / 1000 if time_ms < 10**6 else single(widen(time_ms) / 1000)


def _rounded(value: Value) -> Any:
    return single(value) if type(value) is float else value


class CurrentSession:
    """The session that the `actr` module talks to. Its own is made when it is first needed."""

    def __init__(self) -> None:
        self._folders: Folders | None = None
        self._own: Session | None = None

    def start_afresh(self, folders: Folders) -> None:
        self._folders, self._own = folders, None

    def get(self) -> Session:
        if (session := _current_session()) is not None:
            return session
        if self._own is None:
            self._own = Session(self._folders or Folders(Path(sys.argv[0]).absolute().parent))
        return self._own

    def call(self, name: str, values: Values) -> Any:
        return self.get().call(name, values)
