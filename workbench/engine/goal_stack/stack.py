"""The stack of goals. The goal buffer holds the deepest one; those above it wait here."""

from dataclasses import dataclass, field
from typing import Any

from workbench.engine.buffers import OF_THE_CHUNK
from workbench.engine.chunks import EMPTY
from workbench.engine.declarative.retrieval import Declarative
from workbench.engine.goal_stack.credit import Firing, Ledger
from workbench.engine.module import Core
from workbench.engine.procedural.rule import Rule
from workbench.engine.trace import LOW
from workbench.errors import SimulationError
from workbench.language.values import Slots, spell

DEEPEST = 1000


@dataclass(slots=True)
class Level:
    value: float  # G
    pusher: Rule | None = None
    firings: list[Firing] = field(default_factory=list)  # Kept only while learning.
    waiting: dict[str, Any] = field(default_factory=dict)  # The buffer, while it has a subgoal.


class GoalStack:
    """There is always a top level, even while the goal buffer is empty."""

    def __init__(self, core: Core, declarative: Declarative) -> None:
        self.ledger = Ledger(core.clock)
        self.learns = core.params.pl
        self._core, self._clock, self._buffer = core, core.clock, core.buffers["GOAL"]
        if self.learns:
            declarative.report_outcomes(self.ledger.note_retrieval)
        self.reset()

    def reset(self) -> None:
        self.levels = [Level(self._core.params.g)]  # The top goal first.
        self.ledger.reset()

    @property
    def value(self) -> float:
        """G of the present goal."""
        return self.levels[-1].value

    def goals(self) -> list[Slots]:
        """The chunk at each level."""
        waiting = [self._core.names.resolved(level.waiting["chunk"]) for level in self.levels[:-1]]
        return [*waiting, self._buffer.chunk]

    def gain(self, rule: Rule) -> float:
        """A rule's expected gain at the present goal, without noise."""
        return self.ledger[rule].gain(self.value)

    def note_firing(self, rule: Rule, retrieves: bool, pushes: bool, pops: bool) -> None:
        self.levels[-1].firings.append(self.ledger.open(rule, retrieves, pushes, pops))

    def push(self, rule: Rule, subgoal: Slots) -> None:
        if len(self.levels) == DEEPEST:
            raise SimulationError(
                f"The rule {rule.name.lower()} (line {rule.production.line}) pushes a subgoal at"
                f" {self._clock.now / 1000} s, but the goal stack is at its limit of {DEEPEST:,}"
                " levels. Make sure that it cannot match its own subgoals for ever, and that"
                " some rule ends them with !pop!."
            )
        buffer, parent = self._buffer, self.levels[-1]
        parent.waiting = {name: getattr(buffer, name) for name in OF_THE_CHUNK}
        self.levels.append(Level(self.ledger[rule].subgoal_value(parent.value), rule))
        buffer.erase()
        buffer.put(self._core.names.resolved(subgoal), None, True)
        if self._clock.trace:
            self._log("PUSH-GOAL", f"VALUE {self.value:.3f} ({goal_text(buffer.chunk)})")
        self._core.create_missing_chunks(subgoal.values())

    def pop(self, rule: Rule, success: bool, results: Slots) -> None:
        """A rule's `!pop!`, which sets `results` in the parent."""
        has_parent = len(self.levels) > 1
        how = "popped" if success else "popped with failure"
        self._pop(success, f"{how} by {rule.name.lower()}", by_rule=True)
        if results and has_parent:
            self._buffer.modify(results)
            self._core.create_missing_chunks(results.values())
        elif results:
            self._clock.warn(
                f"{rule.name} popped the top goal, which has no parent to set slots in"
            )

    def give_up(self) -> bool:
        """Pop with failure, as no rule fires and nothing is pending. False if no goal is open."""
        if is_open := self._is_open():
            self._pop(False, "given up, as no rule fired")
        return is_open

    def end_episode(self, reached: bool) -> None:
        """Pop every open goal: with success if the task's goal was reached."""
        self.ledger.end_retrieval(False, "retrieval still pending at the end of the episode")
        outcome = "reached" if reached else "not reached"
        while self._is_open():
            self._pop(reached, f"popped at the end of the episode, with the task's goal {outcome}")

    def _is_open(self) -> bool:
        levels = self.levels
        return len(levels) > 1 or self._buffer.chunk is not EMPTY or bool(levels[0].firings)

    def _pop(self, success: bool, how: str, by_rule: bool = False) -> None:
        if self._clock.trace:
            outcome = "SUCCESS" if success else "FAILURE"
            self._log("POP-GOAL", outcome if by_rule else f"{outcome} ({how})")
        level = self.levels.pop()
        if self.learns:
            effort_ms = self.ledger.close(level.firings, success, f"goal {how}", by_rule)
            if self.levels:
                pusher = self.levels[-1].firings[-1]
                self.ledger.end_part(pusher, success, effort_ms, f"subgoal {how}")
        self._buffer.clear()
        if self.levels:
            self._resume(self.levels[-1])
        else:
            self.levels.append(Level(level.value))

    def _resume(self, level: Level) -> None:
        buffer = self._buffer
        for name, value in level.waiting.items():
            setattr(buffer, name, value)
        buffer.chunk = self._core.names.resolved(buffer.chunk)

    def _log(self, event: str, details: str) -> None:
        self._clock.log(LOW, "GOAL", f"{event} LEVEL {len(self.levels)} {details}")


def goal_text(goal: Slots) -> str:
    return ", ".join(f"{spell(slot)} {spell(value)}" for slot, value in goal.items())
