"""A project as one Lisp file that ACT-R 7 loads, and runs with the same trace."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from workbench.engine.goal_stack.parameters import GainPriors, GoalStackParameters
from workbench.engine.parameters import parameter_name
from workbench.errors import Diagnostic, FileError, ModelError
from workbench.exchange.lisp_export.additions import (
    START,
    lexicon_forms,
    missing_types,
    screens_code,
)
from workbench.files import write_atomically
from workbench.language.edits import Edit
from workbench.language.layout import RULES, Layout, lay_out, model_forms
from workbench.language.load_time import DEFINITIONS
from workbench.language.reader import Report, atoms_in, read_leniently
from workbench.project.file import line_of_text
from workbench.project.project import Project

MODEL_SUFFIX = ".lisp"

_NEEDED = ("DEFUN", "DEFINE-MODULE", "REQUIRE-EXTRA", *DEFINITIONS)


class Export(NamedTuple):
    text: str
    notes: list[str]  # What ACT-R will need besides.


def export_model(project: Project, path: str | Path, seed: int | None = None) -> Export:
    """Write a file that ACT-R 7 loads: the model, its lexicons and the chosen task's screens.

    Parameters
    ----------
    project
        The project.
    path
        The file, which ends in .lisp.
    seed
        Makes it the run that `run_model` makes with this seed.

    Returns
    -------
    Export
        The file's `text`, and `notes` on what ACT-R will need besides.

    Examples
    --------
    >>> workbench.export_model(workbench.open_project("count"), "count.lisp").text[:2]
    ';;'
    """
    path = Path(path)
    if path.suffix.lower() != MODEL_SUFFIX:
        raise FileError(path, f"The name of a model must end in {MODEL_SUFFIX}. Add that.")
    export = exported(project, seed)
    is_source = project.path is not None and path.resolve() == project.path.resolve()
    if is_source and export.text != project.model:
        raise FileError(path, "This is the file that is being exported. Choose another name.")
    write_atomically(path, export.text.encode())
    return export


def exported(project: Project, seed: int | None = None) -> Export:
    """Return the text to export. With a `seed`, ACT-R repeats `run_model`'s run for that seed."""
    project.program()
    if refused := extensions(project.model):
        raise ModelError(refused)
    trial_seed = project.settings.training.seed if seed is None else seed
    if seed is not None:
        project = project.changed({":seed": (seed, 0)})
    text = project.model
    nodes, spare_brackets = read_leniently(text, skim=True)
    layout = lay_out(text, nodes)
    screens = screens_code(project, trial_seed)
    first = missing_types(project, layout)
    last = [*lexicon_forms(project), *([START] if screens else [])]
    before = [*_extras(project, layout), *([screens] if screens else [])]
    # ACT-R may stop at a spare bracket.
    edits = [Edit(spare.node.start, spare.node.end, "") for spare in spare_brackets]
    edits += [
        *_respelt(layout, text, project.checked().model.notes.kept),
        *_framed(layout, text, before, first, last),
    ]
    for edit in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        text = edit.apply(text)
    return Export(text, list(_notes(project)))


def refusals(project: Project) -> list[Diagnostic]:
    """The extensions that keep a model from being exported, by the lines of the project's file."""
    found = extensions(project.model)
    return [replace(d, line=line_of_text(project.source, "model", d.line)) for d in found]


def _extras(project: Project, layout: Layout) -> list[str]:
    rules = project.checked().model.productions
    blends = any(clause.buffer == "BLENDING" for rule in rules for clause in rule.clauses)
    is_required = any(node.head == "REQUIRE-EXTRA" for _, node in layout.forms)
    return ['(require-extra "blending")'] if blends and not is_required else []


def _respelt(layout: Layout, text: str, kept: set[int]) -> Iterator[Edit]:
    """ACT-R 7 has no p*, and would run the file's other models too."""
    for place, node in layout.forms:
        # Once loose rules are wrapped, the code among them would run at every reset.
        is_stray = node.start in kept and place == "outside" and not layout.models
        is_stray = is_stray and node.head not in _NEEDED
        if place == "other" or is_stray:
            lines = text[node.start : node.end].split("\n")
            yield Edit(node.start, node.end, "".join(f";; {line}\n" for line in lines))
        elif node.head in ("P*", "DEFINE-P*") and place != "outside":
            head = node.value[0]
            yield Edit(head.start, head.end, text[head.start : head.end].replace("*", ""))


def _framed(
    layout: Layout, text: str, before: list[str], first: list[str], last: list[str]
) -> Iterator[Edit]:
    """Add forms above the model, and at its start and its end."""
    above = "".join(f"{form}\n\n" for form in before)
    opening, closing = ("".join(f"\n{form}\n" for form in forms) for forms in (first, last))
    if not layout.models:
        yield Edit(0, 0, f"(clear-all)\n{above}(define-model {layout.name.lower()}\n{opening}")
        yield Edit(len(text), len(text), f"\n{closing})\n")
        return
    start = layout.models[layout.name].start
    top = next((node.start for _, node in layout.forms if node.start <= start < node.end), start)
    yield Edit(top, top, above)
    yield Edit(layout.end, layout.end, closing)
    yield Edit(layout.start, layout.start, opening)


def _notes(project: Project) -> Iterator[str]:
    if project.task.code is not None:
        yield f"The task {project.task_name} is Python, and was left out. Write it in Lisp."
    if project.task.code is None and project.model_task.reset_model:
        yield "The task resets the model. In ACT-R, run it with (run-task-trials seconds)."
    if (seed := project.checked().params.seed) and seed[0] == 0:
        yield "ACT-R 7.27 cannot load a model whose seed is 0. Choose another seed."
    notes = project.checked().model.notes
    lines = sorted({notes.text.count("\n", 0, start) + 1 for (start, _), _ in notes.missing[:20]})
    if lines:
        listed = ", ".join(map(str, lines))
        yield f"The calls on these lines of the model need code that it lacks: {listed}."
    if notes.skipped:
        yield "ACT-R will also run the code in the model that is kept but not run here."


_OURS = {
    "SGP": {parameter_name(name).upper() for name in GoalStackParameters.model_fields},
    "SPP": {parameter_name(name).upper() for name in GainPriors.model_fields},
} | {rule: {"!PUSH!", "!POP!"} for rule in RULES}


def extensions(text: str) -> list[Diagnostic]:
    """Return an error for each word of a model that ACT-R 7 does not have."""
    report = Report(text)
    capitals = text.upper()
    if not any(word in capitals for word in set().union(*_OURS.values())):
        return []
    for form in model_forms(text):
        ours: set[str] = set()
        for word in atoms_in(form):  # A command may stand inside other Lisp.
            if type(word.value) is not str:
                continue
            if word.value in ours:
                problem = f"{word.value.lower()} belongs to the goal stack, which ACT-R 7 lacks."
                report.add(word, f"{problem} Do without it in order to export the model.")
            ours |= _OURS.get(word.value.removesuffix("-FCT"), set())
    return report.diagnostics
