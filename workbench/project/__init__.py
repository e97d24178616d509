"""A project: a model with its tasks and settings, and the file that holds it."""

from workbench.project.examples import example_names
from workbench.project.file import SUFFIX, open_project, project_text, save_project
from workbench.project.project import Project

__all__ = ["SUFFIX", "Project", "example_names", "open_project", "project_text", "save_project"]
