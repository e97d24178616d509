"""Shows a task's screens to a running model and scores its key presses."""

from workbench.engine import Simulation
from workbench.engine.clock import MAX, Event, ms
from workbench.engine.vision.features import Feature, text_features
from workbench.tasks.screens import Task


class Presenter:
    """Call `start` after each reset of the simulation.

    With `ends`, the last screen times out too, which sets `timed_out`.
    Otherwise it stays up, as in ACT-R.
    """

    def __init__(self, task: Task, simulation: Simulation, ends: bool = False) -> None:
        self.task = task
        self._clock, self._vision, self._ends = simulation.clock, simulation.vision, ends
        distance = simulation.vision.distance
        self.features = [
            [
                feature
                for text, x, y, color in task.layout(screen)
                for feature in text_features(text, x, y, color.upper(), distance)
            ]
            for screen in task.screens
        ]
        self._keys = [screen.key for screen in task.screens]
        self.trials = sum(key is not None for key in self._keys)
        self.timeout_ms = max(1, ms(task.timeout)) if task.timeout else 0
        self._timeout: Event | None = None
        self._answered = self.timed_out = False
        self.screen = self.correct = self.wrong = 0
        self.presses: list[tuple[int, str]] = []
        if task.screens:  # ACT-R's window brings its devices with it.
            simulation.core.devices.update(("KEYBOARD", "MOUSE", "MICROPHONE"))
        simulation.motor.on_key = self._on_key

    def every_feature(self) -> list[Feature]:
        """Whatever this task can put on the screen."""
        return [feature for screen in self.features for feature in screen]

    def on_screen(self) -> list[tuple[str, int, int, str]]:
        """The text now shown, with its top left corner and its colour."""
        screens = self.task.screens
        return (
            [item for item in self.task.layout(screens[self.screen]) if item[0]] if screens else []
        )

    def start(self) -> None:
        self.timed_out = False
        self.correct = self.wrong = 0
        self.presses = []
        self._timeout = None
        if self.features:
            self._show(0)

    def _show(self, screen: int) -> None:
        self.screen, self._answered = screen, False
        self._vision.show(self.features[screen])
        if not self.timeout_ms:
            return
        self._clock.cancel(self._timeout)
        if screen + 1 < len(self.features):
            self._timeout = self._clock.maintain(self.timeout_ms, self._show, screen + 1, MAX)
        elif self._ends:
            self._timeout = self._clock.after(self.timeout_ms, self._end, None, MAX)

    def _end(self, _: None) -> None:
        self.timed_out = True

    def _on_key(self, key: str) -> None:
        self.presses.append((self._clock.now, key))
        if not self.features or self.timed_out:
            return
        wanted = self._keys[self.screen]
        if wanted is not None and not self._answered:  # Only the first response counts.
            self._answered = True
            if key == wanted:
                self.correct += 1
            else:
                self.wrong += 1
        advance = self.task.advance
        advances = advance == "any-key" or (advance == "correct-key" and key == wanted)
        if advances and self.screen + 1 < len(self.features):
            self._show(self.screen + 1)
