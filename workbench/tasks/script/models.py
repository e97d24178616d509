"""Turns the Lisp text that a script loads into a simulation."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass

from workbench.engine import Simulation
from workbench.engine.program import Program, check_model
from workbench.errors import FileError
from workbench.language.layout import RULES, layout_of, skips_code, with_skipping
from workbench.language.model import SetParameters
from workbench.language.productions import is_header
from workbench.language.reader import Node, datum, read_leniently
from workbench.language.values import Slots, Value
from workbench.tasks.script.files import LispText

SEVERAL_MODELS = "Only one model can run at a time. Keep one, and begin its file with (clear-all)."
NO_TRACE_FILE = "The trace is not written to a file here. Set :v t, and redirect the output."
_NAME_A_CHUNK = "GOAL-FOCUS", "SET-BUFFER-CHUNK", "MOD-CHUNK"
# ACT-R takes what these errors are about, so it must not be left out.
_OUR_LIMIT = re.compile(
    r"supported|available|takes no \*|cannot test it|two values|is never|or equal to 1000"
)


@dataclass(frozen=True)
class LoadedModel:
    source: LispText
    simulation: Simulation
    assigned: set[Value]  # The Lisp variables that the model sets. The others survive a reset.
    parameters: Slots  # As its `sgp` forms write them.
    may_skip: bool
    sgp: Callable[..., Value]  # The engine's own, which the session wraps.


def load_model(source: LispText, told: set[str]) -> LoadedModel:
    return loaded_model(source, Simulation(checked_program(source, told)))


def checked_program(source: LispText, told: set[str]) -> Program:
    """Raises `FileError` at the first error. Warnings that are not among `told` are printed."""
    program, layout = check_model(with_skipping(source.text, True)), layout_of(source.text)
    if program.has_errors and (mended := _without_refused(source, program, told)):
        return checked_program(mended, told)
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
        if not (diagnostic.line in skipped or _is_moot(diagnostic.message)):
            _warn(source, diagnostic.line, diagnostic.message, told)
    return program


def _is_moot(warning: str) -> bool:
    """A script may call any function, and may load a model from several files."""
    return "The model does not call it" in warning or warning.startswith("From here on")


def _warn(source: LispText, line: int, message: str, told: set[str]) -> None:
    path, line = source.origin(line)
    if (warning := f"{path}:{line}: warning: {message}") not in told:
        told.add(warning)
        print(warning, file=sys.stderr)


def _without_refused(source: LispText, program: Program, told: set[str]) -> LispText | None:
    """Blank out the rules, settings and commands that ACT-R too would pass over."""
    text, faulty = source.text, program.model.notes.faulty
    forms = layout_of(text).own
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    for error in (each for each in program.diagnostics if each.severity == "error"):
        at = starts[error.line - 1] + error.column - 1
        form = next((node for node in forms if node.start <= at < node.end), None)
        if form is None or _OUR_LIMIT.search(error.message):
            continue
        places = [word.start for word in form.value]
        if form.head in RULES and "is a condition" in error.message:
            following = (word.start for word in form.value if word.start > at and is_header(word))
            start, end, what = at, next(following, form.end - 1), "query"
        elif form.head in RULES and form.value[1:] and form.value[1].value in faulty:
            start, end, what = form.start, form.end, "rule"
        elif form.head == "SGP" and re.match(r':v: .*not "', error.message):
            file = form.value[places.index(at) + 1]
            _warn(source, error.line, NO_TRACE_FILE, told)
            text = text[: file.start] + "()".ljust(file.end - file.start) + text[file.end :]
            continue
        elif form.head == "SGP" and at in places[:-1] and re.match(r":\S+: ", error.message):
            start, end, what = at, form.value[places.index(at) + 1].end, "setting"
        elif form.head in _NAME_A_CHUNK and error.message.startswith("There is no chunk called"):
            start, end, what = form.start, form.end, "command"
        else:
            continue
        _warn(source, error.line, f"{error.message} As in ACT-R, the {what} is left out.", told)
        text = text[:start] + re.sub(r"\S", " ", text[start:end]) + text[end:]
    is_mended = text != source.text and not read_leniently(source.text)[1]
    return LispText(text, source.origins) if is_mended else None


def loaded_model(source: LispText, simulation: Simulation) -> LoadedModel:
    """Fit a simulation that was built from this text for a session, which runs its late forms."""
    model, layout = simulation.program.model, layout_of(source.text)
    simulation.late_forms, simulation.core.keeps_scores = [], True
    simulation.declarative.configure()
    simulation.procedural.configure()
    setters = (node for node in layout.own if node.head in ("SETF", "SETQ", "DEFPARAMETER"))
    assigned = {datum(place) for node in setters for place in node.value[1::2]}
    sgps = (s for s in model.statements if isinstance(s, SetParameters) and s.command == "SGP")
    parameters = {name: value for sgp in sgps for name, value in sgp.values.items()}
    may_skip, sgp = skips_code(source.text), simulation.core.commands["SGP"]
    return LoadedModel(source, simulation, assigned, parameters, may_skip, sgp)


def _line_of(source: LispText, node: Node) -> int:
    return source.text.count("\n", 0, node.start) + 1
