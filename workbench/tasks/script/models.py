"""Turns the Lisp text that a script loads into a simulation."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from workbench.engine import Simulation
from workbench.engine.program import check_model
from workbench.errors import FileError
from workbench.language.layout import layout_of, skips_code, with_skipping
from workbench.language.model import SetParameters
from workbench.language.reader import Node, datum
from workbench.language.values import Slots, Value
from workbench.tasks.script.files import LispText

SEVERAL_MODELS = "Only one model can run at a time. Keep one, and begin its file with (clear-all)."


@dataclass(frozen=True)
class LoadedModel:
    source: LispText
    simulation: Simulation
    # The forms that need the script's commands or a running model, each with its line. They are
    # evaluated at the end of each reset.
    late_forms: list[tuple[Value, int]]
    assigned: set[Value]  # The Lisp variables that the model sets. The others survive a reset.
    parameters: Slots  # As its `sgp` forms write them.
    may_skip: bool
    sgp: Callable[..., Value]  # The engine's own, which the session wraps.


def load_model(source: LispText, told: set[str]) -> LoadedModel:
    """Raises `FileError` at the first error. Warnings that are not among `told` are printed."""
    program, layout = check_model(with_skipping(source.text, True)), layout_of(source.text)
    notes = program.model.notes

    def fault(line: int, problem: str) -> FileError:
        path, line = source.origin(line)
        return FileError(path, problem, line)

    for other in list(layout.models.values())[1:]:
        raise fault(_line_of(source, other), SEVERAL_MODELS)
    skipped = {line for line, _ in notes.skipped}
    for diagnostic in program.diagnostics:
        if diagnostic.severity == "error":
            raise fault(diagnostic.line, diagnostic.message)
        path, line = source.origin(diagnostic.line)
        warning = f"{path}:{line}: warning: {diagnostic.message}"
        is_moot = diagnostic.line in skipped or "The model does not call it" in warning
        if not is_moot and warning not in told:
            told.add(warning)
            print(warning, file=sys.stderr)
    return loaded_model(source, Simulation(program))


def loaded_model(source: LispText, simulation: Simulation) -> LoadedModel:
    """Return what a session needs to know of a simulation that was built from this text."""
    model, layout = simulation.program.model, layout_of(source.text)
    skipped = {line for line, _ in model.notes.skipped}
    kept = [(n, _line_of(source, n)) for _, n in layout.forms if n.start in model.notes.kept]
    late = [(datum(node), line) for node, line in kept if line in skipped]
    setters = (node for node in layout.own if node.head in ("SETF", "SETQ", "DEFPARAMETER"))
    assigned = {datum(place) for node in setters for place in node.value[1::2]}
    sgps = (s for s in model.statements if isinstance(s, SetParameters) and s.command == "SGP")
    parameters = {name: value for sgp in sgps for name, value in sgp.values.items()}
    may_skip, sgp = skips_code(source.text), simulation.core.commands["SGP"]
    return LoadedModel(source, simulation, late, assigned, parameters, may_skip, sgp)


def _line_of(source: LispText, node: Node) -> int:
    return source.text.count("\n", 0, node.start) + 1
