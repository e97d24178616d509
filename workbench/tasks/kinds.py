"""The kinds of task, and which of them a project file's table describes."""

from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator

from workbench.tasks.pomdp.task import PomdpTask
from workbench.tasks.python.task import PythonTask
from workbench.tasks.script.task import ScriptTask
from workbench.tasks.table import TableTask
from workbench.tasks.task import Task

KINDS: tuple[type[Task], ...] = (TableTask, PythonTask, ScriptTask, PomdpTask)
# The settings of all kinds together.
TASK_FIELDS = {name: field for kind in KINDS for name, field in kind.model_fields.items()}
TASK_FIELDS |= TableTask.model_fields


def _of_its_kind(raw: Any) -> Any:
    """Build the kind of task whose text is given. Settings of other kinds play no part."""
    if isinstance(raw, Task):
        return raw
    if not isinstance(raw, dict):
        return TableTask.model_validate(raw)
    kind, *others = [kind for kind in KINDS if raw.get(kind.TEXT) is not None] or [TableTask]
    if others:
        raise ValueError(
            f"A task is either a {kind.TITLE} or a {others[0].TITLE}. Remove one of the two."
        )
    foreign = TASK_FIELDS.keys() - kind.model_fields.keys()
    return kind.model_validate({name: raw[name] for name in raw if name not in foreign})


AnyTask: TypeAlias = Annotated[
    TableTask | PythonTask | ScriptTask | PomdpTask, BeforeValidator(_of_its_kind)
]
