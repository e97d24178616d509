"""Shows a task's screens to a running model, and scores its key presses and its trees."""

from numpy.random import Generator

from workbench.engine import Simulation
from workbench.engine.clock import MAX, Event
from workbench.engine.vision.features import Feature
from workbench.tasks.pages import Page, Pages, timeout_ms
from workbench.tasks.screens import Task
from workbench.tasks.structure import Holders, Structure
from workbench.tasks.trees import Tree

_NOWHERE = Holders()


class Presenter:
    """Call `start` after each reset of the simulation.

    With `ends`, the last screen times out too, which sets `timed_out`.
    Otherwise it stays up, as in ACT-R.
    """

    def __init__(
        self, task: Task, simulation: Simulation, ends: bool = False, holders: Holders = _NOWHERE
    ) -> None:
        self.task = task
        self.structure = Structure(simulation, holders)
        self.timeout_ms = timeout_ms(task.timeout)
        self._clock, self._vision, self._ends = simulation.clock, simulation.vision, ends
        self._any_key, self._right_key = task.advance == "any-key", task.advance == "correct-key"
        self._all = Pages(task, simulation.vision.distance)
        self._undrawn = self._episode(self._all.trials[: task.draw])
        self._pages, self.trials = self._undrawn  # This episode's, and how many answers it scores.
        self._scored = len(self._pages)  # The keys of later pages are not scored.
        self._tree: Tree | None = None  # What the model should now be building.
        self._timeout: Event | None = None
        self._answered = self.timed_out = False
        self.screen = self.correct = self.wrong = 0
        self.presses: list[tuple[int, str]] = []
        if self._pages or task.held_out:  # ACT-R's window brings its devices with it.
            mouse = ["MOUSE"] if simulation.program.params.needs_mouse else []
            simulation.core.devices.update(["KEYBOARD", "MICROPHONE", *mouse])
        simulation.motor.on_key = self._on_key

    def every_feature(self) -> list[Feature]:
        """Whatever this task can put on the screen."""
        return self._all.every_feature()

    def on_screen(self) -> list[tuple[str, int, int, str]]:
        """The text now shown, with its top left corner and its colour."""
        items = self.task.layout(self._pages[self.screen].screen) if self._pages else []
        return [item for item in items if item[0]]

    def start(self, random: Generator | None = None) -> None:
        """Begin an episode. Without a `random` to draw trials with, it has the first ones."""
        if self.task.draw and random is not None:
            pool = self._all.trials
            drawn = random.choice(len(pool), self.task.draw, replace=False).tolist()
            self._pages, self.trials = self._episode([pool[number] for number in drawn])
        else:
            self._pages, self.trials = self._undrawn
        self._begin(len(self._pages))

    def start_held_out(self, number: int) -> None:
        """Begin an episode with one held-out trial. The screens that follow it are not scored."""
        if not 0 <= number < (count := len(self._all.held_out)):
            raise ValueError(f"There is no held-out trial {number}: the task has {count}, from 0.")
        trial = self._all.held_out[number]
        self._pages, self.trials = trial + self._all.closing, _answers(trial)
        self._begin(len(trial))

    def hand_in(self) -> None:
        """Score the structure built in the present trial, if that trial has a tree."""
        if self._tree is not None:
            self._score([tree.folded() for tree in self.structure.trees()] == [self._tree])
            self._tree = None

    def _episode(self, trials: list[list[Page]]) -> tuple[list[Page], int]:
        pages = [page for trial in trials for page in trial] + self._all.closing
        return pages, _answers(pages)

    def _begin(self, scored: int) -> None:
        self._scored = scored
        self.timed_out = False
        self.correct = self.wrong = 0
        self.presses = []
        self._timeout = self._tree = None
        if self._pages:
            self._show(0)

    def _show(self, screen: int) -> None:
        page = self._pages[screen]
        if page.opens_trial:
            self.hand_in()
            self.structure.begin()
            self._tree = page.tree
        self.screen, self._answered = screen, screen >= self._scored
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

    def _on_key(self, key: str) -> None:
        self.presses.append((self._clock.now, key))
        if not self._pages or self.timed_out:
            return
        page = self._pages[self.screen]
        if not self._answered and page.screen.key is not None:  # Only the first response counts.
            self._answered = True
            self._score(key == page.screen.key)
        turns = self._any_key or (self._right_key and key == page.turned_by)
        if turns and self.screen + 1 < len(self._pages):
            self._show(self.screen + 1)

    def _score(self, is_right: bool) -> None:
        if is_right:
            self.correct += 1
        else:
            self.wrong += 1


def _answers(pages: list[Page]) -> int:
    return sum((page.screen.key is not None) + (page.tree is not None) for page in pages)
