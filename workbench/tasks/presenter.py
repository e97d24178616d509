"""Shows a task's screens to a running model, and scores its responses and its trees."""

from collections.abc import Callable, Iterator

from numpy.random import Generator

from workbench.engine import Simulation
from workbench.engine.audio.module import Audio
from workbench.engine.clock import MAX, Event
from workbench.engine.speech import Speech
from workbench.engine.vision.features import Feature
from workbench.engine.vision.items import Drawing
from workbench.engine.vision.screen import Window
from workbench.tasks.pages import (
    ANY_KEY,
    NEXT_WORD,
    Page,
    Pages,
    clicked,
    symbolic_slots,
    timeout_ms,
)
from workbench.tasks.people import Row
from workbench.tasks.records import Answer, trial_rows
from workbench.tasks.schedule import BlockRun
from workbench.tasks.screens import sound_of, spoken
from workbench.tasks.task import ModelTask
from workbench.tasks.trees import StructureReader, StructureSlots, Tree

NO_STRUCTURE = StructureSlots()
_EDGE = 1_000_000  # A task's window covers the screen.
_GRACE_STEP_MS = 100
_MOST_GRACE = 20  # Times the time-out, as a model that loops is at work for ever.


class Presenter:
    """Shows a table task to a model. Call `start` after each reset, and run it with `advance`.

    With `ends`, the last screen times out too, which sets `timed_out`. Otherwise it stays up, as
    in ACT-R, though a response after its time-out still does not count.

    Of an episode's `trials`, each comes to be `correct`, `wrong` or `missed`: left unanswered.
    """

    # Python slows down on an object with as many plain attributes as this.
    __slots__ = (
        "_all",
        "_answers",
        "_clock",
        "_ends",
        "_grace_ms",
        "_is_open",
        "_onsets",
        "_page",
        "_pages",
        "_passes",
        "_scored",
        "_scores",
        "_simulation",
        "_timeout",
        "_tree",
        "_tree_scores",
        "_undrawn",
        "_vision",
        "_was_right",
        "_window",
        "advance",
        "correct",
        "earned",
        "is_patient",
        "missed",
        "payments",
        "presses",
        "rewards_rules",
        "screen",
        "structure",
        "symbolic",
        "task",
        "timed_out",
        "timeout_ms",
        "trials",
        "utterances",
        "wrong",
    )  # fmt: skip

    def __init__(
        self,
        task: ModelTask,
        simulation: Simulation,
        ends: bool = False,
        structure_slots: StructureSlots = NO_STRUCTURE,
    ) -> None:
        self.task = task
        self.advance: Callable[..., str] = simulation.advance  # A script must get its turns.
        self.structure = StructureReader(simulation, structure_slots)
        self.timeout_ms = timeout_ms(task.timeout)
        self.rewards_rules = simulation.program.params.ul  # Whether ACT-R hears of rewards.
        self.symbolic = symbolic_slots(simulation.program.model)
        self._simulation, self._ends = simulation, ends
        self._clock, self._vision = simulation.clock, simulation.vision
        self._all = Pages(task, simulation.vision.distance, self.symbolic)
        self._window = Window(x=0, y=0, width=_EDGE, height=_EDGE)
        self._undrawn = self._episode(None)
        # This episode's, and how many answers it scores.
        self._passes, self._pages, self.trials = self._undrawn
        self._page = self._pages[0] if self._pages else None
        self._scored = range(len(self._pages))  # The answers to other pages are not scored.
        self.screen = self._grace_ms = 0
        self.is_patient = False  # Whether a time-out waits for a model that is still at work.
        self._forget()
        if self._pages or task.held_out or task.code:  # ACT-R's window brings its devices.
            mouse = (
                ["MOUSE"] if simulation.program.params.needs_mouse or self._all.has_clicks else []
            )
            simulation.core.devices.update(["KEYBOARD", "MICROPHONE", *mouse])
        simulation.motor.on_key = self._on_key
        simulation.motor.on_click = self._on_click
        simulation.module(Speech).on_speech = self._on_speech

    def _forget(self) -> None:
        self.timed_out = self._was_right = False
        self.correct = self.wrong = self.missed = self.payments = 0
        self.earned = 0.0
        self.presses: list[tuple[int, str]] = []
        self.utterances: list[tuple[int, str]] = []
        self._onsets: list[int] = []
        self._answers: dict[int, Answer] = {}  # These two are by the place of the page.
        self._scores: dict[int, bool] = {}
        self._is_open = False  # Whether the present page has yet to be judged.
        self._tree_scores: list[bool] = []
        self._timeout: Event | None = None
        self._tree: Tree | None = None  # What the model should now be building.

    @property
    def unanswered(self) -> int:
        """How many of the episode's trials are still to be scored."""
        return self.trials - self.correct - self.wrong - self.missed

    @property
    def awaits_answer(self) -> bool:
        """Whether the present screen is scored, and has had no response yet."""
        return self._is_open

    @property
    def awaits_speech(self) -> bool:
        """Whether the response that is due is a spoken one."""
        return bool(self._is_open and self._page and self._page.screen.say)

    @property
    def draws(self) -> bool:
        """Whether episodes may differ in what they show."""
        return self._all.schedule.is_random

    @property
    def pays(self) -> bool:
        """Whether the task has rewards of its own."""
        task = self.task
        own = (trial.reward for trial in (*task.trials, *task.held_out))
        return any((task.reward_right, task.reward_wrong, *own))

    @property
    def is_over(self) -> bool:
        """Whether no more responses are awaited."""
        page = self._page
        if self.timed_out or page is None:
            return True
        if self.screen + 1 < len(self._pages):
            return False
        asks = page.kind in ("screen", "word") and (page.is_scored or not self._all.closing)
        awaits = self._tree is not None or (asks and self.screen not in self._answers)
        return not awaits or self._is_late()

    def every_feature(self) -> list[Feature] | None:
        """Return whatever this task can put on the screen, if that can be known."""
        return self._all.every_feature()

    def on_screen(self) -> list[Drawing]:
        """Return the items now shown that have text."""
        return [drawing for drawing in self._vision.screen.drawings() if drawing.text]

    def rows(self) -> Iterator[Row]:
        """Yield the episode so far, as rows of a trial table."""
        closing, scores = len(self._pages) - len(self._all.closing), self._scores
        if self._is_open and (self._is_late() or self._clock.is_idle()):  # No response can come.
            scores = scores | {self.screen: self._pages[self.screen].expected is None}
        shown = self._pages, self._onsets, self._answers, scores, self._tree_scores
        return trial_rows(self._passes, closing, *shown, self.task.used_properties())

    def verdicts(self) -> Iterator[tuple[str, bool]]:
        """Yield the stimulus of each scored answer, in words, and whether it was right."""
        stimulus = ""
        trees = iter(self._tree_scores)
        for at, page in enumerate(self._pages[: len(self._onsets)]):
            if page.trial:
                stimulus = page.stimulus
            if at in self._scores:
                is_closing = at >= len(self._pages) - len(self._all.closing)
                yield page.screen.label if is_closing else stimulus, self._scores[at]
            if page.tree and at in self._scored:
                yield stimulus, next(trees, False)

    def verdicts_after(self, right: int, failed: int) -> list[bool]:
        """Return whether each answer was right, of those judged since these were the counts."""
        return [True] * (self.correct - right) + [False] * (self.wrong + self.missed - failed)

    def start(self, random: Generator | None = None) -> None:
        """Begin an episode. Without a `random` to draw trials with, it has the first ones."""
        draws = random is not None and self._all.schedule.is_random
        self._passes, self._pages, self.trials = self._episode(random) if draws else self._undrawn
        self._begin(range(len(self._pages)))

    def close(self) -> None:
        """Let go of whatever an unfinished episode holds."""

    def held_out_starts(self) -> range:
        """Return the numbers with which `start_held_out` shows every held-out trial."""
        return range(0, len(self.task.held_out), 1 if self.draws else self._usual_length())

    def start_held_out(self, number: int, random: Generator) -> None:
        """Begin an episode of held-out trials with this one. Only they are scored.

        It has as many as a usual episode, if there are enough. The others are drawn if the task
        draws or shuffles, and are otherwise those that follow in the list.
        """
        if not 0 <= number < (count := len(self.task.held_out)):
            raise ValueError(f"There is no held-out trial {number}: the task has {count}, from 0.")
        length = self._usual_length()
        places = list(range(number, min(number + length, count)))
        if self.draws:
            steps = random.choice(count - 1, min(length, count) - 1, replace=False).tolist()
            places = [number, *((number + 1 + step) % count for step in steps)]
        before = self._all.trial(0) if len(places) == 1 < length else []  # So it is not alone.
        own = [page for place in places for page in self._all.held_out(place)]
        self._passes, self._pages = [], before + own + self._all.closing
        self.trials = _count_answers(own)
        self._begin(range(len(before), len(before) + len(own)))

    def _usual_length(self) -> int:
        return max(1, sum(len(each.trials) for each in self._undrawn[0]))

    def give_up(self) -> None:
        """End the episode. Every trial that is not yet answered is missed."""
        self._is_open, self._tree = False, None
        self.missed += self.unanswered

    def hand_in(self) -> None:
        """Score the structure built in the present trial, if that trial has a tree."""
        if self._tree is not None:
            is_right = [tree.folded() for tree in self.structure.trees()] == [self._tree]
            self._score(is_right)
            self._tree_scores.append(is_right)
            self._tree = None

    def pay(self, reward: float | None) -> None:
        """Give one of the task's rewards."""
        if reward is not None:
            self.earned += reward
            self.payments += 1
            if self.rewards_rules:
                self._simulation.procedural.utilities.trigger_reward(reward)

    def _episode(self, random: Generator | None) -> tuple[list[BlockRun], list[Page], int]:
        passes = self._all.schedule.passes(random)
        pages = self._all.of(passes)
        return passes, pages, _count_answers(pages)

    def _begin(self, scored: range) -> None:
        self._scored = scored
        self._forget()
        if self._pages:
            self._open_window()
            self._show(0)

    def _open_window(self) -> None:
        self._window.items = ()
        self._vision.screen.install(self._window)

    def _show(self, screen: int, is_reset: bool = False) -> None:
        page = self._pages[screen]
        if self._is_open:
            self._close(None)
        if page.opens_trial:
            self.hand_in()
            if self.task.reset_model and screen and not is_reset:
                self._clock.after(0, self._reset_and_show, screen, MAX)
                return
            self.structure.begin()
            self._tree = page.tree if screen in self._scored else None
        if page.if_wrong and not self._was_right:
            page = page.if_wrong
        self._page, self.screen, self._is_open = page, screen, page.is_scored
        self._onsets.append(self._clock.now)
        self._window.show(page.items)
        if page.screen.sound:
            self.play(page.screen.sound, page.screen.tone_time)
        if self._timeout:
            self._clock.cancel(self._timeout)
        self._grace_ms = 0
        if not (timeout := page.timeout_ms):
            self._timeout = None
        elif self.is_patient and (page.expected or (page.kind == "word" and page.turned_by)):
            self._timeout = self._clock.maintain(timeout, self._time_out_patiently, timeout, MAX)
        elif screen + 1 < len(self._pages):
            self._timeout = self._clock.maintain(timeout, self._show, screen + 1, MAX)
        elif self._ends:
            self._timeout = self._clock.after(timeout, self._end, None, MAX)

    def _reset_and_show(self, screen: int) -> None:
        self.reset_model()
        self._show(screen, True)

    def reset_model(self) -> None:
        """Reset the model in the midst of an episode. Its window is then empty."""
        self._simulation.reset_in_run()
        self._open_window()

    def play(self, sound: str, tone_time: float) -> None:
        """Play words, a digit, or a tone such as "800 Hz"."""
        audio = self._simulation.module(Audio)
        match sound_of(sound):
            case _, str(words):
                audio.new_word_sound(words)
            case "tone", int(frequency) | float(frequency):
                audio.new_tone_sound(frequency, tone_time)
            case _, int(digit):
                audio.new_digit_sound(digit)

    def _time_out_patiently(self, timeout: int) -> None:
        clock, screen = self._clock, self.screen
        is_at_work = screen not in self._answers and not clock.is_idle()
        if is_at_work and self._grace_ms < _MOST_GRACE * timeout:
            self._grace_ms += _GRACE_STEP_MS
            self._timeout = clock.maintain(_GRACE_STEP_MS, self._time_out_patiently, timeout, MAX)
        elif screen + 1 < len(self._pages):
            self._show(screen + 1)
        elif self._ends:
            self._end(None)

    def _end(self, _: None) -> None:
        self.timed_out = True
        if self._is_open:
            self._close(None)

    def _is_late(self) -> bool:
        limit = self._page.timeout_ms if self._page and self._onsets else 0
        return limit > 0 and self._clock.now >= self._onsets[-1] + limit + self._grace_ms

    def _on_key(self, key: str) -> None:
        self.presses.append((self._clock.now, key))
        if (page := self._page) and not (page.screen.say or page.screen.click):
            self._take(page, key)

    def _on_speech(self, words: str) -> None:
        self.utterances.append((self._clock.now, words))
        if (page := self._page) and page.hears:
            self._take(page, spoken(words))

    def _on_click(self, x: float, y: float) -> None:
        if (page := self._page) and (label := clicked(page.targets, x, y)):
            self._take(page, label)

    def _take(self, page: Page, response: str) -> None:
        """Take a response. Only the first counts, except that a word is read until it goes."""
        screen = self.screen
        is_last = screen + 1 == len(self._pages)
        if is_last and self._is_late():
            return
        counts = page.is_scored or page.turned_by != NEXT_WORD or response == NEXT_WORD
        if counts and screen not in self._answers:
            self._answers[screen] = Answer(response, self._clock.now)
            if self._is_open:
                self._close(response)
        if page.turned_by in (response, ANY_KEY) and not is_last:
            self._show(screen + 1)

    def _close(self, response: str | None) -> None:
        """Judge the present page, by its response or for having had none."""
        page = self._pages[self.screen]
        self._is_open = False
        self._was_right = is_right = response == page.expected
        if self.screen not in self._scored:  # Its feedback is all that follows.
            return
        self._scores[self.screen] = is_right
        if is_right or response is not None:
            self._score(is_right)
        else:
            self.missed += 1
        if page.rewards:
            self.pay(page.rewards[is_right])

    def _score(self, is_right: bool) -> None:
        if is_right:
            self.correct += 1
        else:
            self.wrong += 1


def _count_answers(pages: list[Page]) -> int:
    return sum(page.is_scored + (page.tree is not None) for page in pages)
