"""Looks back through a recording for what made a condition fail."""

from bisect import bisect_right
from typing import NamedTuple

from workbench.debugger.mismatch import confusion
from workbench.debugger.recording import RULES, Changes, Recording, up_to
from workbench.debugger.retrievals import RetrievalView
from workbench.engine import Simulation
from workbench.engine.procedural.conditions import Verdict
from workbench.engine.procedural.rule import Rule
from workbench.language.model import Clause, SlotTest
from workbench.language.values import spell

_LOOK_BACK = 10_000  # Changes of a buffer, or firings.
_FILLED_BY = {
    "GOAL": "Give the model a first goal with goal-focus.",
    "VISUAL-LOCATION": "It takes something on the screen, or a +visual-location> request.",
    "VISUAL": "A rule must first move attention to a location with +visual>.",
}


class Causes(NamedTuple):
    """The simulation stands at `step`, and `retrieval` is the latest up to there."""

    simulation: Simulation
    recording: Recording
    step: int
    retrieval: RetrievalView | None

    def of(self, rule: Rule, clause: Clause, test: SlotTest | None, verdict: Verdict) -> str:
        if test is None:
            return self._why_empty(clause.buffer)
        if clause.kind == "=":
            return self._why_slot(clause.buffer, test, verdict)
        implied = clause not in rule.production.conditions
        why = self._why_state(clause.buffer, test, verdict)
        return f"ACT-R adds this test, as the rule makes a request. {why}" if implied else why

    def _why_empty(self, name: str) -> str:
        buffer, changes = self.simulation.buffers[name], self._changes(name)
        if buffer.busy or buffer.failed:
            return self._request(name)
        if (step := up_to(changes.steps, self.step)) is None:
            usual = f"A rule must first fill it with +{spell(name)}>."
            return f"Nothing has been put in it yet. {_FILLED_BY.get(name, usual)}"
        rule = self._rule(self.recording.fired_in(step))
        if rule and name in rule.harvested:
            return (
                f"It was cleared {self._when(step)}, which tests it and does not act on it (strict"
                f" harvesting). To keep the chunk, add ={spell(name)}> to that rule's actions."
            )
        if not rule and name.endswith("-LOCATION"):
            return (
                f"A location came unasked, and was withdrawn {self._when(step)} as no rule took it."
                f" A +{spell(name)}> request finds one at any time."
            )
        return f"It was cleared {self._when(step)}."

    def _why_slot(self, name: str, test: SlotTest, verdict: Verdict) -> str:
        changes, chunk = self._changes(name), self.simulation.buffers[name].chunk
        if not isinstance(test.slot, str):
            return ""
        if test.slot not in chunk:
            filled = ", ".join(map(spell, chunk)) or "no slots"
            return f"Its chunk has no {spell(test.slot)}. It has {filled}."
        at = latest = bisect_right(changes.steps, self.step) - 1
        while at > max(0, latest - _LOOK_BACK):
            if (changes.held[at - 1].chunk or {}).get(test.slot) != chunk[test.slot]:
                break
            at -= 1
        since = (
            f"The slot {spell(test.slot)} became {verdict.actual} {self._when(changes.steps[at])}."
        )
        alike = confusion(verdict.expected, verdict.actual) if test.modifier == "=" else ""
        return f"{since} {alike}".strip()

    def _why_state(self, name: str, test: SlotTest, verdict: Verdict) -> str:
        buffer = self.simulation.buffers[name]
        if buffer.busy or buffer.failed or (buffer.error and test.slot != "BUFFER"):
            return self._request(name)
        step = up_to(self._changes(name).steps, self.step)
        if test.slot == "BUFFER" and step is not None:
            return f"It became {verdict.actual} {self._when(step)}."
        return ""

    def _request(self, name: str) -> str:
        """What has become of the last request to a buffer."""
        busy, request = self.simulation.buffers[name].busy, "Its module's last action"
        closed = self.recording.lanes[RULES].closed
        fired = bisect_right(closed, self.step)
        for at in reversed(range(max(0, fired - _LOOK_BACK), fired)):
            rule = self._rule(self.recording.rules[at])
            if rule and any(action.buffer == name for action in rule.production.acted("+*")):
                seconds = self.recording.seconds(closed[at])
                request = f"The request that {spell(rule.name)} made at {seconds:.3f} s"
                break
        if busy:
            return f"{request} is still under way."
        if name == "RETRIEVAL" and self.retrieval:
            return f"{request} was for {self.retrieval.request}. {self.retrieval.outcome}"
        return f"{request} failed: nothing fitted it."

    def _changes(self, name: str) -> Changes:
        return self.recording.changes.get(name) or Changes()

    def _rule(self, name: str | None) -> Rule | None:
        return next((rule for rule in self.simulation.procedural.rules if rule.name == name), None)

    def _when(self, step: int) -> str:
        rule = self.recording.fired_in(step)
        return f"at {self.recording.seconds(step):.3f} s" + (f" by {spell(rule)}" if rule else "")
