"""Warnings about responses that never came, and about responses that were not scored."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from workbench.names import counted
from workbench.tasks.screens import NO_RESPONSE
from workbench.tasks.task import ModelTask

Rows = Sequence[tuple[Any, ...]]

_MOST_NAMED = 3


def response_warnings(task: ModelTask, columns: Sequence[str], rows: Rows) -> Iterator[str]:
    """Yield those that a trial table with these columns calls for."""
    if "key" in columns and "correct_key" in columns:
        yield from _never_answered(task, columns, rows)
    if task.HAS_FIXED_COLUMNS:
        yield from _not_scored(columns, rows)


def _never_answered(task: ModelTask, columns: Sequence[str], rows: Rows) -> Iterator[str]:
    at, key_at = columns.index("correct_key"), columns.index("key")
    asked = {str(row[at]) for row in rows if row[at] is not None}
    answered = {str(row[at]) for row in rows if row[key_at] is not None}
    words = asked.intersection(screen.say for screen in task.every_screen())
    keys = asked - words - {NO_RESPONSE}
    if keys and keys.isdisjoint(answered):
        yield "The model pressed no key on any trial that asks for one. Run it to see why."
    if words and words.isdisjoint(answered):
        yield "The model said nothing on any trial that asks for words. Run it to see why."


def _not_scored(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    """A row with no word and no score stands for a whole trial that has no answer."""
    key, word, correct, condition, stimulus = (
        itemgetter(columns.index(name)) for name in "key word correct condition stimulus".split()
    )
    unscored = [r for r in rows if correct(r) is None and word(r) is None and key(r) is not None]
    if unscored and any(correct(row) is not None for row in rows):
        names = list(dict.fromkeys(f"“{condition(r) or stimulus(r):.30}”" for r in unscored))
        listed = ", ".join(names[:_MOST_NAMED]) + " and others" * (len(names) > _MOST_NAMED)
        yield (
            f"Participants responded on {counted(len(unscored), 'trial')} with no right answer"
            f" ({listed}). Such trials are not scored, so accuracy leaves them out. To score them,"
            " give each a correct key or words, or the key none if no response is right."
        )
