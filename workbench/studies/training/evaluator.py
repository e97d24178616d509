"""Tests an agent now and then in its training, beside the reference, and keeps the results."""

from array import array
from typing import Any

from workbench.learning.agents.base import Agent
from workbench.learning.evaluation import is_solved, learned_at
from workbench.learning.interface import Outcome
from workbench.studies.runs.run import MEASURES
from workbench.studies.training.examiner import Examiner


class Evaluator:
    """It has environments and random streams of its own, so it never touches training.

    `greedy` and `reference` are the outcomes of the latest test.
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
        self.reference = examiner.reference(self._seed_after(0))

    @property
    def learned_at(self) -> int | None:
        return learned_at(self.records["episode"], self.records["solved"])

    def test(self, episodes: int) -> Outcome:
        """After so many episodes. The agent and the reference meet the same stimuli and noise."""
        seed = self._seed_after(episodes)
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

    def _seed_after(self, episodes: int) -> int:
        return (episodes + 1) << 32 | self._seed
