"""The order of an episode's trials: blocks, repetition, shuffling and sampling."""

from collections import Counter
from typing import NamedTuple

from numpy.random import Generator

from workbench.tasks.task import Block, ModelTask


class BlockRun(NamedTuple):
    """One run through a block."""

    block: str
    repetition: int  # How often a block of that name has now been run.
    instructions: str
    trials: list[int]  # Places in the task's list.


class Schedule:
    """Draws the order of a task's blocks and trials."""

    def __init__(self, task: ModelTask) -> None:
        self._task = task
        self._blocks = [(block, _pool(task, block)) for block in task.block_list()]
        self.is_random = task.shuffle_blocks or any(
            self._shuffles(block) or ((block.draw or task.draw) and not task.in_order)
            for block, _ in self._blocks
        )

    def passes(self, random: Generator | None) -> list[BlockRun]:
        """Return an episode's blocks in order. Without `random`, a draw takes the first trials."""
        passes = []
        repetitions: dict[str, int] = {}
        taken: Counter[str] = Counter()
        for _ in range(self._task.repeat):
            blocks = self._blocks
            if random and self._task.shuffle_blocks:
                blocks = [blocks[at] for at in random.permutation(len(blocks))]
            for block, pool in blocks:
                for again in range(block.repeat):
                    repetitions[block.name] = repetition = repetitions.get(block.name, 0) + 1
                    instructions = "" if again else block.instructions
                    trials = self._sample(block, pool, random, taken[block.name])
                    taken[block.name] += len(trials) * self._task.in_order
                    passes.append(BlockRun(block.name, repetition, instructions, trials))
        return passes

    def _shuffles(self, block: Block) -> bool:
        return self._task.shuffle if block.shuffle is None else block.shuffle

    def _sample(
        self, block: Block, pool: list[int], random: Generator | None, first: int
    ) -> list[int]:
        if draw := block.draw or self._task.draw:
            if random and not self._task.in_order:
                places = random.choice(len(pool), draw, self._task.replace).tolist()
                return [pool[at] for at in places]
            pool = [pool[at % len(pool)] for at in range(first, first + draw)]
        return random.permutation(pool).tolist() if random and self._shuffles(block) else pool


def _pool(task: ModelTask, block: Block) -> list[int]:
    return [
        place
        for place, trial in enumerate(task.trials)
        if trial.block in ("", block.name)
        for _ in range(trial.copies)
    ]
