"""A curriculum's stages: their names, their projects and their lengths."""

from collections.abc import Sequence

from workbench.project import Project
from workbench.training.runs.run import Run


def stage_names(project: Project) -> tuple[str, ...]:
    """Return the tasks in the order of training. The chosen one is last."""
    return (*project.settings.training.curriculum, project.task_name)


def through(project: Project, tasks: Sequence[str]) -> Project:
    """Return the project that trains on these tasks in turn."""
    if tuple(tasks) == stage_names(project):
        return project
    return project.replaced(
        {("training", "curriculum"): tuple(tasks[:-1]), ("training", "task"): tasks[-1]}
    )


def whole_project(run: Run) -> Project:
    """Return a run's project with its whole curriculum. The run's own ends with its stage."""
    project = run.project
    return through(project, (*stage_names(project), *run.summary.later))


def planned_in_all(project: Project) -> int:
    """Return the number of episodes in all the stages."""
    earlier = (project.settings.tasks[name] for name in project.settings.training.curriculum)
    return sum(task.episodes for task in (*earlier, project.task))


def with_episodes(project: Project, episodes: int | None) -> Project:
    """Return the project with every stage of this length. None leaves each task its own."""
    if episodes is None:
        return project
    earlier = project.settings.training.curriculum
    changed = project.changed(episodes=episodes)
    return changed.replaced({("tasks", name, "episodes"): episodes for name in earlier})
