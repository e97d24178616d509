"""Finds what a model uses that ACT-R 7 does not have."""

from workbench.engine.goal_stack.parameters import GainPriors, GoalStackParameters
from workbench.engine.parameters import parameter_name
from workbench.errors import Diagnostic
from workbench.language.layout import RULES, model_forms
from workbench.language.reader import Report, atoms_in

_OURS = {
    "SGP": {parameter_name(name).upper() for name in GoalStackParameters.model_fields},
    "SPP": {parameter_name(name).upper() for name in GainPriors.model_fields},
} | {rule: {"!PUSH!", "!POP!"} for rule in RULES}


def extensions(text: str) -> list[Diagnostic]:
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
