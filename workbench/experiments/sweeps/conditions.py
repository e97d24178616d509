"""The conditions of a task's measures, among the measures of a sweep."""

from collections.abc import Sequence

from workbench.project import Project

EVERY = "[*]"  # After a measure's name, it stands for all its conditions.


def condition_name(measure: str, at: Sequence[str]) -> str:
    return f"{measure}[{', '.join(at)}]"


def conditions_of(name: str, measures: list[str]) -> dict[str, str]:
    """Given M[*], each M[condition] with its condition. Given any other name, nothing."""
    start = name.removesuffix("*]")
    own = (m for m in measures if name.endswith(EVERY) and m.startswith(start) and m.endswith("]"))
    return {measure: measure[len(start) : -1] for measure in own}


def with_profiles(measures: list[str]) -> list[str]:
    """Each measure that has conditions is followed by the name for all of them."""
    split = {name.partition("[")[0] for name in measures if name.endswith("]")}
    return [each for name in measures for each in [name, name + EVERY][: 1 + (name in split)]]


def human_means(project: Project, name: str, conditions: list[str]) -> list[float | None]:
    measures = (m for m in project.model_task.measures if m.name + EVERY == name)
    means = {", ".join(point.at): point.mean for m in measures for point in m.human}
    return list(map(means.get, conditions))
