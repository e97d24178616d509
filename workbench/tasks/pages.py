"""A task's screens, made ready to be shown."""

from dataclasses import dataclass, replace
from functools import cache

from workbench.engine.clock import ms
from workbench.engine.vision.features import Feature, text_features
from workbench.tasks.screens import Screen, Task, Trial
from workbench.tasks.trees import Tree, read_tree

NEXT_WORD = "space"


@dataclass(frozen=True, slots=True)
class Page:
    screen: Screen
    features: list[Feature]
    timeout_ms: int  # Or 0 for none.
    turned_by: str | None  # The right key for bringing the next page. It need not be scored.
    opens_trial: bool = False
    tree: Tree | None = None  # What the trial that it opens should build.


def timeout_ms(seconds: float) -> int:
    return max(1, ms(seconds)) if seconds else 0


class Pages:
    """The pages of each trial, and those of the screens that close every episode."""

    def __init__(self, task: Task, eye_distance: int) -> None:
        self._task, self._distance = task, eye_distance
        self._word = cache(self._word_page)  # Sentences share most of their words.
        self.trials = [self._of_trial(trial) for trial in task.trials]
        self.held_out = [self._of_trial(trial) for trial in task.held_out]
        self.closing = [self._page(screen) for screen in task.screens]

    def every_feature(self) -> list[Feature]:
        groups = (*self.trials, *self.held_out, self.closing)
        return [feature for pages in groups for page in pages for feature in page.features]

    def _page(self, screen: Screen) -> Page:
        features = [
            feature
            for text, x, y, color in self._task.layout(screen)
            for feature in text_features(text, x, y, color.upper(), self._distance)
        ]
        seconds = self._task.timeout if screen.timeout is None else screen.timeout
        return Page(screen, features, timeout_ms(seconds), screen.key)

    def _word_page(
        self, word: str, x: int | None, y: int | None, color: str, timeout: float | None
    ) -> Page:
        screen = Screen(text=word, x=x, y=y, color=color, timeout=timeout)
        return replace(self._page(screen), turned_by=NEXT_WORD)

    def _of_trial(self, trial: Trial) -> list[Page]:
        style = trial.x, trial.y, trial.color, trial.timeout
        first, *rest = [
            *map(self._page, trial.screens),
            *(self._word(word, *style) for word in trial.word_list()),
            *([self._page(trial)] if trial.has_own_screen() else []),
        ]
        tree = read_tree(trial.tree).folded() if trial.tree else None
        return [replace(first, opens_trial=True, tree=tree), *rest]
