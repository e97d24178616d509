"""Renames something in a model, and wherever the project's settings and tables name it."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from workbench.engine.motor.keyboard import STROKES
from workbench.errors import WorkbenchError
from workbench.language.editing.renaming import rename_in_text
from workbench.language.values import Variable
from workbench.names import counted
from workbench.project.assistance import index_of, vocabulary_of
from workbench.project.lexicon import Lexicon, words_text
from workbench.project.lexicon_chunks import slot_value
from workbench.project.project import KeyPath, Project
from workbench.tasks.pages import symbolic_slots
from workbench.tasks.task import ModelTask

_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s"]+')
_LABEL = re.compile(r"(?<=\()(\s*)([^\s()]+)")
_FEATURES = (
    *(("learning", name) for name in ("observe", "stack", "node_label")),
    ("rewards", "goal_condition"),
)
_LINKS = ("learning", "node_children"), ("learning", "node_parent")  # These may be bare slots.


class Renaming(NamedTuple):
    changes: dict[KeyPath, Any]  # For `Project.replaced`.
    summary: str


def rename(
    project: Project, old: str, new: str, kind: str | None = None, rule: str | None = None
) -> Project:
    """Rename a rule, chunk, type, slot or variable, in the model and in the settings.

    Parameters
    ----------
    project
        The project, which is not changed.
    old, new
        The names.
    kind
        What to rename, such as "slot", if several things have the old name.
    rule
        A variable's rule, if several have a variable of that name.

    Returns
    -------
    Project
        The project with the new name.

    Raises
    ------
    WorkbenchError
        If the renaming could change what the model does.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> workbench.rename(project, "state", "phase").settings.learning.withheld
    ('goal.phase',)
    """
    return project.replaced(plan_renaming(project, old, new, kind, rule).changes)


def plan_renaming(
    project: Project, old: str, new: str, kind: str | None = None, rule: str | int | None = None
) -> Renaming:
    vocabulary = vocabulary_of(index_of(project))
    text, kinds, places = rename_in_text(project.model, old, new, vocabulary, kind, rule)
    names = _Names(old.lower(), new.lower(), kinds, {name.lower() for name in vocabulary.buffers})
    if (
        "chunk" in kinds
        and names.old in map(str.lower, STROKES)
        and _may_press(project, old.upper())
    ):
        raise WorkbenchError(
            f"{old} is also the name of a key, which this model may press. Nothing was renamed."
        )
    changes = {} if "variable" in kinds else dict(_changes(project, names))
    summary = f"Renamed {old} to {new} in {counted(places, 'place')}"
    if changes:
        summary += f", and in {', '.join('.'.join(path) for path in changes)}"
    return Renaming({("model",): text, **changes}, f"{summary}.")


def _may_press(project: Project, key: str) -> bool:
    requests = (c for rule in project.checked().model.productions for c in rule.acted("+"))
    tests = (test for request in requests if request.buffer == "MANUAL" for test in request.tests)
    return any(t.slot == "KEY" and (t.value == key or type(t.value) is Variable) for t in tests)


class _Names(NamedTuple):
    old: str
    new: str
    kinds: Collection[str]
    buffers: Collection[str]

    def of(self, kind: str, word: str) -> str:
        return self.new if kind in self.kinds and word.lower() == self.old else word

    def in_place(self, word: str) -> str | None:
        """Rename in a place such as goal.state. Return None if the word is no place."""
        buffer, dot, slot = word.partition(".")
        if not dot or buffer.lower().lstrip("=?") not in self.buffers:
            return None
        return word if buffer.startswith("?") else f"{buffer}.{self.of('slot', slot)}"

    def in_feature(self, feature: str) -> str:
        earlier = ["", ""]

        def renamed(found: re.Match[str]) -> str:
            (left, sign), word = earlier[-2:], found[0]
            earlier.append(word)
            is_value = sign[-1:] in ("=", "<", ">") and not left.startswith("?")
            return self.in_place(word) or (self.of("chunk", word) if is_value else word)

        return _WORD.sub(renamed, feature)

    def in_withheld(self, entry: str) -> str:
        rule, colon, place = entry.rpartition(":")
        return self.of("rule", rule.strip()) + colon + self.in_feature(place)

    def in_parameter(self, key: str) -> str:
        """Rename in a rule's parameter, such as RULE:u."""
        rule, colon, name = key.rpartition(":")
        return self.of("rule", rule) + colon + name

    def in_link(self, link: str) -> str:
        return self.in_place(link) or self.of("slot", link)

    def in_tree(self, tree: str) -> str:
        return _LABEL.sub(lambda found: found[1] + self.of("chunk", found[2]), tree)


def _changes(project: Project, names: _Names) -> Iterator[tuple[KeyPath, Any]]:
    settings = project.settings
    rewriters: dict[KeyPath, Callable[[str], str]] = {("learning", "withheld"): names.in_withheld}
    rewriters |= dict.fromkeys(_FEATURES, names.in_feature) | dict.fromkeys(_LINKS, names.in_link)
    for (group, name), rewrite in rewriters.items():
        old = getattr(getattr(settings, group), name)
        if (new := rewrite(old) if isinstance(old, str) else tuple(map(rewrite, old))) != old:
            yield (group, name), new
    listed = settings.experiment.free
    free = tuple(each.model_copy(update={"name": names.in_parameter(each.name)}) for each in listed)
    if free != listed:
        yield ("experiment", "free"), free
    for title, task in settings.tasks.items():
        if not isinstance(task, ModelTask):
            continue
        _check_task(title, task, names, project)
        for name in ("trials", "held_out") if "chunk" in names.kinds and task.scores_trees else ():
            old = getattr(task, name)
            new = tuple(
                trial.model_copy(update={"tree": names.in_tree(trial.tree)}) for trial in old
            )
            if new != old:
                yield ("tasks", title, name), new
    for title, lexicon in settings.lexicons.items():
        for name, value in _lexicon(title, lexicon, names).items():
            if value != getattr(lexicon, name):
                yield ("lexicons", title, name), value


def _check_task(title: str, task: ModelTask, names: _Names, project: Project) -> None:
    """Refuse if the name is in a task's columns or Python, which are not ours to rewrite."""
    mention = rf"""(["']){re.escape(names.old)}\1"""
    if "slot" in names.kinds:  # As in lab.set_goal(next_word=...)
        mention += rf"|[(,]\s*{re.escape(names.old.replace('-', '_'))}\s*=(?!=)"
    if "slot" in names.kinds and {names.old, names.new} & set(task.slot_names()):
        problem = "has a column of that name, which becomes a slot of what is seen"
    elif "chunk" in names.kinds and {names.old, names.new} & _symbols_shown(task, project):
        problem = "has that name in a column, which rules compare with chunks"
    elif task.code and re.search(mention, task.code, re.IGNORECASE):
        problem = f"has {names.old} in its Python"
    else:
        return
    raise WorkbenchError(
        f"The task {title} {problem}, so nothing was renamed. Change it there first."
    )


def _symbols_shown(task: ModelTask, project: Project) -> set[str]:
    symbolic = symbolic_slots(project.checked().model) if task.slot_names() else ()
    screens = [*task.screens, *(s for t in task.trials + task.held_out for s in (t, *t.screens))]
    cells = (cell for s in screens for item in (s, *s.also) for cell in item.slots.items())
    return {str(value).lower() for column, value in cells if column.upper() in symbolic}


def _lexicon(title: str, lexicon: Lexicon, names: _Names) -> dict[str, Any]:
    columns, rows, _ = lexicon.table
    strings = {0, *(columns.index(name.lower()) for name in lexicon.strings)}
    symbols = [at for at in range(len(columns)) if at not in strings and "chunk" in names.kinds]
    cells = {row[at].lower() for at in symbols for row in rows}
    is_held = names.old in cells and slot_value(names.old) == names.old.upper()
    is_taken = names.new in cells or ("slot" in names.kinds and names.new in columns)
    if is_taken or (is_held and slot_value(names.new) != names.new.upper()):
        raise WorkbenchError(f"{names.new} does not suit the lexicon {title}. Choose another name.")
    words = lexicon.words
    if is_held or ("slot" in names.kinds and names.old.upper() in lexicon.slots):
        renamed = (
            [names.of("chunk", c) if at in symbols else c for at, c in enumerate(row)]
            for row in rows
        )
        words = words_text([names.of("slot", column) for column in columns], renamed)
    renamed_strings = tuple(names.of("slot", name) for name in lexicon.strings)
    return {"type": names.of("type", lexicon.type), "strings": renamed_strings, "words": words}
