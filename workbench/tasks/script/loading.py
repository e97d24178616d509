"""Keeps a script's model as the script has made it: by loading, resetting and changing it."""

import secrets
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Final

from mypy_extensions import mypyc_attr

from workbench.engine import Simulation, TraceLine
from workbench.engine.architecture import UNSUPPORTED
from workbench.engine.command_state import Windows
from workbench.engine.commands.conversion import (
    Arguments,
    ScriptCommand,
    script_command,
    to_model,
    to_model_plainly,
    to_script,
    to_script_plainly,
)
from workbench.engine.commands.table import pairs
from workbench.engine.parameter_commands import FixedParameter
from workbench.engine.procedural.calls import (
    RunningModel,
    call_function,
    evaluate_late,
)
from workbench.engine.randomness import RandomStream
from workbench.engine.speech import Speech
from workbench.errors import FileError, suggest
from workbench.language.architecture import HOOKS
from workbench.language.layout import RULES, layout_of
from workbench.language.lisp import LispError
from workbench.language.lisp.evaluator import command_key
from workbench.language.load_time import DEFINITIONS, NO_EFFECT
from workbench.language.printer import print_value
from workbench.language.reader import datum
from workbench.language.values import NUMBERS, TRUE, Slots, Text, Value
from workbench.tasks.script.dispatcher import Dispatcher, Unsupported, Values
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
_MOST_MODELS_KEPT: Final = 8
_MOST_DRAWS_COUNTED: Final = 10**9
_SWITCHES: Final = ":V", ":CMDT"
_WHOLE_PROGRAMS: Final = "Whole Lisp programs do not run here: write the experiment in Python."
_layout_of = lru_cache(_MOST_MODELS_KEPT)(layout_of)  # Some scripts load for every trial.


@mypyc_attr(allow_interpreted_subclasses=True)
class ModelLoader(Dispatcher):
    """The part of a session that has the model, and carries out the model's commands.

    A simulation is built once and then only reset. When a script changes what it was built from,
    such as `:esc` or its rules, another is built, and what was done since the reset is repeated.
    """

    def __init__(self, folders: Folders) -> None:
        super().__init__()
        self.folders = folders
        self.prints = True
        self.is_running = self._is_repeating = False
        self._supplied: dict[str, Callable[..., Value]] = {}  # The script's commands, for Lisp.
        self._windows = Windows(lasting=True)
        self._path: Path | None = None  # Of the model.
        self._source = _NO_MODEL
        self._definitions: dict[Path, LispText] = {}  # From the other Lisp files.
        self._amendments = LispText()  # Since the last reset, as is the journal.
        self._journal: list[Callable[[], object]] | None = []  # None once the model has run.
        self._built: dict[str, LoadedModel] = {}
        self._told: set[str] = set()
        self._events = EventWatcher()
        self._recording: Counter[str] = Counter()  # How often each history has been asked for.
        self._own |= {
            "load-act-r-model": self.load,
            "load-act-r-code": self.load,
            "reset": self.reset,
            "reload": self._reload,
            "current-model": lambda: self._path and self.core.model_name,
            "mp-models": lambda: self._path and [self.core.model_name],
            "get-parameter-value": self._parameter,
        }
        self._open()

    def _open(self) -> None:
        self._seed = secrets.randbits(48)
        self._use(self._build())
        self.core.random.seed(self._seed)
        self._settle()

    def _require_rest(self, action: str) -> None:
        if self.is_running:
            raise LispError(f"It is not possible to {action} during a run. Let the run end first.")

    # Calls between the script and the model

    def _call_model(self, name: str, values: Values) -> Any:
        if (command := script_command(name)) is not None:
            arguments = command.arguments(values)
            result = command.call(self.core, arguments)
            if self._journal is not None and command.changes_model:
                self._journal.append(partial(self._repeat, command, arguments))
            return result
        if command_key(Text(name)) not in self.core.lisp.functions:
            remedy = suggest(name, self.names(), "The manual lists what is missing.", 0.85)
            raise Unsupported(f"The command {name} is not available. {remedy}")
        given = [to_model_plainly(value) for value in values]
        return to_script_plainly(call_function(self.simulation.procedural, Text(name), given))

    def _repeat(self, command: ScriptCommand, arguments: Arguments) -> None:
        command.call(self.core, arguments)

    def _warn(self, problem: str) -> None:
        self.core.clock.alert(problem)

    def add_command(self, name: str, function: Callable[..., Any] | None, encoded: object) -> bool:
        text = Text(name)

        def serve_model(*values: Value) -> Value:
            quote = "'" if encoded or text in self._hooked else ""
            return to_model(self.call(name, tuple(to_script(value, quote) for value in values)))

        self._supplied[name.upper()] = serve_model
        return super().add_command(name, function, encoded)

    def remove_command(self, name: str) -> bool:
        self._supplied.pop(name.upper(), None)
        return super().remove_command(name)

    def _call_by_name(self, name: Value, values: Sequence[Value]) -> Value:
        """Carry out the action of an event or a button."""
        if type(name) is not Text:
            return call_function(self.simulation.procedural, name, values)
        try:
            return to_model(self.call(name.spelling, tuple(to_script_plainly(v) for v in values)))
        except LispError:  # Only whether it is nil matters.
            return TRUE

    def _responder(self) -> str | None:
        """Return who a key or a click comes from: the model's name, or None for a person."""
        return self.core.model_name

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
            self._signal("clear-all-start", ())
            self.call("close-all-exp-windows", ())
            self._recording.clear()
        elif self._path and layout.name != self.core.model_name:
            raise FileError(path, SEVERAL_MODELS)
        self._path, self._source = path, source
        self._restart(keeps_variables=False)
        self._signal("creating-model", (layout.name,))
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
        core, motor, name = simulation.core, simulation.motor, simulation.core.model_name
        core.lisp.supplied, core.commands["SGP"] = self._supplied, self._set_parameters
        core.command_state.windows, core.command_state.call = self._windows, self._call_by_name

        def place(x: Value, y: Value) -> list[Value]:
            return [x, y, simulation.vision.distance]

        motor.on_key = lambda key: self._signal("output-key", (self._responder(), key))
        motor.on_click = lambda x, y: self._signal(
            "click-mouse", (self._responder(), place(x, y), motor.last_button)
        )
        motor.on_move = lambda x, y: self._signal("move-cursor", (name, "mouse", place(x, y)))
        speech, utilities = simulation.module(Speech), simulation.procedural.utilities
        speech.on_speech = lambda text: self._signal("output-speech", (name, text))
        utilities.on_reward = lambda reward: self._signal("trigger-reward", (to_script(reward),))

    def _use(self, model: LoadedModel) -> None:
        self._model, self._simulation, self.core = model, model.simulation, model.simulation.core
        self._host = RunningModel(model.simulation.procedural)
        library = self.core.model.library
        lists = (library.variables[hook] for hook in library.hooks)
        self._hooked = {name for each in lists for name in self.core.lisp.items(each)}

    def reset(self) -> bool:
        self._require_rest("reset")
        self._signal("reset-start", ())
        self._restart(keeps_variables=True)
        if self._monitors:
            for step in "123":
                self._signal(f"reset-step{step}", ())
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
