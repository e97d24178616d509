"""What a project's tasks, lexicons and agent give its model, so that checks can allow for it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from workbench.engine.parameters import parameter_name
from workbench.engine.vision.features import text_features
from workbench.language.advice import ModelContext
from workbench.language.values import Value
from workbench.learning.agents import AGENTS
from workbench.project.lexicon_chunks import given_types
from workbench.project.project import Project
from workbench.project.same import Same
from workbench.tasks.task import ModelTask

_MOST_TRIALS = 2000  # A larger task is taken to show any word.
_NOT_SHOWN = ("key", "say", "color")


def surroundings(project: Project) -> ModelContext:
    """Those of all its tasks, as a rule may be written for any of them."""
    tasks = [task for task in project.settings.tasks.values() if isinstance(task, ModelTask)]
    shown = [_shown(Same(task)) for task in tasks]
    known = [words for words, _ in shown if words]
    needed = AGENTS[project.agent_name].model_parameters(
        project.agent_settings, project.checked().params
    )
    return ModelContext(
        words=frozenset().union(*known) if known and len(known) == len(tasks) else None,
        stimulus_slots=frozenset(slot.upper() for _, slots in shown for slot in slots),
        memory_slots=frozenset(
            slot for _, slots in given_types(project.settings.lexicons) for slot in slots
        ),
        switches=frozenset(parameter_name(name).upper() for name, on in needed.items() if on),
        has_code=any(task.code is not None for task in tasks),
    )


@lru_cache(maxsize=32)
def _shown(key: Same) -> tuple[frozenset[Value], tuple[str, ...]]:
    """The words that a task may show, and its further slots."""
    task = key.task
    if len(task.trials) + len(task.held_out) + len(task.screens) > _MOST_TRIALS:
        return frozenset(), task.slot_names()
    texts = set(_texts(task.model_dump(exclude_defaults=True, exclude={"measures", "advance"})))
    features = (feature for text in texts for feature in text_features(text, 0, 0, "", 1))
    return frozenset(feature.content["VALUE"] for feature in features), task.slot_names()


def _texts(setting: Any) -> Iterator[str]:
    if isinstance(setting, str):
        yield setting
    elif isinstance(setting, dict):
        yield from _texts([part for name, part in setting.items() if name not in _NOT_SHOWN])
    elif isinstance(setting, list | tuple):
        for part in setting:
            yield from _texts(part)
