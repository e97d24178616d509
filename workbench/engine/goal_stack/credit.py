"""Credit assignment: which firing earns a success or a failure, with what effort, and when."""

from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

from workbench.engine.clock import Clock
from workbench.engine.goal_stack.experience import Experience
from workbench.engine.procedural.rule import Rule

OWN, EVENTUAL = "q, a", "r, b"
KEPT_CREDITS = 300


class Credit(NamedTuple):
    seconds: float  # The model's time.
    rule: str
    quantities: str  # OWN or EVENTUAL.
    success: bool
    effort: float  # In seconds.
    cause: str


@dataclass(slots=True, eq=False)
class Firing:
    """Its q and a are credited once its retrieval and its subgoal, if it has them, have ended."""

    rule: Rule
    effort_ms: int
    awaited: int  # How many of those two are still open.
    success: bool = True
    cause: str = "fired"
    popped: str = ""  # If it popped its goal, the cause that its r and b will be given.


class Ledger:
    """Each rule's experience, and the latest credits that went into it."""

    def __init__(self, clock: Clock) -> None:
        self.credits: deque[Credit] = deque(maxlen=KEPT_CREDITS)
        self._clock = clock
        self._experience: dict[Rule, Experience] = {}
        self._retrieving: Firing | None = None
        self._requested_at = 0

    def __getitem__(self, rule: Rule) -> Experience:
        if rule not in self._experience:
            self._experience[rule] = Experience.prior(rule.priors)
        return self._experience[rule]

    def __setitem__(self, rule: Rule, experience: Experience) -> None:
        self._experience[rule] = experience

    def reset(self) -> None:
        self._retrieving = None

    def forget(self) -> None:
        self._experience.clear()
        self.credits.clear()

    def open(self, rule: Rule, retrieves: bool, pushes: bool, pops: bool) -> Firing:
        """Note a firing. One that pops is settled when its level closes."""
        firing = Firing(rule, rule.delay_ms, retrieves + pushes + pops)
        if retrieves:
            self.end_retrieval(False, f"retrieval aborted by {rule.name.lower()}")
            self._retrieving, self._requested_at = firing, self._clock.now
        elif not firing.awaited:
            self._settle(firing)
        return firing

    def note_retrieval(self, found: bool) -> None:
        self.end_retrieval(found, "retrieval succeeded" if found else "retrieval failed")

    def end_retrieval(self, success: bool, cause: str) -> None:
        if firing := self._retrieving:
            self._retrieving = None
            self.end_part(firing, success, self._clock.now - self._requested_at, cause)

    def end_part(self, firing: Firing, success: bool, effort_ms: int, cause: str) -> None:
        """Something that a firing began has ended. The firing works only if all of it did."""
        firing.effort_ms += effort_ms
        firing.awaited -= 1
        if firing.success:
            firing.success, firing.cause = success, cause
        if not firing.awaited:
            self._settle(firing)

    def close(self, firings: list[Firing], success: bool, cause: str, by_rule: bool) -> int:
        """Credit the firings of a goal that pops, and return the sum of their efforts.

        With `by_rule`, the last of them popped it.
        """
        others = firings[:-1] if by_rule else firings
        if self._retrieving in others:
            self.end_retrieval(False, "retrieval still pending when the goal popped")
        if by_rule:
            firings[-1].popped = cause
            self.end_part(firings[-1], success, 0, cause)
        elif firings and not success:
            self._blame(firings[-1], cause)
        later_ms = total_ms = sum(firing.effort_ms for firing in firings)
        for firing in others:
            later_ms -= firing.effort_ms
            self._credit(firing.rule, EVENTUAL, success, later_ms, cause)
        return total_ms

    def _settle(self, firing: Firing) -> None:
        self._credit(firing.rule, OWN, firing.success, firing.effort_ms, firing.cause)
        if firing.popped:
            self._credit(firing.rule, EVENTUAL, firing.success, firing.effort_ms, firing.popped)

    def _blame(self, firing: Firing, cause: str) -> None:
        """A firing is one experience, so this failure takes the place of the success it had."""
        if firing.success:
            own, eventual = self[firing.rule]
            self[firing.rule] = Experience(own.plus(-1, 1, 0.0), eventual)
            cause = f"last to fire, so its success is taken back: {cause}"
            self._record(firing.rule, OWN, False, firing.effort_ms, cause)

    def _credit(self, rule: Rule, which: str, success: bool, effort_ms: int, cause: str) -> None:
        own, eventual = self[rule]
        if which == OWN:
            own = own.plus(success, not success, effort_ms / 1000)
        else:
            eventual = eventual.plus(success, not success, effort_ms / 1000)
        self[rule] = Experience(own, eventual)
        self._record(rule, which, success, effort_ms, cause)

    def _record(self, rule: Rule, which: str, success: bool, effort_ms: int, cause: str) -> None:
        seconds, name = self._clock.now / 1000, rule.name.lower()
        self.credits.append(Credit(seconds, name, which, success, effort_ms / 1000, cause))

    def get_state(self, rules: list[Rule]) -> dict[str, Any]:
        """What lasts from one episode to the next, as plain data."""
        return {
            "counts": [list(map(list, self[rule])) for rule in rules],
            "credits": list(map(list, self.credits)),
        }

    def set_state(self, rules: list[Rule], state: dict[str, Any]) -> None:
        self.forget()
        self._experience.update(zip(rules, map(Experience.of_counts, state["counts"]), strict=True))
        self.credits.extend(Credit(*credit) for credit in state["credits"])
