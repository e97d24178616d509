"""A curriculum as a list of projects, one for each stage."""

from collections.abc import Sequence

from workbench.project import Project
from workbench.training.runs.run import Run


def stage_names(project: Project) -> tuple[str, ...]:
    """The tasks in the order of training. The chosen one is last."""
    return (*project.settings.training.curriculum, project.task_name)


def through(project: Project, tasks: Sequence[str]) -> Project:
    """The project that trains on these tasks in turn."""
    if tuple(tasks) == stage_names(project):
        return project
    return project.replaced(
        {("training", "curriculum"): tuple(tasks[:-1]), ("training", "task"): tasks[-1]}
    )


def whole_project(run: Run) -> Project:
    """A stage's own project ends with that stage. This one goes on to the last."""
    project = run.project
    return through(project, (*stage_names(project), *run.summary.later))


def planned_in_all(project: Project) -> int:
    """The episodes of all its stages."""
    earlier = (project.settings.tasks[name] for name in project.settings.training.curriculum)
    return sum(task.episodes for task in (*earlier, project.task))


def with_episodes(project: Project, episodes: int | None) -> Project:
    """The project with every stage of this length. None leaves each task its own."""
    if episodes is None:
        return project
    earlier = project.settings.training.curriculum
    changed = project.changed(episodes=episodes)
    return changed.replaced({("tasks", name, "episodes"): episodes for name in earlier})
