"""Carries out a model's forms, in order, on a new simulation."""

from collections.abc import Callable, Collection
from functools import partial

from workbench.engine.chunks import modified
from workbench.engine.clock import ms
from workbench.engine.declarative.activation import Activation
from workbench.engine.declarative.history import set_base_level, set_chunk_parameters
from workbench.engine.declarative.memory import Chunk
from workbench.engine.module import Core
from workbench.engine.parameters import ChunkParameters, Parameters, RuleParameters
from workbench.engine.parameters.reading import to_lisp, updated
from workbench.engine.procedural.rule import Rule, Withheld
from workbench.language.model import Command, DefineChunks, Model, Production, SetParameters
from workbench.language.values import Slots, Value


class Loader:
    """Definitions are made once. Commands that start something are repeated at each reset."""

    def __init__(self, core: Core, activation: Activation, withheld: Collection[Withheld]) -> None:
        self.rules: dict[str, Rule] = {}
        self.at_reset: list[Callable[[], None]] = []
        self._core, self._activation, self._withheld = core, activation, withheld
        self._params = Parameters()  # As they stand at the present form.
        self._stored: dict[str, Chunk] = {}
        self._module_commands = {
            name: command for m in core.modules.values() for name, command in m.commands.items()
        }

    def load(self, model: Model) -> None:
        for statement in model.statements:
            match statement:
                case Production():
                    self.rules.pop(statement.name, None)
                    self.rules[statement.name] = Rule(statement, self._params, self._withheld)
                case DefineChunks():
                    self._define(statement)
                case SetParameters():
                    self._set_parameters(statement)
                case Command(name, arguments) if name in self._module_commands:
                    self.at_reset.append(partial(self._module_commands[name], *arguments))
                case Command():
                    self._obey(statement.name, statement.arguments)

    def _define(self, statement: DefineChunks) -> None:
        names, memory = self._core.names, self._core.memory
        names.defined.update((name, slots) for name, _, slots in statement.chunks if name)
        for given_name, type_name, slots in statement.chunks:
            name = given_name or names.new(type_name)
            names.defined[name] = slots
            if statement.store:
                self._stored[name] = memory.define(name, slots)
        if self._params.mas is None and self._core.params.mas is not None:
            self._activation.spreading_since = len(memory.chunks)

    def _set_parameters(self, statement: SetParameters) -> None:
        if statement.command == "SGP":
            self._params = updated(self._params, statement.values)
        elif statement.command == "SDP":
            given = updated(ChunkParameters(), statement.values)
            for name in statement.targets or self._stored:
                set_chunk_parameters(self._stored[name], self._params, given)
        else:
            for name in statement.targets or self.rules:
                _set_rule_parameters(self.rules[name], updated(RuleParameters(), statement.values))

    def _obey(self, command: str, arguments: tuple[Value, ...]) -> None:
        core, activation = self._core, self._activation
        match command, arguments:
            case "SET-BASE-LEVELS", entries:
                for name, level, *created in entries:
                    set_base_level(self._stored[name], self._params, level, *created)
            case "SET-ALL-BASE-LEVELS", (level, *created):
                for chunk in self._stored.values():
                    set_base_level(chunk, self._params, level, *created)
            case "SET-SIMILARITIES", entries:
                for a, b, similarity in entries:
                    activation.similarities.setdefault(a, {})[b] = float(similarity)
                    activation.similarities.setdefault(b, {})[a] = float(similarity)
            case "ADD-SJI", entries:
                for j, i, strength in entries:
                    if i in self._stored:
                        activation.associations.setdefault(j, {})[self._stored[i]] = float(strength)
            case "MOD-CHUNK", (name, changes):
                core.names.defined[name] = modified(core.names.defined[name], changes)
            case "SET-BUFFER-CHUNK", (buffer, str(name)):
                slots: Slots = core.names.slots(name) or {}
                self.at_reset.append(partial(core.buffers[buffer].put, slots, name, True))
            case "SET-BUFFER-CHUNK", (buffer, slots):
                self.at_reset.append(partial(core.buffers[buffer].put, slots, None, True))
            case "INSTALL-DEVICE", (device,):
                core.devices.add(device)
            case _:
                raise NotImplementedError(command)


def _set_rule_parameters(rule: Rule, given: RuleParameters) -> None:
    fields = given.model_fields_set
    if "u" in fields:
        rule.utility = given.u
    if "at" in fields:
        rule.delay_ms = ms(given.at)
    if "reward" in fields:
        rule.reward = to_lisp(given.reward)
    if "fixed_utility" in fields:
        rule.fixed_utility = given.fixed_utility
