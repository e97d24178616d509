"""Carries out a model's forms, in order, on a new simulation."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from workbench.engine.architecture import Parameters
from workbench.engine.buffers import Buffer
from workbench.engine.chunks import modified
from workbench.engine.declarative.activation import Activation
from workbench.engine.declarative.history import set_base_level, set_chunk_parameter
from workbench.engine.declarative.retrieval import Declarative
from workbench.engine.module import Core
from workbench.engine.parameters import field_name, parameter_name, updated
from workbench.engine.procedural.calls import install_hooks
from workbench.engine.procedural.module import Procedural
from workbench.engine.procedural.parameters import RuleParameters
from workbench.engine.procedural.rule import Rule, Withheld
from workbench.errors import SimulationError
from workbench.language.model import (
    Command,
    DefineChunks,
    Model,
    Production,
    SetParameters,
    Statement,
)
from workbench.language.values import Slots, Value

_SHAPE_THE_MODULES = """epl expected_gain pl g viewing_distance pixels_per_inch
time_master_start_increment ignore_buffers""".split()


class Loader:
    """Loads a model. Definitions are made once, and `at_reset` repeats the other commands."""

    def __init__(
        self,
        core: Core,
        activation: Activation,
        withheld: Collection[Withheld],
        params: Parameters | None = None,
    ) -> None:
        self.rules: dict[str, Rule] = {}
        self.at_reset: list[Callable[[], None]] = []
        self._core, self._activation, self._withheld = core, activation, withheld
        self._params = params or Parameters()  # As they stand at the present form.
        self._set_by_sgp: set[str] = set()
        self._stored = core.memory.named
        self._copying: set[str] = set()  # As the productions so far have made them.
        self._module_commands = {
            name: command for m in core.modules.values() for name, command in m.commands.items()
        }

    def load(self, model: Model) -> None:
        self._core.lisp.load(model.library)
        self.at_reset.append(self._core.lisp.reset)
        sgps = (s for s in model.statements if isinstance(s, SetParameters) and s.command == "SGP")
        self._set_by_sgp = {field_name(name) for sgp in sgps for name in sgp.values}
        self.carry_out(model.statements)

    def carry_out(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            match statement:
                case Production():
                    self._add_rule(statement)
                case DefineChunks():
                    self._define(statement)
                case SetParameters():
                    self._set_parameters(statement)
                case Command(name, arguments) if name in self._module_commands:
                    self._repeat(partial(self._module_commands[name], *arguments))
                case Command():
                    self._obey(statement.name, statement.arguments)

    def _repeat(self, command: Callable[[], None]) -> None:
        """Have each reset carry out a command, without the parameters first set below it."""
        core, final = self._core, self._core.params.model_copy()
        later = (self._set_by_sgp & final.model_fields_set) - self._params.model_fields_set
        present = final.model_copy(update={name: getattr(self._params, name) for name in later})

        def before_the_last_sgp() -> None:
            core.use_parameters(present)
            command()
            core.use_parameters(final)

        self.at_reset.append(before_the_last_sgp if later else command)

    def _add_rule(self, production: Production) -> None:
        """Add a rule, which takes the two lists of buffers as they stand at its place."""
        lists = {name: getattr(self._params, name) for name in ("do_not_harvest", "do_not_query")}
        params = self._core.params
        if any(getattr(params, name) != buffers for name, buffers in lists.items()):
            params = params.model_copy(update=lists)
        self.rules.pop(production.name, None)
        self.rules[production.name] = rule = Rule(production, params, self._withheld)
        self._copying.update(rule.named_buffers)

    def _define(self, statement: DefineChunks) -> None:
        names, memory = self._core.names, self._core.memory
        for name, slots in statement.chunks:
            names.defined[name] = slots
            if statement.store:
                memory.define(name, slots)
        if self._params.mas is None and self._core.params.mas is not None:
            self._activation.spreading_since = len(memory.chunks)

    def _set_parameters(self, statement: SetParameters) -> None:
        if statement.command == "SGP":
            self._params = updated(self._params, statement.values)
        elif statement.command == "SDP":
            chunks = [self._stored[name] for name in statement.targets or self._stored]
            for name, value in statement.values.items():
                if name == ":PERMANENT-NOISE":
                    given_noise = {chunk.name: float(value) for chunk in chunks}
                    self._core.use_permanent_noise().given.update(given_noise)
                else:
                    set_chunk_parameter(chunks, self._params, name, value)
        else:
            given = updated(RuleParameters(), statement.values)
            for name in statement.targets or self.rules:
                self.rules[name].set_parameters(given)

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
                        lineage = self._stored[i].lineage
                        activation.associations.setdefault(j, {})[lineage] = float(strength)
            case "MOD-CHUNK", (name, changes):
                core.names.defined[name] = modified(core.names.defined.get(name, {}), changes)
            case "SET-BUFFER-CHUNK", (buffer, chunk, requested):
                self._set_buffer_chunk(core.buffers[buffer], chunk, requested)
            case "PDISABLE" | "PENABLE", rules:
                for name in rules:
                    self.rules[name].disabled = command == "PDISABLE"
            case "INSTALL-DEVICE", (device,):
                core.devices.add(device)
            case _:
                raise NotImplementedError(command)

    def _set_buffer_chunk(self, buffer: Buffer, chunk: str | Slots, requested: bool) -> None:
        name = chunk if isinstance(chunk, str) else None
        slots = self._core.names.slots(chunk) or {} if isinstance(chunk, str) else chunk
        put = buffer.put if buffer.name in self._copying else buffer.put_unnamed
        source = self._stored.get(name or "")

        def fill() -> None:
            put(slots, name, requested)
            buffer.source = source

        self._repeat(fill)


def extend(core: Core, declarative: Declarative, procedural: Procedural, model: Model) -> None:
    """Carry out the forms that a model has beyond those of the running one."""
    added, before = model.statements[len(core.model.statements) :], core.params.model_copy()
    after = before
    for statement in added:
        if isinstance(statement, SetParameters) and statement.command == "SGP":
            after = updated(after, statement.values)
    changed = [name for name in _SHAPE_THE_MODULES if getattr(before, name) != getattr(after, name)]
    if before.kept_references != after.kept_references:
        changed.append("ol" if before.bll == after.bll else "bll")
    if changed:
        raise SimulationError(
            f"{parameter_name(changed[0])} cannot be changed once the model has run."
            " Do it straight after a reset, or in the model's file."
        )
    core.use_parameters(after)
    core.model, lisp = model, core.lisp
    core.names.loose.update(model.loose_symbols)
    core.makes_chunks = True
    if before.mas is None and after.mas is not None:
        declarative.activation.spreading_since = len(core.memory.chunks)
        core.memory.orders_slots = True
    if after.pas:
        core.use_permanent_noise()
    variables, lisp.compiled = lisp.variables, {}
    lisp.load(model.library)
    lisp.reset()
    lisp.variables.update({n: v for n, v in variables.items() if n not in model.library.hooks})
    install_hooks(model.library, procedural)
    loader = Loader(core, declarative.activation, (), before)
    loader.rules = {rule.name: rule for rule in procedural.rules}
    loader.carry_out(added)
    procedural.replace_rules(list(loader.rules.values()))
    for command in loader.at_reset:
        command()
    core.clock.after(0, lambda _: None)  # A new rule may match at once.
