"""Everything that is wrong with a project, short of running it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from workbench.engine.parameters import parameter_name
from workbench.engine.vision.features import text_features
from workbench.errors import Diagnostic, SettingError
from workbench.language.advice import ModelContext
from workbench.language.values import Value
from workbench.learning.agents import AGENTS
from workbench.learning.agents.custom.source import read
from workbench.learning.features import (
    parse_feature,
    parse_goal,
    parse_structure_slots,
    parse_withheld,
)
from workbench.project.file import ignored_settings, line_of_setting, line_of_text
from workbench.project.lexicon_chunks import given_types
from workbench.project.project import AGENT_CODE, Project
from workbench.tasks.task import ModelTask, cached_per_task

_MOST_TRIALS = 2000  # A larger task is taken to show any word.
_NOT_SHOWN = ("key", "say", "click", "sound", "shape", "color")


def setting_errors(project: Project) -> list[SettingError]:
    """Return the settings that do not fit the model, or none if the model has errors."""
    if not project.task.uses("model"):
        return [] if has_errors(project) else _failures([project.pomdp])
    program, settings = project.checked(), project.settings
    model, goal = program.model, settings.rewards.goal_condition
    checks: list[Callable[[], object]] = [
        *(partial(parse_withheld, text, model) for text in settings.learning.withheld),
        *(partial(parse_feature, t, model, "learning.observe") for t in settings.learning.observe),
        *([partial(parse_goal, goal, model)] if goal else []),
        partial(parse_structure_slots, settings.learning, model),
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
    """Return the problems in `project.text`, by the lines of that text."""
    if not project.task.uses("model"):
        return project.task.diagnostics()
    return project.checked().all_diagnostics(model_context(project))


def has_errors(project: Project) -> bool:
    """Return whether the text that the chosen task runs on has errors."""
    if project.task.uses("model"):
        return project.checked().has_errors
    return any(diagnostic.severity == "error" for diagnostic in project.task.diagnostics())


def check_project(project: Project, learning: bool = True) -> list[Diagnostic]:
    """Find the errors and warnings in a project, as `workbench check` does.

    Parameters
    ----------
    project
        The project.
    learning
        Whether to check the settings for training too.

    Returns
    -------
    list of Diagnostic
        Each has a `message`, a `severity`, and a `line` of the project's file.

    Examples
    --------
    >>> workbench.check_project(workbench.open_project("count"))
    []
    """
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
    for key in ignored_settings(project):
        message = f"{key}: This belongs to another kind of task, and has no effect. Remove it."
        in_text.append(Diagnostic(line_of_setting(source, key), 1, "warning", message))
    if learning and project.agent_name == "custom" and project.agent_code:
        in_text += [_in_agent(project, d) for d in read(project.agent_code).diagnostics]
    return in_text + [
        Diagnostic(line_of_setting(source, error.key), 1, "error", str(error))
        for error in (setting_errors(project) if learning else ())
    ]


def _in_agent(project: Project, fault: Diagnostic) -> Diagnostic:
    """Place a fault of the agent's code.

    That may be a file of its own, so its line is named too.
    """
    message = f"Line {fault.line} of the agent: {fault.message}"
    if project.agent_code not in project.source:
        return Diagnostic(1, 1, fault.severity, message)
    line = line_of_text(project.source, ".".join(AGENT_CODE), fault.line)
    return replace(fault, line=line, message=message)


def check_every_task(project: Project) -> list[Diagnostic]:
    """Return the diagnostics of `check_project` for every choice of task."""
    tasks = project.settings.tasks
    one_of_each = {task.TEXT and name: name for name, task in tasks.items()}
    chosen = [project.replaced({("training", "task"): name}) for name in one_of_each.values()]
    return list(dict.fromkeys(d for each in chosen or [project] for d in check_project(each)))


def model_context(project: Project) -> ModelContext:
    """Return what the model gets from all its tasks, as a rule may be written for any of them."""
    tasks = [task for task in project.settings.tasks.values() if isinstance(task, ModelTask)]
    known = [words for words in map(_words_shown, tasks) if words]
    needed = AGENTS[project.agent_name].model_parameters(
        project.agent_settings, project.checked().params
    )
    return ModelContext(
        words=frozenset().union(*known) if known and len(known) == len(tasks) else None,
        stimulus_slots=frozenset(slot.upper() for task in tasks for slot in task.slot_names()),
        memory_slots=frozenset(
            slot for _, slots in given_types(project.settings.lexicons) for slot in slots
        ),
        switches=frozenset(parameter_name(name).upper() for name, on in needed.items() if on),
        has_code=any(task.code is not None for task in tasks),
    )


@cached_per_task
def _words_shown(task: ModelTask) -> frozenset[Value]:
    """Return the words that a task may show, or none if it is too large to list them."""
    if len(task.trials) + len(task.held_out) + len(task.screens) > _MOST_TRIALS:
        return frozenset()
    texts = set(
        _texts(task.model_dump(exclude_defaults=True, exclude={"measures", "people", "advance"}))
    )
    features = (feature for text in texts for feature in text_features(text, 0, 0, "", 1))
    return frozenset(feature.content["VALUE"] for feature in features)


def _texts(setting: Any) -> Iterator[str]:
    if isinstance(setting, str):
        yield setting
    elif isinstance(setting, dict):
        yield from _texts([part for name, part in setting.items() if name not in _NOT_SHOWN])
    elif isinstance(setting, list | tuple):
        for part in setting:
            yield from _texts(part)
