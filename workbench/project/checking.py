"""Everything that is wrong with a project, short of running it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from workbench.errors import Diagnostic, SettingError
from workbench.learning.features import parse_feature, parse_goal, parse_withheld
from workbench.project.file import line_of_model, line_of_setting
from workbench.project.project import Project


def setting_errors(project: Project) -> list[SettingError]:
    """The learning settings that do not fit the model. A model with errors hides them."""
    program, settings = project.checked(), project.settings
    model, goal = program.model, settings.rewards.goal_condition
    checks: list[Callable[[], object]] = [
        *(partial(parse_withheld, text, model) for text in settings.learning.withheld),
        *(partial(parse_feature, t, model, "learning.observe") for t in settings.learning.observe),
        *([partial(parse_goal, goal, model)] if goal else []),
    ]
    errors = []
    for check in [] if program.has_errors else checks:
        try:
            check()
        except SettingError as error:
            errors.append(error)
    return errors


def check_project(project: Project, learning: bool = True) -> list[Diagnostic]:
    """All diagnostics, with the lines of the project's own file."""
    source = project.source
    in_model = [
        replace(d, line=line_of_model(source, d.line)) for d in project.checked().diagnostics
    ]
    return in_model + [
        Diagnostic(line_of_setting(source, error.key), 1, "error", str(error))
        for error in (setting_errors(project) if learning else ())
    ]
