"""A checked model, ready to be simulated any number of times."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from workbench.engine.architecture import ARCHITECTURE, Parameters, check_parameter
from workbench.engine.parameters import (
    BUFFER_LISTS,
    field_name,
    parameter_name,
    source_buffer,
    to_lisp,
    updated,
)
from workbench.errors import Diagnostic, ModelError, SettingError
from workbench.language.advice import ModelContext, advise
from workbench.language.architecture import GivenTypes
from workbench.language.model import Model, SetParameters
from workbench.language.parser import parse_model
from workbench.language.values import LARGEST_FLOAT, single
from workbench.names import counted

# The forms that follow these parameters are read or loaded according to them.
_SHAPE_THE_READING = ("ol", "ul", "needs_mouse", *BUFFER_LISTS)


@dataclass(frozen=True, slots=True)
class Program:
    """A model that has been read and checked. It can run only if no diagnostic is an error."""

    model: Model
    params: Parameters  # As they stand after the last `sgp`.
    diagnostics: tuple[Diagnostic, ...]  # Of each form by itself.
    _advised: dict[ModelContext, tuple[Diagnostic, ...]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def __repr__(self) -> str:
        return f"<Program {self.model.name}: {counted(len(self.model.productions), 'rule')}>"

    def all_diagnostics(self, context: ModelContext) -> tuple[Diagnostic, ...]:
        """Return the diagnostics, together with the warnings about the model as a whole."""
        if (found := self._advised.get(context)) is None:
            switches = {parameter_name(name).upper(): to_lisp(value) for name, value in self.params}
            both = [*self.diagnostics, *advise(self.model, switches, context)]
            found = tuple(sorted(both, key=lambda d: (d.line, d.column)))
            self._advised.clear()
            self._advised[context] = found
        return found

    def can_set(self, name: str, value: Any) -> bool:
        """Return whether `with_parameters` takes this, as it does nearly every number."""
        rule, _, word = name.upper().rpartition(":")
        if not (value is None or isinstance(value, int | float)):
            return False
        if rule:
            is_known = any(production.name == rule for production in self.model.productions)
            return is_known and (word in ("U", "AT") or (word == "REWARD" and self.params.ul))
        field = field_name(name)
        if field in ("bll", "mas"):  # Whether these are on decides what the commands below them do.
            is_usual = value is not None and (field == "mas" or value < 1)
            return is_usual and getattr(self.params, field) is not None
        is_source = name.startswith(":") and source_buffer(name.upper()) in self.model.buffers
        return is_source or (field in Parameters.model_fields and field not in _SHAPE_THE_READING)

    def with_parameters(self, values: Mapping[str, Any]) -> Self:
        """Return the model with other parameters, without reading its text again.

        Names are like `:lf`, or for one rule `answer:u`. The values win over any `sgp` or `spp`
        that runs as the model loads.
        """
        params, added = self.params, []
        for name, value in values.items():
            if not self.can_set(name, value):
                raise SettingError(name, "Set this in the model's text, as Project.changed does.")
            rule, _, word = name.upper().rpartition(":")
            is_float = isinstance(value, float) and abs(value) <= LARGEST_FLOAT
            written = single(value) if is_float else to_lisp(value)  # As the reader would give it.
            check_parameter("SPP" if rule else "SGP", f":{word}", written, self.model.buffers)
            given = {f":{word}": written}
            if rule:
                added.append(SetParameters("SPP", given, (rule,)))
            else:
                params = updated(params, given)
        model = replace(self.model, statements=(*self.model.statements, *added))
        return replace(self, model=model, params=params)

    @property
    def has_errors(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)


def check_model(text: str, given_types: GivenTypes = ()) -> Program:
    """Read as much of a model as possible."""
    model, diagnostics = parse_model(text, replace(ARCHITECTURE, given_types=given_types))
    params = Parameters()
    for statement in model.statements:
        if isinstance(statement, SetParameters) and statement.command == "SGP":
            params = updated(params, statement.values)
    return Program(model, params, tuple(diagnostics))


def compile_model(text: str) -> Program:
    """Read and check a model's text.

    Parameters
    ----------
    text
        A model in ACT-R 7's language.

    Returns
    -------
    Program
        The model, ready for `Simulation`.

    Raises
    ------
    WorkbenchError
        If the model has errors.

    Examples
    --------
    >>> program = workbench.compile_model(
    ...     "(define-model m (chunk-type job step) (goal-focus (step 1))"
    ...     " (p end =goal> step 1 ==> -goal>))"
    ... )
    >>> program.has_errors
    False
    """
    program = check_model(text)
    if program.has_errors:
        raise ModelError(program.diagnostics)
    return program
