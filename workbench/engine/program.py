"""A checked model, ready to be simulated any number of times."""

from dataclasses import dataclass, field, replace

from workbench.engine.architecture import ARCHITECTURE, Parameters
from workbench.engine.parameters import parameter_name, to_lisp, updated
from workbench.errors import Diagnostic, ModelError
from workbench.language.advice import ModelContext, advise
from workbench.language.architecture import GivenTypes
from workbench.language.model import Model, SetParameters
from workbench.language.parser import parse_model


@dataclass(frozen=True, slots=True)
class Program:
    """It may be run only if no diagnostic is an error."""

    model: Model
    params: Parameters  # As they stand after the last `sgp`.
    diagnostics: tuple[Diagnostic, ...]  # Of each form by itself.
    _advised: dict[ModelContext, tuple[Diagnostic, ...]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def all_diagnostics(self, context: ModelContext) -> tuple[Diagnostic, ...]:
        """Also the warnings about the model as a whole, given what its tasks supply."""
        if (found := self._advised.get(context)) is None:
            switches = {parameter_name(name).upper(): to_lisp(value) for name, value in self.params}
            both = [*self.diagnostics, *advise(self.model, switches, context)]
            found = tuple(sorted(both, key=lambda d: (d.line, d.column)))
            self._advised.clear()
            self._advised[context] = found
        return found

    @property
    def has_errors(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)

    @property
    def uses_goal_stack(self) -> bool:
        return self.params.expected_gain or self.model.pushes_or_pops


def check_model(text: str, given_types: GivenTypes = ()) -> Program:
    """Read as much of a model as possible."""
    model, diagnostics = parse_model(text, replace(ARCHITECTURE, given_types=given_types))
    params = Parameters()
    for statement in model.statements:
        if isinstance(statement, SetParameters) and statement.command == "SGP":
            params = updated(params, statement.values)
    return Program(model, params, tuple(diagnostics))


def compile_model(text: str) -> Program:
    """Read a model, raising `ModelError` if it has errors."""
    program = check_model(text)
    if program.has_errors:
        raise ModelError(program.diagnostics)
    return program
