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


def setting_errors(project: Project) -> list[SettingError]:
    """The learning settings that do not fit the model. A model with errors hides them."""
    if not project.task.uses("model"):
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
    if not project.task.uses("model"):
        return project.task.diagnostics()
    return project.checked().all_diagnostics(surroundings(project))


def has_errors(project: Project) -> bool:
    """Return whether the text that the chosen task runs on has errors."""
    if project.task.uses("model"):
        return project.checked().has_errors
    return any(diagnostic.severity == "error" for diagnostic in project.task.diagnostics())


def check_project(project: Project, learning: bool = True) -> list[Diagnostic]:
    """Return all diagnostics, with the lines of the project's own file."""
    source, task = project.source, project.task
    texts = {
        project.text_key: text_diagnostics(project),
        ("tasks", project.task_name, task.TEXT): task.diagnostics(),
    }
    in_text = [
        replace(d, line=line_of_text(source, ".".join(key), d.line))
        for key, diagnostics in texts.items()
        for d in diagnostics
    ]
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
    one_of_each = {task.TEXT and name: name for name, task in tasks.items()}
    chosen = [project.replaced({("training", "task"): name}) for name in one_of_each.values()]
    return list(dict.fromkeys(d for each in chosen or [project] for d in check_project(each)))
