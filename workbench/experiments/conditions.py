"""The names of a task's conditions, which its trials and people's data must share."""

from collections.abc import Mapping
from typing import Any

from workbench.project import Project
from workbench.tasks.measures import Measure, folded
from workbench.tasks.people import trials_text
from workbench.tasks.task import ModelTask

_COLUMNS = "condition", "previous_condition"


def task_conditions(task: ModelTask) -> list[str]:
    """Return the conditions of a task's trials, in their order."""
    return list(dict.fromkeys(trial.condition for trial in task.trials if trial.condition))


def human_conditions(task: ModelTask) -> list[str]:
    """Return the conditions of people's trials, and then those of published means."""
    published = [
        at
        for measure in task.measures
        for point in measure.human
        for column, at in zip(measure.by, point.at, strict=True)
        if column.lower() in _COLUMNS
    ]
    names = *sorted(task.people.distinct("condition")), *published
    return list(dict.fromkeys(filter(None, names)))


def rename_conditions(project: Project, names: Mapping[str, str]) -> Project:
    """Return the project with conditions renamed in its task's trials, people's and the measures.

    `names` gives the new name for each old one. Conditions that get the same name become one.
    """
    task, new_names = project.model_task, {folded((old,)): new for old, new in names.items()}

    def renamed(column: str, value: Any) -> Any:
        is_condition = column.lower() in _COLUMNS and isinstance(value, str)
        return new_names.get(folded((value,)), value) if is_condition else value

    def renamed_measure(measure: Measure) -> dict[str, Any]:
        human = [dict(p) | {"at": list(map(renamed, measure.by, p.at))} for p in measure.human]
        return dict(measure) | {"human": human, "equals": renamed(measure.of, measure.equals)}

    changes: dict[str, Any] = {"measures": list(map(renamed_measure, task.measures))}
    for key, trials in (("trials", task.trials), ("held_out", task.held_out)):
        if trials:
            changes[key] = [
                # A no-go trial may have been scored by its old name.
                dict(trial.as_scored()) | {"condition": new}
                if (new := renamed("condition", trial.condition)) != trial.condition
                else trial
                for trial in trials
            ]
    people = task.people
    if any(renamed("condition", name) != name for name in people.distinct("condition")):
        rows = (row for own in people.rows().values() for row in own)
        data = trials_text(people.columns, (list(map(renamed, row, row.values())) for row in rows))
        changes["people"] = dict(people) | {"data": data}
    return project.with_task(changes)
