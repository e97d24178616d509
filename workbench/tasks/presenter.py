"""Shows a task's screens to a running model, and scores its key presses and its trees."""

from collections.abc import Iterator

from numpy.random import Generator

from workbench.engine import Simulation
from workbench.engine.clock import MAX, Event
from workbench.engine.vision.features import Feature
from workbench.tasks.pages import ANY_KEY, Page, Pages, timeout_ms
from workbench.tasks.records import Row, trial_rows
from workbench.tasks.schedule import Pass
from workbench.tasks.stimuli import symbolic_slots
from workbench.tasks.structure import Holders, Structure
from workbench.tasks.task import Task
from workbench.tasks.trees import Tree

NOWHERE = Holders()


class Presenter:
    """Call `start` after each reset of the simulation.

    With `ends`, the last screen times out too, which sets `timed_out`.
    Otherwise it stays up, as in ACT-R.
    """

    # Python slows down on an object with as many plain attributes as this.
    __slots__ = (
        "_all", "_answered", "_clock", "_ends", "_owed", "_page", "_pages", "_passes", "_scored",
        "_shown", "_simulation", "_timeout", "_tree", "_tree_scores", "_undrawn", "_vision",
        "_was_right", "correct", "earned", "payments", "presses", "rewards_rules", "screen",
        "structure", "symbolic", "task", "timed_out", "timeout_ms", "trials", "wrong",
    )  # fmt: skip

    def __init__(
        self, task: Task, simulation: Simulation, ends: bool = False, holders: Holders = NOWHERE
    ) -> None:
        self.task = task
        self.structure = Structure(simulation, holders)
        self.timeout_ms = timeout_ms(task.timeout)
        self.rewards_rules = simulation.program.params.ul  # Whether ACT-R hears of rewards.
        self.symbolic = symbolic_slots(simulation.program.model)
        self._simulation, self._ends = simulation, ends
        self._clock, self._vision = simulation.clock, simulation.vision
        self._all = Pages(task, simulation.vision.distance, self.symbolic)
        self._undrawn = self._episode(None)
        # This episode's, and how many answers it scores.
        self._passes, self._pages, self.trials = self._undrawn
        self._page = self._pages[0] if self._pages else None
        self._scored = len(self._pages)  # The keys of later pages are not scored.
        self._answered = self._was_right = False
        self.screen = 0
        self._forget()
        if self._pages or task.held_out or task.python:  # ACT-R's window brings its devices.
            mouse = ["MOUSE"] if simulation.program.params.needs_mouse else []
            simulation.core.devices.update(["KEYBOARD", "MICROPHONE", *mouse])
        simulation.motor.on_key = self._on_key

    def _forget(self) -> None:
        self.timed_out = False
        self.correct = self.wrong = self.payments = 0
        self.earned = 0.0
        self.presses: list[tuple[int, str]] = []
        self._shown: list[tuple[int, int]] = []  # Each page's onset, and the presses before it.
        self._tree_scores: list[bool] = []
        self._timeout: Event | None = None
        self._tree: Tree | None = None  # What the model should now be building.
        self._owed: tuple[float | None, float | None] | None = None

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
        if self.screen + 1 < len(self._pages) or self._tree is not None:
            return False
        asks = page.kind in ("screen", "word") and (page.is_scored or not self._all.closing)
        return not asks or len(self.presses) > self._shown[-1][1]

    def every_feature(self) -> list[Feature] | None:
        """Whatever this task can put on the screen, if that can be known."""
        return self._all.every_feature()

    def on_screen(self) -> list[tuple[str, int, int, str]]:
        """The text now shown, with its top left corner and its colour."""
        items = self.task.layout(self._page.screen) if self._page else []
        return [item for item in items if item[0]]

    def rows(self) -> Iterator[Row]:
        """The episode so far, as rows of a trial table."""
        closing = len(self._pages) - len(self._all.closing)
        shown = self._pages, self._shown, self.presses, self._tree_scores
        return trial_rows(self._passes, closing, *shown)

    def start(self, random: Generator | None = None) -> None:
        """Begin an episode. Without a `random` to draw trials with, it has the first ones."""
        draws = random is not None and self._all.schedule.is_random
        self._passes, self._pages, self.trials = self._episode(random) if draws else self._undrawn
        self._begin(len(self._pages))

    def start_held_out(self, number: int) -> None:
        """Begin an episode with one held-out trial. The screens that follow it are not scored."""
        if not 0 <= number < (count := len(self._all.held_out)):
            raise ValueError(f"There is no held-out trial {number}: the task has {count}, from 0.")
        trial = self._all.held_out[number]
        self._passes, self._pages, self.trials = [], trial + self._all.closing, _answers(trial)
        self._begin(len(trial))

    def hand_in(self) -> None:
        """Score the structure built in the present trial, if that trial has a tree."""
        if self._tree is not None:
            is_right = [tree.folded() for tree in self.structure.trees()] == [self._tree]
            self._score(is_right)
            self._tree_scores.append(is_right)
            self._tree = None

    def pay(self, reward: float | None) -> None:
        """Give one of the task's rewards."""
        self._owed = None
        if reward is not None:
            self.earned += reward
            self.payments += 1
            if self.rewards_rules:
                self._simulation.procedural.utilities.trigger_reward(reward)

    def _episode(self, random: Generator | None) -> tuple[list[Pass], list[Page], int]:
        passes = self._all.schedule.passes(random)
        pages = self._all.of(passes)
        return passes, pages, _answers(pages)

    def _begin(self, scored: int) -> None:
        self._scored = scored
        self._forget()
        if self._pages:
            self._show(0)

    def _show(self, screen: int) -> None:
        page = self._pages[screen]
        if self._owed:
            self.pay(self._owed[False])
        if page.opens_trial:
            self.hand_in()
            self.structure.begin()
            self._tree = page.tree
        if page.if_wrong and not self._was_right:
            page = page.if_wrong
        elif page.is_scored:
            self._was_right, self._owed = False, page.rewards
        self._page, self.screen, self._answered = page, screen, screen >= self._scored
        self._shown.append((self._clock.now, len(self.presses)))
        self._vision.show(page.features)
        if self._timeout:
            self._clock.cancel(self._timeout)
        if not (timeout := page.timeout_ms):
            self._timeout = None
        elif screen + 1 < len(self._pages):
            self._timeout = self._clock.maintain(timeout, self._show, screen + 1, MAX)
        elif self._ends:
            self._timeout = self._clock.after(timeout, self._end, None, MAX)

    def _end(self, _: None) -> None:
        self.timed_out = True
        if self._owed:
            self.pay(self._owed[False])

    def _on_key(self, key: str) -> None:
        self.presses.append((self._clock.now, key))
        page = self._page
        if page is None or self.timed_out:
            return
        if page.is_scored and not self._answered:  # Only the first response counts.
            self._answered = True
            self._was_right = is_right = key == page.screen.key
            self._score(is_right)
            if self._owed:
                self.pay(self._owed[is_right])
        if page.turned_by in (key, ANY_KEY) and self.screen + 1 < len(self._pages):
            self._show(self.screen + 1)

    def _score(self, is_right: bool) -> None:
        if is_right:
            self.correct += 1
        else:
            self.wrong += 1


def _answers(pages: list[Page]) -> int:
    return sum(page.is_scored + (page.tree is not None) for page in pages)
