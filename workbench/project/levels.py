"""The three levels of difficulty at which a model is given to an agent."""

from pathlib import Path

from workbench.engine.procedural.rule import Rule
from workbench.errors import SettingError
from workbench.language.model import Model
from workbench.learning.conditions.changes import Change, withheld_from
from workbench.learning.conditions.rewriting import rewrite
from workbench.learning.features import Place, parse_withheld
from workbench.project.file import open_project
from workbench.project.project import Project

LEVELS = {
    "A": "The model withholds what its project says.",
    "B": "Every test of every rule is withheld.",
    "C": "The project's withheld tests are deleted from the text, and nothing is withheld.",
}


def suite_model(name: str | Path) -> Project:
    """Open a file or an example. An example that withholds nothing gets `goal.state` withheld."""
    project = open_project(name)
    if project.path or not project.task.uses("model") or project.settings.learning.withheld:
        return project
    has_state = "goal.state" in _places(project.program().model)
    return project.changed(withheld=["goal.state"]) if has_state else project


def at_level(project: Project, level: str) -> Project:
    """Return the project as an agent gets it at level A, B or C.

    At every level a rule still reads the slots whose values its actions need.
    """
    match level.upper():
        case "A":
            return project
        case "B":
            return project.replaced({("learning", "withheld"): _places(project.program().model)})
        case "C":
            text = _without_withheld_tests(project)
            return project.replaced({("model",): text, ("learning", "withheld"): ()})
    raise SettingError("level", f"There is no level {level:.20}. Choose A, B or C.")


def _places(model: Model) -> tuple[str, ...]:
    """Return every slot and query that some rule tests."""
    places = (
        str(Place(clause.kind, clause.buffer, test.slot))
        for production in model.productions
        for clause in production.tested()
        for test, span in zip(clause.tests, clause.spans, strict=True)
        if span and isinstance(test.slot, str)
    )
    return tuple(dict.fromkeys(places))


def _without_withheld_tests(project: Project) -> str:
    program = project.program()
    model, params = program.model, program.params
    withheld = [parse_withheld(each, model) for each in project.settings.learning.withheld]
    rules = (Rule(production, params, withheld) for production in model.productions)
    changes = (Change(rule.production, tuple(withheld_from(rule, params))) for rule in rules)
    return rewrite(project.model, model, changes)
