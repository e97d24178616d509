"""What a script talks to: the current model, the commands by name, and their monitors."""

import json
import secrets
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Final

from mypy_extensions import mypyc_attr

from workbench.engine import Simulation, TraceLine
from workbench.engine.architecture import UNSUPPORTED
from workbench.engine.command_state import Windows
from workbench.engine.commands import COMMANDS
from workbench.engine.commands.conversion import (
    script_command,
    to_model,
    to_model_plainly,
    to_script,
    to_script_plainly,
)
from workbench.engine.commands.table import Unavailable, option_name, pairs, time_ms
from workbench.engine.parameter_commands import FixedParameter
from workbench.engine.procedural.calls import (
    RunningModel,
    call_function,
    draw,
    evaluate_late,
    noise,
)
from workbench.engine.procedural.runtime import Break
from workbench.engine.randomness import RandomStream
from workbench.engine.simulation import BREAK, NO_EVENTS
from workbench.engine.speech import Speech
from workbench.engine.trace import LOW
from workbench.errors import FileError, WorkbenchError, suggest
from workbench.jobs import Cancelled
from workbench.language.architecture import HOOKS
from workbench.language.layout import RULES, layout_of
from workbench.language.lisp import LispError
from workbench.language.lisp.built_ins import FAULTS
from workbench.language.lisp.evaluator import command_key
from workbench.language.load_time import DEFINITIONS, NO_EFFECT
from workbench.language.printer import print_value
from workbench.language.reader import datum
from workbench.language.values import NUMBERS, TRUE, Slots, Text, Value, single, widen
from workbench.tasks.scene import PersonResponse, PersonWindow, click_windows, scene_of
from workbench.tasks.script.events import EventWatcher
from workbench.tasks.script.files import Folders, LispText, read_lisp
from workbench.tasks.script.models import (
    NO_TRACE_FILE,
    SEVERAL_MODELS,
    LoadedModel,
    checked_program,
    load_model,
)

_NO_MODEL: Final = LispText.of(Path(), "(define-model none)")
_EVENT_LIMIT: Final = "Stopped because event limit reached"
_NO_EVENT: Final = "Stopped because no events to process"
_MOST_WAITS_FOR_NOBODY: Final = 30_000  # Of a millisecond each.
_NOBODY: Final = (
    "The script keeps waiting for a person, but no window can be opened here."
    " Run it with `workbench script` on a desktop."
)
_FOREVER_MS: Final = 10**15
_MOST_MODELS_KEPT: Final = 8
_MOST_DRAWS_COUNTED: Final = 10**9
_SIGNALS: Final = """output-key output-speech click-mouse move-cursor trigger-reward run-start
run-stop reset-start reset-step1 reset-step2 reset-step3 clear-all-start creating-model""".split()
_HISTORIES: Final = "retrieval-history", "trace-history"
# These concern only ACT-R's speed.
_IDLE_SYSTEM_PARAMETERS: Final = ":high-performance", ":mcts", ":mctrt"
_SWITCHES: Final = ":V", ":CMDT"
_WHOLE_PROGRAMS: Final = "Whole Lisp programs do not run here: write the experiment in Python."
_layout_of = lru_cache(_MOST_MODELS_KEPT)(layout_of)  # Some scripts load for every trial.

# Where this is set, the `actr` module talks to that session and not to its own.
CURRENT_SESSION: "ContextVar[Session | None]" = ContextVar("session", default=None)


class Unsupported(WorkbenchError):
    """A script has asked for something of ACT-R's that this program lacks."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Session:
    """One script's ACT-R. Values go in and come out as `actr.call_command` has them.

    A simulation is built once and then only reset. When a script changes what it was built from,
    such as `:esc` or its rules, another is built, and what was done since the reset is repeated.
    """

    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self.person: PersonWindow | None = None
        self.prints = True
        self.is_running = self.has_run = False
        self._functions: dict[str, Callable[..., Any]] = {}  # The script's own commands.
        self._supplied: dict[str, Callable[..., Value]] = {}  # The same, for the model's Lisp.
        self._monitors: dict[str, list[str]] = {}
        self._windows = Windows(lasting=True)
        self._path: Path | None = None  # Of the model.
        self._source = _NO_MODEL
        self._definitions: dict[Path, LispText] = {}  # From the other Lisp files.
        self._amendments = LispText()  # Since the last reset, as is the journal.
        self._journal: list[Callable[[], object]] | None = []  # None once the model has run.
        self._built: dict[str, LoadedModel] = {}
        self._told: set[str] = set()
        self._awaited = ""  # The command after which `run-until-action` stops.
        self._has_occurred = self._is_repeating = False
        self._responses: list[PersonResponse] = []  # Not yet passed on.
        self._is_answering, self._unanswered = False, 0
        self._real_time: bool | None = None  # During such a run: whether it lasts its full time.
        self._events = EventWatcher()
        self._recording: Counter[str] = Counter()  # How often each history has been asked for.
        self._system: dict[str, Any] = {":act-r-version": "'7.28'"}
        self._own: dict[str, Callable[..., Any]] = {
            "load-act-r-model": self.load,
            "load-act-r-code": self.load,
            "reset": self.reset,
            "reload": self._reload,
            "run": partial(self._run_for, False),
            "run-full-time": partial(self._run_for, True),
            "run-until-time": self._run_until_time,
            "run-until-condition": self._run_until_condition,
            "run-until-action": self._run_until_action,
            "act-r-running-p": lambda: self.is_running or None,
            "current-model": lambda: self._path and self.core.model_name,
            "mp-models": lambda: self._path and [self.core.model_name],
            "act-r-version": lambda: "7.28",
            "visible-virtuals-available?": lambda: self._has_person() or None,
            "process-events": self._process_events,
            "mp-time": lambda: _seconds(self._host.time_ms()),
            "mp-time-ms": lambda: self._host.time_ms(),
            "get-time": self._time,
            "act-r-random": self._draw,
            "act-r-noise": lambda scale: self._number(noise(self.random, to_model(scale))),
            "permute-list": lambda items: self.random.shuffled(list(items)),
            "trigger-reward": self._reward,
            "model-output": lambda text: self._host.output(str(text)),
            "get-parameter-value": self._parameter,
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
        self._open()

    def _open(self) -> None:
        self._seed = secrets.randbits(48)
        self._use(self._build())
        self.core.random.seed(self._seed)
        self._settle()

    @property
    def random(self) -> RandomStream:
        """The stream from which the script draws."""
        return self.core.random

    # Commands by name

    def call(self, name: str, *values: Any) -> Any:
        """Carry out a command. If its values are wrong, warn and return None, as ACT-R does."""
        try:
            if function := self._functions.get(name):
                result = self._guarded(name, function, values)
            elif function := self._own.get(name):
                result = function(*values)
            else:
                result = self._call_model(name, values)
        except LispError as error:
            if isinstance(error, Unavailable):
                raise Unsupported(f"{name}: {error}") from None
            return self._warn(f"{name}: {error}")
        except FAULTS:
            return self._warn(f"{name} cannot be given {list(values)!r:.200}. Check its values.")
        if (name in self._monitors or self._awaited) and name != "trigger-reward":
            self._signal(name, *values)
        return result

    def _call_model(self, name: str, values: tuple[Any, ...]) -> Any:
        if command := script_command(name):
            result = command.call(self.core, arguments := command.arguments(values))
            # Windows belong to no simulation.
            if self._journal is not None and not (command.reads or name.endswith("exp-window")):
                self._journal.append(lambda: command.call(self.core, arguments))
            return result
        if command_key(Text(name)) not in self.core.lisp.functions:
            remedy = suggest(name, self.names(), "The manual lists what is missing.", 0.85)
            raise Unsupported(f"The command {name} is not available. {remedy}")
        given = [to_model_plainly(value) for value in values]
        return to_script_plainly(call_function(self.simulation.procedural, Text(name), given))

    def names(self) -> list[str]:
        """Return the name of every command."""
        return [*self._functions, *self._own, *map(str.lower, COMMANDS), *_SIGNALS]

    def _warn(self, problem: str) -> None:
        self.core.clock.alert(problem)

    def _guarded(self, name: str, function: Callable[..., Any], values: Sequence[Any]) -> Any:
        """As in ACT-R, a run goes on after an exception in one of the script's commands."""
        try:
            return function(*values)
        except (WorkbenchError, Break, Cancelled):
            raise
        except Exception as error:
            print(f"The command {name} failed, and gives nil:", file=sys.stderr)
            traceback.print_exception(error.with_traceback(sys.exc_info()[2].tb_next))  # type: ignore[union-attr]
            return None

    def add_command(self, name: str, function: Callable[..., Any] | None, encoded: object) -> bool:
        self._functions[name] = function or (lambda *_: True)
        self._supplied[name.upper()] = partial(self._serve_model, name, encoded)
        return True

    def _serve_model(self, name: str, encoded: object, *values: Value) -> Value:
        quote = "'" if encoded or name.lower().encode() in self._hooked else ""
        return to_model(self.call(name, *[to_script(value, quote) for value in values]))

    def remove_command(self, name: str) -> bool:
        self._supplied.pop(name.upper(), None)
        self._monitors.pop(name, None)
        for original in list(self._monitors):
            self.remove_monitor(original, name)
        return self._functions.pop(name, None) is not None

    def add_monitor(self, original: str, monitor: str) -> bool:
        for name in original, monitor:
            if name not in _SIGNALS and name not in self._functions and name not in self.names():
                self._warn(f"There is no command {name}, so nothing is monitored. Add it first.")
                return False
        if monitor not in (monitors := self._monitors.get(original, [])):
            self._monitors[original] = [monitor, *monitors]
        return True

    def remove_monitor(self, original: str, monitor: str) -> bool:
        if others := [name for name in self._monitors.pop(original, []) if name != monitor]:
            self._monitors[original] = others
        return True

    def _signal(self, name: str, *values: Any) -> None:
        self._has_occurred |= name == self._awaited
        for monitor in self._monitors.get(name, ()):
            self.call(monitor, *values)

    def _call_by_name(self, name: Value, values: Sequence[Value]) -> Value:
        """Carry out the action of an event or a button."""
        if type(name) is not Text:
            return call_function(self.simulation.procedural, name, values)
        try:
            return to_model(self.call(name.spelling, *map(to_script_plainly, values)))
        except LispError:  # Only whether it is nil matters.
            return TRUE

    # Loading

    @property
    def simulation(self) -> Simulation:
        return self._simulation

    def load(self, name: Any, _compile: object = False) -> bool:
        self._require_rest("load a file")
        path = self.folders.require(str(name))
        source = read_lisp(path, self.folders)
        layout = _layout_of(source.text)
        if not layout.models:
            self._load_code(path, source, [form.node for form in layout.forms])
            return True
        if any(form.node.head == "CLEAR-ALL" for form in layout.forms):
            self._signal("clear-all-start")
            self.call("close-all-exp-windows")
            self._recording.clear()
        elif self._path and layout.name != self.core.model_name:
            raise FileError(path, SEVERAL_MODELS)
        self._path, self._source = path, source
        self._restart(keeps_variables=False)
        self._signal("creating-model", layout.name)
        return True

    def _reload(self, _compile: object = False) -> bool | None:
        return self.load(str(self._path)) if self._path else None

    def _load_code(self, path: Path, source: LispText, nodes: Sequence[Any]) -> None:
        """Load a file that has functions, or adds to the current model."""
        nodes = [node for node in nodes if node.is_form and node.head not in NO_EFFECT]
        defining = [n for n in nodes if n.head in DEFINITIONS or (n.head or "").startswith("DEF")]
        defining = [n for n in defining if n.head != "DEFINE-CHUNKS" and n.head not in RULES]
        others = [node for node in nodes if node not in defining]
        has_rules = any(node.head in RULES for node in others)
        if defining:
            self._definitions[path] = sum(map(source.part, defining), LispText())
        if has_rules:
            self._amend(sum(map(source.part, others), LispText()), "Rules")
            return
        if defining:
            self._amend(LispText(), "Functions")
        for node in others:
            form, line = datum(node), source.text.count("\n", 0, node.start) + 1
            self._evaluate(form, source, line)
            if self._journal is not None:
                self._journal.append(partial(self._evaluate, form, source, line))

    def _evaluate(self, form: Value, source: LispText, line: int) -> None:
        try:
            evaluate_late(self.simulation.procedural, form)
        except LispError as error:
            if not self._model.may_skip:
                path, line = source.origin(line)
                raise FileError(path, f"{error} {_WHOLE_PROGRAMS}", line) from None

    def _whole_text(self) -> LispText:
        if not (self._definitions or self._amendments.text):
            return self._source
        return sum(self._definitions.values(), LispText()) + self._source + self._amendments

    def _build(self) -> LoadedModel:
        source = self._whole_text()
        if (model := self._built.get(source.text)) is None:
            if len(self._built) == _MOST_MODELS_KEPT:
                del self._built[next(iter(self._built))]
            model = self._built[source.text] = load_model(source, self._told)
            self._connect(model.simulation)
        return model

    def _connect(self, simulation: Simulation) -> None:
        core, motor, signal = simulation.core, simulation.motor, self._signal
        core.lisp.supplied, name = self._supplied, core.model_name
        core.command_state.windows, core.command_state.call = self._windows, self._call_by_name
        core.commands["SGP"] = self._set_parameters

        def place(x: Value, y: Value) -> list[Value]:
            return [x, y, simulation.vision.distance]

        motor.on_key = lambda key: signal("output-key", self._responder(), key)
        motor.on_click = lambda x, y: signal(
            "click-mouse", self._responder(), place(x, y), motor.last_button
        )
        motor.on_move = lambda x, y: signal("move-cursor", name, "mouse", place(x, y))
        simulation.module(Speech).on_speech = partial(signal, "output-speech", name)
        utilities = simulation.procedural.utilities
        utilities.on_reward = lambda reward: signal("trigger-reward", to_script(reward))

    def _use(self, model: LoadedModel) -> None:
        self._model, self._simulation, self.core = model, model.simulation, model.simulation.core
        self._host = RunningModel(model.simulation.procedural)
        library = self.core.model.library
        lists = (library.variables[hook] for hook in library.hooks)
        self._hooked = {name for each in lists for name in self.core.lisp.items(each)}

    def reset(self) -> bool:
        self._require_rest("reset")
        self._signal("reset-start")
        self._restart(keeps_variables=True)
        if self._monitors:
            for step in "123":
                self._signal(f"reset-step{step}")
        return True

    def _restart(self, keeps_variables: bool) -> None:
        self._amendments, self._journal = LispText(), None
        self._events.reset()
        self._switch(keeps_variables)
        self._journal = []

    def _switch(self, keeps_variables: bool) -> None:
        """Reset the simulation that fits the present text. It takes over the random stream."""
        model, before, variables = self._build(), self.core, self.core.lisp.variables
        if model is not self._model:
            self._use(model)
            self.core.random.state = before.random.state
        self._reset_simulation()
        if seed := self.core.params.seed:
            self._seed = seed[0]
        if keeps_variables and variables:
            lasting = (n for n in variables if type(n) is str and n not in model.assigned)
            self.core.lisp.variables.update({n: variables[n] for n in lasting if n not in HOOKS})
        self._settle()
        for form, line, _ in self.core.model.notes.late:
            self._evaluate(form, model.source, line)

    def _reset_simulation(self) -> None:
        self.simulation.watch(None)
        self.simulation.reset()

    def _settle(self) -> None:
        """Return to the parameters as the model writes them."""
        self._written: Slots = dict.fromkeys(_SWITCHES, TRUE) | self._model.parameters
        self.watch()

    def _amend(self, more: LispText, what: str) -> None:
        journal, stream, seed = self._journal, self.core.random.state, self._seed
        if journal is None:
            self._extend(more)
            return
        self._amendments, self._journal, written = self._amendments + more, None, self._written
        with self._repeating():
            self._switch(keeps_variables=True)
            for repeat in journal:
                repeat()
            self._written = written
        self._journal, self.core.random.state, self._seed = journal, stream, seed

    def _extend(self, more: LispText) -> None:
        """Change a model that has run. It is built anew at the next reset."""
        model = self._model
        self._built = {text: other for text, other in self._built.items() if other is not model}
        self._amendments += more
        source = self._whole_text()
        self.simulation.extend(checked_program(source, self._told))
        self._use(replace(model, source=source))

    # Parameters and output

    def _set_parameters(self, words: tuple[Value, ...]) -> Value:
        for name, value in pairs(words):
            if UNSUPPORTED.get(name[1:].lower(), value) != value:
                raise Unsupported(f"The parameter {name.lower()} is not supported. Remove it.")
            if name in _SWITCHES:
                if value not in (None, TRUE):
                    print(f"warning: {NO_TRACE_FILE}", file=sys.stderr)
                    value = None
            elif name == ":SEED" and _is_seed(value):
                self._seed = value[0]
                self.core.random.seed(*value)
            elif (name in HOOKS or not self._was_set(name, value)) and not self._is_repeating:
                form = f"(sgp {name} {print_value(value)})"
                self._amend(LispText.of(Path("set_parameter_value"), form), name.lower())
            self._written[name] = value
        self.watch()
        return words[1::2]

    def _was_set(self, name: str, value: Value) -> bool:
        try:
            self._model.sgp((name, value))
        except FixedParameter:
            return False
        return True

    def _parameter(self, name: str) -> Any:
        key = ":" + name.upper().lstrip(":")
        if key in _SWITCHES or type(self._written.get(key)) in NUMBERS:  # 1 is not 1.0.
            return to_script(self._written[key])
        if key in HOOKS:
            functions = self.core.lisp.items(self.core.lisp.variables.get(key))
            return to_script(
                tuple(functions) or None
                if HOOKS[key].takes_several
                else next(iter(functions), None)
            )
        if key == ":SEED":
            return [self._seed, _draws_since(self._seed, self.core.random)]
        return self._call_model("get-parameter-value", (key,))

    def watch(self) -> None:
        """Apply `prints`, `:v`, `:cmdt` and `:trace-detail`."""
        self.simulation.watch(
            _print if self.prints else None, None if self._written[":V"] else "off"
        )
        self.simulation.declarative.log.keeps_traces = self._recording["retrieval-history"] > 0
        self._events.attach(self.core.clock, self._recording["trace-history"] > 0)
        self.core.command_state.prints = self.prints and self._written[":CMDT"] is not None

    @contextmanager
    def _repeating(self) -> Iterator[None]:
        prints, self.prints, self._is_repeating = self.prints, False, True
        try:
            yield
        finally:
            self.prints, self._is_repeating = prints, False
            self.watch()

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
        schedule = partial(self.call, "schedule-event-now", action, kept | {"priority": ":min"})
        self._events.waiting.append((module and module.upper().lstrip(":"), schedule))
        self.watch()
        return [self.core.command_state.new_number(), True]

    def _time(self, of_model: object = True) -> int:
        if of_model:
            return self._host.time_ms()
        if self._waits_for_person():  # A time is often taken as a stimulus appears.
            self._show_person()
        return round(time.perf_counter() * 1000)

    def _draw(self, limit: Any) -> Any:
        if type(limit) is int:
            return draw(self.random, limit)
        return self._number(draw(self.random, to_model(limit)))

    def _number(self, value: Value) -> Any:
        return single(value) if type(value) is float else value

    def _reward(self, reward: Any, _maintenance: object = False) -> bool:
        self.core.command_state.is_used = True
        self._host.trigger_reward(to_model(reward))
        return True

    # A person

    def _has_person(self) -> bool:
        return self.person is not None and self.person.is_available()

    def _responder(self) -> str | None:
        """Return who a key or a click comes from: the model's name, or None for a person."""
        return self.core.model_name

    def _waits_for_person(self) -> bool:
        """Return whether a window shows something, while the model has nothing to answer with."""
        is_shown = any(window.visible and window.items for window in self._windows.open.values())
        is_for_model = self.core.devices or self.simulation.vision.screen.features
        return is_shown and not is_for_model and self._has_person()

    def _show_person(self) -> None:
        assert self.person
        if not (
            self._is_answering or self._responses
        ):  # A response's time must not wait for a picture.
            self._responses += self.person.exchange(scene_of(self.simulation, self.core.clock.now))
            self.has_run = True

    def _process_events(self) -> None:
        """Show the visible windows, and pass on what the person has done."""
        if self._is_answering or not any(window.visible for window in self._windows.open.values()):
            return
        if not self._has_person():
            self._unanswered += 1
            if self._unanswered > _MOST_WAITS_FOR_NOBODY:
                raise Unsupported(_NOBODY)
            time.sleep(0.001)
            return
        self._show_person()
        responses, self._responses, self._is_answering = self._responses, [], True
        try:
            for kind, key, place in responses:
                if kind == "key":
                    self._signal("output-key", None, key)
                else:
                    click_windows(self.simulation, *place)
                    self._signal("click-mouse", None, list(place), None)
        finally:
            self._is_answering = False

    def _advance_in_real_time(self, limit_ms: int, in_full: bool) -> str:
        clock = self.core.clock
        self._show_person()
        origin_ms = time.perf_counter() * 1000 - clock.now
        while True:
            now_ms = min(limit_ms, round(time.perf_counter() * 1000 - origin_ms))
            reason = self.simulation.advance(now_ms)
            if reason == BREAK or now_ms == limit_ms or (reason == NO_EVENTS and not in_full):
                return reason
            clock.now = now_ms
            self._process_events()

    # Running

    def _require_rest(self, action: str) -> None:
        if self.is_running:
            raise LispError(f"It is not possible to {action} during a run. Let the run end first.")

    def _advance(self, limit_ms: int, check: Callable[[], None] | None) -> str:
        """Run the model, calling `check` between its events. Return why it stopped."""
        self.simulation.between_events = check
        try:
            if self._real_time is not None:
                return self._advance_in_real_time(limit_ms, self._real_time)
            return self.simulation.advance(limit_ms)
        finally:
            self.simulation.between_events = self._real_time = None

    def _run(
        self, limit_ms: int, end: Callable[[str], str], check: Callable[[], None] | None = None
    ) -> list[Any]:
        """`end` turns the reason why the simulation stopped into the trace's last line."""
        self._require_rest("run")
        if not self._path:
            raise LispError("There is no model to run. Load one with load_act_r_model.")
        clock, state = self.core.clock, self.core.command_state
        start_ms, self._journal, self.is_running = clock.now, None, True
        self.has_run = True
        try:
            self._signal("run-start", self._host.time_ms())
            if self._events.release(clock):
                self._has_occurred, reason = True, BREAK
            else:
                reason = self._advance(limit_ms, check)
        finally:
            self.is_running = False
            self._events.left = None
        if is_broken := reason == BREAK and not self._has_occurred:
            clock.log(LOW, "------", state.break_text or BREAK)
        elif last_line := end(reason):
            clock.log(LOW, "------", last_line)
        state.break_text, self._has_occurred = None, False
        self._signal("run-stop", self._host.time_ms())
        return [_seconds(clock.now - start_ms), None, is_broken or None]

    def _run_for(self, in_full: bool, seconds: Any, real_time: object = False) -> list[Any]:
        if real_time and self.person and not self.is_running and self._waits_for_person():
            self._real_time = in_full
        self._unanswered = 0
        return self._run_to(self.core.clock.now + time_ms(to_model(seconds), None), in_full)

    def _run_to(self, limit_ms: int, in_full: bool) -> list[Any]:
        def end(reason: str) -> str:
            if in_full:
                self.core.clock.now = limit_ms
            self.simulation.end_run(reason, limit_ms)
            return ""

        return self._run(limit_ms, end)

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

        return self._run(_FOREVER_MS, lambda reason: met if reason == BREAK else exhausted, check)

    def _run_until_condition(self, condition: str, _real_time: object = False) -> list[Any]:
        clock = self.core.clock

        def holds() -> bool:
            next_ms = clock.queue[0][0] if clock.queue else clock.now
            return to_model(self.call(condition, next_ms - self.core.memory.origin_ms)) is not None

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


def _seconds(time_ms: int) -> float:
    """Return a time as ACT-R's 32 bits give it. They hold up to six digits exactly."""
    return time_ms / 1000 if time_ms < 10**6 else single(widen(time_ms) / 1000)


def _print(line: TraceLine) -> None:
    sys.stdout.write(f"{line}\n")


def _is_seed(value: Value) -> bool:
    is_pair = type(value) is tuple and len(value) == 2 and all(type(n) is int for n in value)
    return is_pair and 0 <= value[0] < 2**64 and 0 <= value[1] <= _MOST_DRAWS_COUNTED


def _draws_since(seed: int, stream: RandomStream) -> int:
    """Return the second number of `:seed`: how many numbers have been drawn since it was set."""
    *words, place = stream.state
    fresh, block = RandomStream(), len(words)
    fresh.seed(seed)
    for blocks in range(_MOST_DRAWS_COUNTED // block):
        if fresh.state[:block] == words:
            return (blocks - 1) * block + place
        fresh.skip(block)
    raise Unsupported("The seed is no longer known. Set :seed again.")
