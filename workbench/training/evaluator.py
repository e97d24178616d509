"""Tests an agent now and then in its training, beside the reference, and keeps the results."""

from array import array
from typing import Any

from workbench.learning.agents.base import Agent
from workbench.learning.evaluation import Work, is_solved, learned_at, solved_since
from workbench.learning.interface import Outcome
from workbench.tasks.seeds import evaluation_seed
from workbench.training.examiner import Examiner
from workbench.training.runs.run import MEASURES


class Evaluator:
    """It has environments and random streams of its own, so it never touches training.

    `greedy` and `reference` are the outcomes of the latest test, or of the final measurement.
    """

    def __init__(self, examiner: Examiner, agent: Agent[Any], seed: int) -> None:
        self._examiner, self._agent, self._seed = examiner, agent, seed
        self.records: dict[str, array[Any]] = {
            "episode": array("i"),
            "solved": array("b"),
            "return": array("d"),
            **{f"reference_{measure}": array("d") for measure in MEASURES},
        }
        self.greedy: Outcome | None = None
        self.reference = examiner.reference(evaluation_seed(seed, 0))

    @property
    def learned_at(self) -> int | None:
        """The final measurement says whether the task was learned, and the tests say when."""
        tests = self.records["episode"], self.records["solved"]
        if not (self.greedy and self.greedy.episodes):
            return learned_at(*tests)
        if not is_solved(self.greedy, self.reference):
            return None
        return learned_at(*tests) or solved_since(*tests)

    def test(self, episodes: int) -> Outcome:
        """After so many episodes. The agent and the reference meet the same stimuli and noise."""
        seed = evaluation_seed(self._seed, episodes)
        self.greedy = self._examiner.greedy(self._agent, seed)
        self.reference = self._examiner.reference(seed)
        return self.greedy

    def test_and_record(self, episodes: int) -> None:
        greedy, records = self.test(episodes), self.records
        records["episode"].append(episodes)
        records["solved"].append(is_solved(greedy, self.reference))
        records["return"].append(greedy.total_reward)
        for measure, value in zip(MEASURES, self.reference, strict=False):
            records[f"reference_{measure}"].append(value)

    def measure(self, episodes: int) -> Work[None]:
        """Replace the last test by means over many episodes, of which that test is the first."""
        if both := (yield from self._examiner.measure(self._agent, self._seed, episodes)):
            self.greedy, self.reference = both
