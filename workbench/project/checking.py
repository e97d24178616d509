"""Everything that is wrong with a project, short of running it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from workbench.errors import Diagnostic, SettingError
from workbench.learning.agents.custom.source import read
from workbench.learning.features import parse_feature, parse_goal, parse_holders, parse_withheld
from workbench.project.file import line_of_setting, line_of_text
from workbench.project.project import AGENT_CODE, Project
from workbench.project.surroundings import surroundings
from workbench.tasks.python.source import diagnose


def setting_errors(project: Project) -> list[SettingError]:
    """The learning settings that do not fit the model. A model with errors hides them."""
    if project.is_pomdp:
        return [] if has_errors(project) else _failures([project.pomdp])
    program, settings = project.checked(), project.settings
    model, goal = program.model, settings.rewards.goal_condition
    checks: list[Callable[[], object]] = [
        *(partial(parse_withheld, text, model) for text in settings.learning.withheld),
        *(partial(parse_feature, t, model, "learning.observe") for t in settings.learning.observe),
        *([partial(parse_goal, goal, model)] if goal else []),
        partial(parse_holders, settings.learning, model),
    ]
    return [] if program.has_errors else _failures(checks)


def _failures(checks: list[Callable[[], object]]) -> list[SettingError]:
    errors = []
    for check in checks:
        try:
            check()
        except SettingError as error:
            errors.append(error)
    return errors


def text_diagnostics(project: Project) -> tuple[Diagnostic, ...]:
    """Those of the text that the chosen task runs on, by its own lines: a POMDP, or the model."""
    if project.is_pomdp:
        return project.pomdp_diagnostics()
    return project.checked().all_diagnostics(surroundings(project))


def has_errors(project: Project) -> bool:
    """Whether that text cannot be run."""
    if not project.is_pomdp:
        return project.checked().has_errors
    return any(diagnostic.severity == "error" for diagnostic in project.pomdp_diagnostics())


def check_project(project: Project, learning: bool = True) -> list[Diagnostic]:
    """All diagnostics, with the lines of the project's own file."""
    source = project.source
    key = f"tasks.{project.task_name}.pomdp" if project.is_pomdp else "model"
    in_text = [
        replace(d, line=line_of_text(source, key, d.line)) for d in text_diagnostics(project)
    ]
    if not project.is_pomdp and project.task.python is not None:
        key = f"tasks.{project.task_name}.python"
        faults = diagnose(project.task.python)
        in_text += [replace(d, line=line_of_text(source, key, d.line)) for d in faults]
    if learning and project.agent_name == "custom" and project.agent_code:
        in_text += [_in_agent(project, d) for d in read(project.agent_code).diagnostics]
    return in_text + [
        Diagnostic(line_of_setting(source, error.key), 1, "error", str(error))
        for error in (setting_errors(project) if learning else ())
    ]


def _in_agent(project: Project, fault: Diagnostic) -> Diagnostic:
    """The code may have come from a file of its own, so the message gives its own line too."""
    message = f"Line {fault.line} of the agent: {fault.message}"
    if project.agent_code not in project.source:
        return Diagnostic(1, 1, fault.severity, message)
    line = line_of_text(project.source, ".".join(AGENT_CODE), fault.line)
    return replace(fault, line=line, message=message)


def check_every_task(project: Project) -> list[Diagnostic]:
    """The same, whichever task is chosen."""
    tasks = project.settings.tasks
    one_of_each = {
        (task.pomdp, task.python) != (None, None) and name: name for name, task in tasks.items()
    }
    chosen = [project.replaced({("training", "task"): name}) for name in one_of_each.values()]
    return list(dict.fromkeys(d for each in chosen or [project] for d in check_project(each)))
