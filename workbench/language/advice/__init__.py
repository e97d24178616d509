"""Checks of a whole model: what is well formed, but cannot do what it was written to do."""

from workbench.errors import Diagnostic
from workbench.language.advice.adviser import Adviser, ModelContext
from workbench.language.advice.matching import check_matching
from workbench.language.advice.rules import check_rules
from workbench.language.advice.switches import Switches, check_switches
from workbench.language.model import Model

__all__ = ["ModelContext", "Switches", "advise"]


def advise(model: Model, switches: Switches, context: ModelContext) -> list[Diagnostic]:
    """Return warnings about the model as a whole. Whatever might be right is passed over."""
    adviser = Adviser(model, context)
    for span, message in () if context.has_code else model.notes.missing:
        adviser.warn(span, message)
    check_switches(adviser, switches)
    check_matching(adviser, switches)
    check_rules(adviser, switches)
    return adviser.report.diagnostics
