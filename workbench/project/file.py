"""The `.actrproj` file: one TOML text with a format number."""

import re
import tomllib
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from workbench.errors import FileError, SettingError, suggest
from workbench.files import MAX_TEXT_BYTES, read_text, shipped, storable, write_atomically
from workbench.project.examples import example_names, example_path
from workbench.project.formats import FORMAT, upgraded_rewards, upgraded_task
from workbench.project.project import Project
from workbench.project.schema import ProjectSettings
from workbench.project.toml_text import skeleton, updated_text, with_entry
from workbench.settings import validate
from workbench.tasks.pomdp.reader import POMDP_SUFFIX
from workbench.tasks.script.files import refuse_driver

SUFFIX = ".actrproj"
MAX_ENTRIES = 1_000_000
_RESULT_SUFFIX = re.compile(r"\.actr(?!proj$)[a-z]+")  # A plain model may end in .actr.

# Python cannot print such a number, and tomllib needs quadratic time and memory for such a key.
_EXCESS = re.compile(r"[=,\[]\s*+[+-]?[0-9]\w{30}|(?:\.[^.=,\n]*+){20}")


def open_project(name: str | Path) -> Project:
    """Open a project file, a plain ACT-R model or POMDP, or an example by its name.

    None of its code is run.

    Parameters
    ----------
    name
        A file, or one of `example_names()`.

    Returns
    -------
    Project
        The project, with its `path` unless it is an example.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> project.task_name
    '1-stim'
    """
    path = Path(name)
    if not path.is_file() and (example := example_path(str(name))):
        return replace(parse_project(read_text(example), example), name=example.stem)
    if not path.exists():
        remedy = suggest(str(name), example_names(), "Check the name and the folder.")
        raise FileError(path, f"There is no such file or example. {remedy}")
    if _RESULT_SUFFIX.fullmatch(path.suffix.lower()):
        remedy = "See it with `workbench show`, or open its project and click it under Runs."
        raise FileError(path, f"This is a stored result, which cannot be used here. {remedy}")
    text = read_text(path)
    if path.suffix.lower() in (SUFFIX, ".toml"):
        project = parse_project(text, path)
    elif path.suffix.lower() == POMDP_SUFFIX:
        project = _pomdp_project(text)
    else:
        refuse_driver(path, text)
        project = Project(ProjectSettings(model=text))
    return replace(project, name=storable(path.stem), path=path.absolute())


def _pomdp_project(text: str) -> Project:
    """Return the project for a plain POMDP file, whose episodes all run to the step cap."""
    settings = {
        "learning": {"step_cap": 50},
        "training": {"agent": "dual-policy"},
        "agents": {"dual-policy": {"u1": 200}},
        "tasks": {"pomdp": {"episodes": 100, "pomdp": text}},
    }
    return Project(validate(ProjectSettings, settings))


def new_project() -> Project:
    """Return a small project that already runs."""
    template = shipped("resources") / f"new{SUFFIX}"
    return parse_project(read_text(template), template)


def parse_project(text: str, path: object) -> Project:
    """Return the project in a TOML text. `path` is only for messages."""
    try:
        return Project(_read(text).settings, source=text)
    except FileError as error:
        raise FileError(path, error.problem, error.line, error.column) from None


class _Contents(NamedTuple):
    settings: ProjectSettings
    as_written: ProjectSettings  # What the same text would mean in the present format.
    format: int
    ignored: tuple[str, ...]  # The keys of settings that belong to another kind of task.


@lru_cache(maxsize=4)  # Each save compares the project with the text that it came from.
def _read(text: str) -> _Contents:
    _refuse_excess(skeleton(text))
    try:
        raw = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        cause, _, place = str(error).partition(" (at ")
        numbers = [int(n) for n in re.findall(r"\d+", place)] or [text.count("\n") + 1]
        problem = (
            f"The project is damaged ({cause:.100}). Mend it in a text editor, or use a backup."
        )
        raise FileError("", problem, *numbers) from None
    version = raw.pop("format", None)
    if type(version) is not int or version < 1:
        problem = f"This is not a project. One starts with the line: format = {FORMAT}"
        raise FileError("", problem)
    if version > FORMAT:
        problem = (
            f"A newer ACT-R Workbench saved this project (format {version}). Update to open it."
        )
        raise FileError("", problem, line_of_setting(text, "format"))
    if "model" not in raw and not _has_pomdp(raw.get("tasks")):
        raise FileError("", "The project has no model. Add model = '''...''' above the tables.")
    try:
        settings = written = validate(ProjectSettings, raw)
    except SettingError as error:
        raise FileError(
            "", str(error), line_of_setting(text, error.key or "training.task")
        ) from None
    if version < 3:
        tasks = {name: upgraded_task(task) for name, task in written.tasks.items()}
        upgraded = {"rewards": upgraded_rewards(written.rewards), "tasks": tasks}
        settings = written.model_copy(update=upgraded)
    ignored = tuple(
        f"tasks.{name}.{key}"
        for name, task in settings.tasks.items()
        for key in raw["tasks"][name]
        if key not in type(task).model_fields
    )
    return _Contents(settings, written, version, ignored)


def ignored_settings(project: Project) -> tuple[str, ...]:
    """Return the keys in the project's file that have no effect on a task of their kind."""
    return _read(project.source).ignored if project.source else ()


def _refuse_excess(bare: str) -> None:
    if bare.count("{") + bare.count("[") > MAX_ENTRIES:
        problem = f"The project is over the limit of {MAX_ENTRIES:,} trials, screens and tables."
        raise FileError("", f"{problem} Remove some.")
    if excess := _EXCESS.search(bare):
        problem = "A number or a key here is far too long. Mend it in a text editor."
        raise FileError("", problem, bare.count("\n", 0, excess.start()) + 1)


def _has_pomdp(tasks: Any) -> bool:
    listed = tasks.values() if isinstance(tasks, dict) else ()
    return any(isinstance(task, dict) and "pomdp" in task for task in listed)


def project_text(project: Project) -> str:
    """Return the project as TOML.

    What did not change stays as it was written, comments included.
    """
    text, new = project.source or f"format = {FORMAT}\nmodel = ''\n", project.settings
    if parse_project(text, project.name).settings == new:
        return text
    _, old, version, _ = _read(text)
    text = updated_text(text, old, new)
    if not new.model and all(task.uses("model") for task in new.tasks.values()):
        text = with_entry(text, "model", "")
    return text if version == FORMAT else with_entry(text, "format", FORMAT)


def save_project(project: Project, path: str | Path) -> Project:
    """Write a project to a file.

    Parameters
    ----------
    project
        The project.
    path
        The file. One that exists is replaced.

    Returns
    -------
    Project
        The project with that file as its `path`. Its results are then stored beside the file.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> workbench.save_project(project, "mine.actrproj").path.name
    'mine.actrproj'
    """
    path = Path(path)
    if path.suffix.lower() != SUFFIX:
        raise FileError(path, f"The name of a project must end in {SUFFIX}. Add that.")
    text = project_text(project)
    if parse_project(text, path) != project:
        raise FileError(path, "The project would not read back the same, so it was not saved.")
    data = text.encode(errors="replace")  # Half of a character must not keep work from being saved.
    if len(data) > MAX_TEXT_BYTES:
        problem = (
            f"The project is over the limit of {MAX_TEXT_BYTES // 2**20} MB, so it was not saved."
        )
        raise FileError(path, f"{problem} Delete some columns of its lexicons or its trials.")
    write_atomically(path, data)
    return replace(project, name=storable(path.stem), path=path.absolute(), source=data.decode())


def line_of_text(text: str, key: str, line: int) -> int:
    """Return the line of a project file that holds a line of its model, or of another long text."""
    *tables, name = key.split(".")
    opening = re.compile(rf"""^[ \t]*{name}[ \t]*=[ \t]*(?:('''|\"\"\")\n?)?""", re.MULTILINE)
    start = opening.search(text, _offset_of(text, tables))
    if start is None:
        return line
    return text.count("\n", 0, start.end()) + (line if start[1] else 1)


def line_of_setting(text: str, key: str) -> int:
    """Return the line that sets a dotted key, or failing that the nearest table above it."""
    return text.count("\n", 0, _offset_of(text, key.split("."))) + 1


def _offset_of(text: str, path: list[str]) -> int:
    found = 0
    for part in path:
        written = re.compile(
            rf"""(?:^|[\[.{{,])[ \t"']*+{re.escape(part[:200])}["' \t]*+[=\].]""", re.M
        )
        if match := written.search(text, found):
            found = match.end() - 1
    return found
