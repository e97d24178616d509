"""A task's screens, made ready to be shown."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

from numpy.random import Generator

from workbench.engine.clock import ms
from workbench.engine.vision.features import CHARACTER_WIDTH, LINE_HEIGHT, Feature, centred
from workbench.engine.vision.items import (
    ButtonItem,
    LineItem,
    ScreenItem,
    ShapeItem,
    TextItem,
    View,
)
from workbench.language.model import Model
from workbench.language.values import Slots, Text
from workbench.tasks.schedule import BlockRun, Schedule
from workbench.tasks.screens import Item, Screen, Trial, spoken
from workbench.tasks.task import ModelTask
from workbench.tasks.trees import Tree, read_tree

NEXT_WORD = "space"
ANY_KEY = "ANY"  # Keys and spoken words are in lower case, so none of them is this.

_SHAPE_SIDE, _LINE_LENGTH, _BUTTON_SIZE = 30, 60, (60, 24)  # Pixels, unless a size is given.
_LINE_MARGIN = 2  # A click this near to a line counts.

Kind = Literal["screen", "word", "feedback", "gap", "instructions"]


class Target(NamedTuple):
    """A rectangle in which a click is a response."""

    response: str
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, slots=True)
class Page:
    """One screen of an episode, with what ends it and how a response to it is scored."""

    screen: Screen
    items: list[ScreenItem]
    timeout_ms: int  # Or 0 for none.
    turned_by: str | None  # The key or words that bring the next page. They need not be scored.
    kind: Kind = "screen"
    is_scored: bool = False
    expected: str | None = None  # The right key or words. If it is scored, None means no-go.
    hears: bool = False  # Whether speech is a response.
    targets: tuple[Target, ...] = ()  # From the front to the back.
    rewards: tuple[float | None, float | None] | None = None  # For a wrong key and the right one.
    if_wrong: "Page | None" = None  # Shown instead, unless the last answer was right.
    opens_trial: bool = False
    trial: Trial | None = None  # The one that it opens.
    tree: Tree | None = None  # What that trial should build.
    stimulus: str = ""  # All the text of that trial.


def timeout_ms(seconds: float) -> int:
    return max(1, ms(seconds)) if seconds else 0


class Pages:
    """The pages of each trial, and those of the screens that close every episode."""

    def __init__(self, task: ModelTask, eye_distance: int, symbolic: Collection[str] = ()) -> None:
        self._task, self._view, self._symbolic = task, View(0, 0, eye_distance), symbolic
        self._hears, self.has_clicks = task.has_spoken_answers, task.has_clicks
        self.schedule = Schedule(task)
        self._plain_word = cache(self._word)  # Sentences share most of their words.
        self._notice = cache(self._timed)
        self._made: dict[int, list[Page]] = {}  # By the trial's identity: it may be listed often.
        self.held_out = cache(lambda place: self._of_trial(task.held_out[place]))
        self.closing = [
            page
            for screen in task.screens
            for page in (self._page(screen), *(self._afterwards(True) if screen.answer else ()))
        ]

    def trial(self, place: int) -> list[Page]:
        """Return the pages of a trial. They are made at first use, as few may be drawn."""
        trial = self._task.trials[place]
        if (pages := self._made.get(id(trial))) is None:
            pages = self._made[id(trial)] = self._of_trial(trial)
        return pages

    def episode(self, random: Generator | None = None) -> list[Page]:
        return self.of(self.schedule.passes(random))

    def of(self, passes: list[BlockRun]) -> list[Page]:
        pages = []
        for _, _, instructions, trials in passes:
            if instructions:
                pages.append(self._spaced(Screen(text=instructions), "instructions"))
            for place in trials:
                pages += self.trial(place)
        return pages + self.closing

    def every_feature(self) -> list[Feature]:
        trials = map(self.trial, range(len(self._task.trials)))
        held_out = map(self.held_out, range(len(self._task.held_out)))
        notices = self.of([BlockRun("", 1, block.instructions, []) for block in self._task.blocks])
        pages = [page for group in (*trials, *held_out, notices) for page in group]
        pages += [page.if_wrong for page in pages if page.if_wrong]
        return [feature for page in pages for feature in self.features(page)]

    def features(self, page: Page) -> list[Feature]:
        return [feature for item in page.items for feature in item.features(self._view)]

    def _page(self, screen: Screen, reward: float | None = None) -> Page:
        task = self._task
        expected = None if screen.is_no_go else screen.answer
        rewards = task.reward_wrong, task.reward_right if reward is None else reward
        takes_clicks = screen.is_no_go or not (screen.key or screen.say)
        return Page(
            screen,
            items_of(task, screen, self._symbolic),
            timeout_ms(task.timeout_of(screen)),
            self._turned_by(expected),
            is_scored=screen.answer is not None,
            expected=expected,
            hears=self._hears and (screen.is_no_go or not (screen.key or screen.click)),
            targets=targets_of(task, screen) if self.has_clicks and takes_clicks else (),
            rewards=rewards if screen.answer and rewards != (None, None) else None,
        )

    def _turned_by(self, key: str | None) -> str | None:
        return {"correct-key": key, "any-key": ANY_KEY, "time": None}[self._task.advance]

    def _spaced(self, screen: Screen, kind: Kind) -> Page:
        turned_by = self._turned_by(NEXT_WORD)
        return replace(self._page(screen), turned_by=turned_by, kind=kind, hears=False, targets=())

    def _timed(self, text: str, seconds: float, kind: Kind) -> Page:
        return replace(self._page(Screen(text=text, timeout=seconds)), turned_by=None, kind=kind)

    def _word(
        self, word: str, x: int | None, y: int | None, color: str, timeout: float | None
    ) -> Page:
        return self._spaced(Screen(text=word, x=x, y=y, color=color, timeout=timeout), "word")

    def _words(self, trial: Trial) -> list[Page]:
        task, words, x = self._task, trial.word_list(), trial.x
        if task.moving_window and x is None:
            x, _ = centred(" ".join(words), task.centre_x, task.centre_y)
        pages = []
        for word in words:
            page = self._plain_word(word, x, trial.y, trial.color, trial.timeout)
            if trial.slots:
                page = self._spaced(page.screen.model_copy(update={"slots": trial.slots}), "word")
            pages.append(page)
            if task.moving_window and x is not None:
                x += CHARACTER_WIDTH * (len(word) + 1)
        return pages

    def _afterwards(self, is_scored: bool, feedback: str = "") -> list[Page]:
        task, pages = self._task, []
        if feedback:
            pages.append(self._notice(feedback, task.feedback_time, "feedback"))
        elif is_scored and (task.feedback_right or task.feedback_wrong):
            right = self._notice(task.feedback_right, task.feedback_time, "feedback")
            wrong = self._notice(task.feedback_wrong, task.feedback_time, "feedback")
            pages.append(replace(right, if_wrong=wrong))
        return [*pages, self._notice("", task.gap, "gap")] if task.gap else pages

    def _of_trial(self, written: Trial) -> list[Page]:
        trial = written.as_scored()
        screens = [
            *(self._page(screen, trial.reward) for screen in trial.screens),
            *self._words(trial),
            *([self._page(trial, trial.reward)] if trial.has_own_screen() else []),
        ]
        is_scored = any(page.is_scored for page in screens)
        first, *rest = screens + self._afterwards(is_scored, trial.feedback)
        tree = read_tree(trial.tree).folded() if trial.tree else None
        stimulus = " ".join(trial.stimulus())
        return [replace(first, opens_trial=True, trial=trial, tree=tree, stimulus=stimulus), *rest]


def symbolic_slots(model: Model) -> frozenset[str]:
    """Return the slots of what is seen that rules compare with bare words, not with strings."""
    return frozenset(
        test.slot
        for rule in model.productions
        for clause in rule.clauses
        if clause.buffer in ("VISUAL", "VISUAL-LOCATION")
        for test in clause.tests
        if type(test.slot) is str and type(test.value) is str
    )


def items_of(task: ModelTask, screen: Screen, symbolic: Collection[str] = ()) -> list[ScreenItem]:
    """Return what a screen puts in the task's window."""
    shown: list[ScreenItem] = []
    for item in (screen, *screen.also):
        for part in _placed(task, item):
            part.slots = _slots(item.slots, symbolic)
            shown.append(part)
    return shown


def targets_of(task: ModelTask, screen: Screen) -> tuple[Target, ...]:
    """Return where each item of a screen can be clicked, from the front to the back."""
    targets = []
    for item in (item for item in (screen, *screen.also) if item.label):
        _, x, y, _, shape, width, height, _ = _placed(task, item)[0].drawing()
        (left, right), (top, bottom) = sorted((x, x + width)), sorted((y, y + height))
        margin = _LINE_MARGIN if shape == "line" else 0
        box = left - margin, top - margin, right + margin, bottom + margin
        targets.append(Target(spoken(item.label), *box))
    return tuple(reversed(targets))


def clicked(targets: tuple[Target, ...], x: float, y: float) -> str | None:
    """Return the response that a click at a place gives, if any."""
    hits = (t.response for t in targets if t.left <= x <= t.right and t.top <= y <= t.bottom)
    return next(hits, None)


def _placed(task: ModelTask, item: Item) -> list[ScreenItem]:
    """Return an item as the engine's: its shape, if it has one, and then its text."""
    text = normalize("NFC", item.text)  # Or an accent would be a thing to see by itself.
    color = item.color.upper()
    if item.shape is None:
        x, y = centred(text, task.centre_x, task.centre_y)
        x, y = x if item.x is None else item.x, y if item.y is None else item.y
        return [TextItem(text, x, y, color)] if text else []
    width, height = _size(item, text)
    x = task.centre_x - round(width / 2) if item.x is None else item.x
    y = task.centre_y - round(height / 2) if item.y is None else item.y
    if item.shape == "button":
        color = "GRAY" if color == "BLACK" else color  # Its text is black.
        return [ButtonItem(text, x, y, width, height, color, _leave_to_the_task)]
    shape: ScreenItem = (
        LineItem((x, y), (x + width, y + height), color)
        if item.shape == "line"
        else ShapeItem(item.shape.upper(), x, y, width, height, color)
    )
    corner = centred(text, x + round(width / 2), y + round(height / 2))
    ink = "WHITE" if color == "BLACK" and item.shape != "line" else "BLACK"
    return [shape, TextItem(text, *corner, ink)] if text else [shape]


def _size(item: Item, text: str) -> tuple[int, int]:
    if item.shape == "line":
        width, height = 0 if item.height else _LINE_LENGTH, 0
    elif item.shape == "button":
        lines = text.split("\n")
        width = max(_BUTTON_SIZE[0], CHARACTER_WIDTH * (max(map(len, lines)) + 2))
        height = _BUTTON_SIZE[1] + LINE_HEIGHT * (len(lines) - 1)
    else:
        width = height = item.width or item.height or _SHAPE_SIDE
    return (
        width if item.width is None else item.width,
        height if item.height is None else item.height,
    )


def _leave_to_the_task() -> None:
    """Do nothing when a button is pressed, as the presenter hears of every click."""


def _slots(columns: Mapping[str, Any], symbolic: Collection[str]) -> Slots:
    slots: Slots = {}
    for name, value in columns.items():
        slot = name.upper()
        if not isinstance(value, str):
            slots[slot] = value
        elif value and slot not in symbolic:
            slots[slot] = Text(value)
        elif value.upper() not in ("", "NIL"):
            slots[slot] = value.upper()
    return slots
