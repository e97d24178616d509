"""The command that renames something in a model."""

from enum import StrEnum
from typing import Annotated

import typer

from workbench.cli.common import File, tell
from workbench.language.editing.renaming import KINDS
from workbench.project import open_project
from workbench.project.locking import write_back
from workbench.project.renaming import plan_renaming

Kind = StrEnum("Kind", KINDS)  # type: ignore[misc]


def rename(
    file: File,
    old: Annotated[str, typer.Argument(metavar="OLD", help="The name as it is.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="What it shall be.")],
    kind: Annotated[Kind | None, typer.Option(help="What OLD is, if it is several things.")] = None,
    rule: Annotated[
        str | None, typer.Option(metavar="NAME", help="The rule that a variable is in.")
    ] = None,
) -> None:
    """Rename a rule, chunk, chunk type, slot or variable, in the model and in the settings."""
    project = open_project(file)
    changes, summary = plan_renaming(project, old, new, kind and kind.value, rule)
    write_back(project, project.replaced(changes))
    tell(summary)
