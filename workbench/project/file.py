"""The `.actrproj` file: one TOML text with a format number."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomlkit

from workbench.errors import FileError, SettingError, suggest
from workbench.files import read_text, shipped, write_atomically
from workbench.project.examples import example_names, example_path
from workbench.project.project import Project
from workbench.project.schema import ProjectSettings
from workbench.settings import validate
from workbench.tasks.pomdp.reader import POMDP_SUFFIX

SUFFIX = ".actrproj"
FORMAT = 1

_NEEDS_ESCAPES = re.compile(r"'''|[\x00-\x08\x0b-\x1f\x7f]")


def open_project(name: str | Path) -> Project:
    """Open a project file, a plain ACT-R model or POMDP, or an example by its name."""
    path = Path(name)
    if not path.is_file() and (example := example_path(str(name))):
        return replace(parse_project(read_text(example), example), name=example.stem)
    if not path.exists():
        remedy = suggest(str(name), example_names(), "Check the name and the folder.")
        raise FileError(path, f"There is no such file or example. {remedy}")
    text = read_text(path)
    if path.suffix.lower() in (SUFFIX, ".toml"):
        project = parse_project(text, path)
    elif path.suffix.lower() == POMDP_SUFFIX:
        project = _pomdp_project(text)
    else:
        project = Project(ProjectSettings(model=text))
    return replace(project, name=path.stem, path=path.absolute())


def _pomdp_project(text: str) -> Project:
    """The format cannot say where an episode ends, so each runs to the step cap."""
    settings = {
        "learning": {"step_cap": 50},
        "training": {"agent": "dual-policy"},
        "agents": {"dual-policy": {"u1": 200}},
        "tasks": {"pomdp": {"episodes": 100, "pomdp": text}},
    }
    return Project(validate(ProjectSettings, settings))


def new_project() -> Project:
    """A small project that already runs."""
    template = shipped("resources") / f"new{SUFFIX}"
    return parse_project(read_text(template), template)


def parse_project(text: str, path: object) -> Project:
    """`path` is only for messages."""
    try:
        raw = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        cause, _, place = str(error).partition(" (at ")
        numbers = [int(n) for n in re.findall(r"\d+", place)] or [text.count("\n") + 1]
        problem = (
            f"The project is damaged ({cause:.100}). Mend it in a text editor, or use a backup."
        )
        raise FileError(path, problem, *numbers) from None
    version = raw.pop("format", None)
    if type(version) is not int or version < 1:
        problem = f"This is not a project. One starts with the line: format = {FORMAT}"
        raise FileError(path, problem)
    if version > FORMAT:
        problem = (
            f"A newer ACT-R Workbench saved this project (format {version}). Update to open it."
        )
        raise FileError(path, problem, line_of_setting(text, "format"))
    if "model" not in raw and not _has_pomdp(raw.get("tasks")):
        raise FileError(path, "The project has no model. Add model = '''...''' above the tables.")
    try:
        return Project(validate(ProjectSettings, raw), source=text)
    except SettingError as error:
        raise FileError(
            path, str(error), line_of_setting(text, error.key or "training.task")
        ) from None


def _has_pomdp(tasks: Any) -> bool:
    listed = tasks.values() if isinstance(tasks, dict) else ()
    return any(isinstance(task, dict) and "pomdp" in task for task in listed)


def project_text(project: Project) -> str:
    """The project as TOML. What did not change stays as it was written, comments included."""
    source = project.source or f"format = {FORMAT}\nmodel = ''\n"
    old = parse_project(source, project.name).settings
    if old == project.settings:
        return source
    document = tomlkit.parse(source)
    _update(
        document,
        old.model_dump(mode="json"),
        project.settings.model_dump(mode="json"),
        project.settings.model_dump(mode="json", exclude_defaults=True),
    )
    if not _has_pomdp(document.get("tasks")):
        document.setdefault("model", "")
    return tomlkit.dumps(document)


def save_project(project: Project, path: str | Path) -> Project:
    """Write a project, and return it as it now is: with that file as its home."""
    path = Path(path)
    if path.suffix.lower() != SUFFIX:
        raise FileError(path, f"The name of a project must end in {SUFFIX}. Add that.")
    text = project_text(project)
    if parse_project(text, path) != project:
        raise FileError(path, "The project would not read back the same, so it was not saved.")
    write_atomically(path, text.encode())
    return replace(project, name=path.stem, path=path.absolute(), source=text)


def _update(table: Any, old: dict[str, Any], new: dict[str, Any], brief: dict[str, Any]) -> None:
    """Bring a TOML table from `old` to `new`. `brief` is `new` without default values."""
    for key in old.keys() - new.keys():
        table.pop(key, None)
    for key, value in new.items():
        if key in old and value == old[key]:
            continue
        if value is None:
            table.pop(key, None)
        elif isinstance(value, dict) and key in table:
            _update(table[key], old.get(key, {}), value, brief.get(key, {}))
        else:
            table[key] = _item(brief.get(key, {} if isinstance(value, dict) else value))


def _item(value: Any) -> Any:
    if isinstance(value, str) and "\n" in value and not _NEEDS_ESCAPES.search(value):
        return tomlkit.value(f"'''\n{value}'''")  # TOML drops that first line break.
    if isinstance(value, dict):
        return {key: _item(part) for key, part in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return _inline(value).multiline(True)
    return value


def _inline(value: Any) -> Any:
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(part) for key, part in value.items()})
        return table
    return value


def line_of_text(text: str, key: str, line: int) -> int:
    """The line of a project file that holds a line of its model, or of another long text."""
    *tables, name = key.split(".")
    opening = re.compile(rf"""^[ \t]*{name}[ \t]*=[ \t]*(?:('''|\"\"\")\n?)?""", re.MULTILINE)
    start = opening.search(text, _offset_of(text, tables))
    if start is None:
        return line
    return text.count("\n", 0, start.end()) + (line if start[1] else 1)


def line_of_setting(text: str, key: str) -> int:
    """The line that sets a dotted key, or failing that the nearest table above it."""
    return text.count("\n", 0, _offset_of(text, key.split("."))) + 1


def _offset_of(text: str, path: list[str]) -> int:
    found = 0
    for part in path:
        written = re.compile(rf"""(?:^|[\[.{{,])[ \t"']*{re.escape(part)}["' \t]*[=\].]""", re.M)
        if match := written.search(text, found):
            found = match.end() - 1
    return found
