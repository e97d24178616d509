"""Why a rule fires or does not, which rules nearly match, and whether a model stalled."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from heapq import nsmallest
from typing import NamedTuple

from workbench.debugger.lookalikes import lookalike_hint
from workbench.debugger.recording import RULES, BufferContent, BufferHistory, Recording, up_to
from workbench.debugger.retrievals import RetrievalView
from workbench.engine import Simulation
from workbench.engine.chunks import EMPTY
from workbench.engine.procedural.conditions import Verdict, conditions_of
from workbench.engine.procedural.index import constants_tested
from workbench.engine.procedural.rule import Rule
from workbench.engine.simulation import BREAK, TIME_LIMIT
from workbench.errors import SettingError
from workbench.language.model import Clause, SlotTest
from workbench.language.printer import print_part
from workbench.language.values import spell
from workbench.learning.features import parse_goal
from workbench.learning.observer import compile_test
from workbench.project import Project
from workbench.project.plain_run import TASK_OVER, Score

NEAREST = 3
_MOST_NAMED = 2  # Of the conditions that a rule lacks.
_MOST_EXAMINED = 40  # The others are ruled out by their constants, which is much quicker.
# What modellers put in a goal that they leave in its buffer when it is done.
_DONE = {"DONE", "FINISHED", "STOP", "STOPPED", "END", "COMPLETE", "COMPLETED"}
_LOOK_BACK = 10_000  # Changes of a buffer, or firings.
_IMPLIED = "ACT-R adds this test, as the rule makes a request."
_FILLED_BY = {
    "GOAL": "Give the model a first goal with goal-focus.",
    "VISUAL-LOCATION": "It takes something on the screen, or a +visual-location> request.",
    "VISUAL": "A rule must first move attention to a location with +visual>.",
}


class CauseFinder(NamedTuple):
    """Looks back through a recording for what made a condition fail.

    The simulation stands at `step`, and `retrieval` is the latest up to there.
    """

    simulation: Simulation
    recording: Recording
    step: int
    retrieval: RetrievalView | None

    def of(self, rule: Rule, clause: Clause, test: SlotTest | None, verdict: Verdict) -> str:
        if test is None:
            return self._why_empty(clause.buffer)
        if clause.kind == "=":
            return self._why_slot(clause.buffer, test, verdict)
        why = self._why_state(clause.buffer, test, verdict)
        return why if clause in rule.production.conditions else f"{_IMPLIED} {why}"

    def _why_empty(self, name: str) -> str:
        buffer, changes = self.simulation.buffers[name], self._changes(name)
        if buffer.busy or buffer.failed:
            return self._request(name)
        if (step := up_to(changes.steps, self.step)) is None:
            usual = f"A rule must first fill it with +{spell(name)}>."
            return f"Nothing has been put in it yet. {_FILLED_BY.get(name, usual)}"
        rule = self._rule(self.recording.fired_in(step))
        cleared = f"The {spell(name)} buffer was cleared {self._when(step)}"
        if rule and name in rule.harvested:
            return (
                f"{cleared}, which tests it and does not act on it (strict harvesting)."
                f" To keep the chunk, add ={spell(name)}> to that rule's actions."
            )
        if not rule and name.endswith("-LOCATION"):
            return (
                f"A location came unasked, and was withdrawn {self._when(step)} as no rule took it."
                f" A +{spell(name)}> request finds one at any time."
            )
        return f"{cleared}."

    def _why_slot(self, name: str, test: SlotTest, verdict: Verdict) -> str:
        chunk, slot = self.simulation.buffers[name].chunk, test.slot
        if not isinstance(slot, str):
            return ""
        if slot not in chunk:
            filled = ", ".join(map(spell, chunk)) or "no slots"
            return f"Its chunk has no {spell(slot)}. It has {filled}."
        step = self._since(name, lambda held: (held.chunk or {}).get(slot) == chunk[slot])
        since = f"The slot {spell(slot)} became {verdict.actual} {self._when(step)}."
        alike = lookalike_hint(verdict.expected, verdict.actual) if test.modifier == "=" else ""
        return f"{since} {alike}".strip()

    def _why_state(self, name: str, test: SlotTest, verdict: Verdict) -> str:
        buffer = self.simulation.buffers[name]
        if buffer.busy or buffer.failed or (buffer.error and test.slot != "BUFFER"):
            return self._request(name)
        has_changed = up_to(self._changes(name).steps, self.step) is not None
        if not (has_changed and verdict.actual in ("full", "empty")):
            return ""
        step = self._since(name, lambda held: (held.chunk is None) == (buffer.chunk is EMPTY))
        return f"It became {verdict.actual} {self._when(step)}."

    def _since(self, name: str, holds: Callable[[BufferContent], bool]) -> int:
        """Return the step from which on something has held of a buffer."""
        changes = self._changes(name)
        at = latest = bisect_right(changes.steps, self.step) - 1
        while at > max(0, latest - _LOOK_BACK) and holds(changes.held[at - 1]):
            at -= 1
        return changes.steps[at]

    def _request(self, name: str) -> str:
        """Say what has become of the last request to a buffer."""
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

    def _changes(self, name: str) -> BufferHistory:
        return self.recording.changes.get(name) or BufferHistory()

    def _rule(self, name: str | None) -> Rule | None:
        return next((rule for rule in self.simulation.procedural.rules if rule.name == name), None)

    def _when(self, step: int) -> str:
        rule = self.recording.fired_in(step)
        return f"at {self.recording.seconds(step):.3f} s" + (f" by {spell(rule)}" if rule else "")


class ConditionCheck(NamedTuple):
    condition: str
    expected: str
    actual: str
    holds: bool | None  # None if it is withheld, or waits on another that fails.
    cause: str = ""  # Why it fails, or why it is there if it is implied.
    span: tuple[int, int] | None = None  # Where it stands in the model's text.
    is_implied: bool = False  # Whether ACT-R has added it to the rule.


class RuleDiagnosis(NamedTuple):
    """How each condition of one rule stands at one moment."""

    rule: str
    conditions: list[ConditionCheck]

    @property
    def lacks(self) -> list[ConditionCheck]:
        return [condition for condition in self.conditions if condition.holds is False]

    @property
    def summary(self) -> str:
        """A sentence on what the rule lacks, and how the first of that came about."""
        if not (lacks := self.lacks):
            return ""
        needs = "; also ".join(
            f"a chunk in {lack.condition[1:-1]}"
            if lack.condition.endswith(">")
            else f"{lack.condition}, but finds {lack.actual}"
            for lack in lacks[:_MOST_NAMED]
        )
        more = f"; and {len(lacks) - _MOST_NAMED} more" * (len(lacks) > _MOST_NAMED)
        return f"{self.rule} needs {needs}{more}. {lacks[0].cause}".strip()


def diagnose_rule(
    simulation: Simulation, name: str, causes: CauseFinder | None = None
) -> RuleDiagnosis:
    verdicts = simulation.why_not(name)
    rule = next(rule for rule in simulation.procedural.rules if rule.name == name.upper())
    placed = []
    for verdict, (part, test, _) in zip(verdicts, conditions_of(rule), strict=True):
        condition = ConditionCheck(*verdict)
        if isinstance(part, Clause):
            condition = condition._replace(span=_span(part, test))
            is_empty = part.kind == "=" and simulation.buffers[part.buffer].chunk is EMPTY
            if verdict.holds and (verdict.expected, verdict.actual) == ("free", "error"):
                condition = condition._replace(actual="free, error")  # A module can be both.
            if part not in rule.production.conditions:
                condition = condition._replace(cause=_IMPLIED, is_implied=True)
            if test and is_empty:  # The empty buffer is the one thing that is lacking.
                condition = condition._replace(holds=None)
            elif causes and verdict.holds is False:
                condition = condition._replace(cause=causes.of(rule, part, test, verdict))
        elif verdict.actual == "cannot be computed":
            condition = condition._replace(holds=False)
        placed.append((part, condition))
    placed += _withheld(rule)
    parts = [*rule.production.conditions, *rule.queries]
    placed.sort(key=lambda entry: parts.index(entry[0]))
    return RuleDiagnosis(spell(rule.name), [condition for _, condition in placed])


def _span(clause: Clause, test: SlotTest | None) -> tuple[int, int] | None:
    return dict(zip(clause.tests, clause.spans, strict=False)).get(test) if test else None


def _withheld(rule: Rule) -> Iterator[tuple[Clause, ConditionCheck]]:
    tested = {(part, test) for part, test, _ in rule.steps}
    for clause in rule.production.tested():
        for test in clause.tests:
            if (clause, test) not in tested:
                written = print_part(Clause(clause.kind, clause.buffer, (test,)))
                yield clause, ConditionCheck(written, "", "withheld", None)


def nearest_rules(simulation: Simulation, causes: CauseFinder | None = None) -> list[RuleDiagnosis]:
    """Return the rules nearest to matching. A misspelling counts little, the wrong goal much."""
    rules = [rule for rule in simulation.procedural.rules if not rule.disabled]
    likely = nsmallest(_MOST_EXAMINED, rules, key=lambda rule: _constants_failed(rule, simulation))
    diagnoses = [diagnose_rule(simulation, rule.name, causes) for rule in likely]
    latest = causes and spell(causes.recording.latest_rule(causes.step))

    def distance(diagnosis: RuleDiagnosis) -> tuple[float, bool, int]:
        met = sum(bool(each.holds) and not each.is_implied for each in diagnosis.conditions)
        return sum(map(_weight, diagnosis.lacks)), diagnosis.rule == latest, -met

    return nsmallest(
        NEAREST, [diagnosis for diagnosis in diagnoses if diagnosis.lacks], key=distance
    )


def _constants_failed(rule: Rule, simulation: Simulation) -> float:
    failed = 0.0
    for (buffer, slot), wanted in constants_tested(rule.steps).items():
        if (actual := simulation.buffers[buffer].chunk.get(slot)) != wanted:
            failed += _weight(
                ConditionCheck(f"={spell(buffer)}>", spell(wanted), spell(actual), False)
            )
    return failed


def _weight(lack: ConditionCheck) -> float:
    if lookalike_hint(lack.expected, lack.actual):
        return 0.5
    return 2.5 if lack.condition.startswith(("=goal>", "?goal> buffer")) else 1


def has_stalled(
    project: Project, simulation: Simulation, reason: str, fired_ms: int | None, score: Score
) -> bool:
    """Whether a run that ended for this reason is short of its goal, with nothing left to do.

    `fired_ms` is when the last rule fired, if any did.
    """
    if reason == TIME_LIMIT and fired_ms and fired_ms > simulation.clock.now / 2:
        return False  # It may only be waiting for the next trial.
    waits = simulation.procedural.selected or any(b.busy for b in simulation.buffers.values())
    if waits or reason in ("", BREAK, TASK_OVER) or simulation.conflict_set():
        return False
    try:
        goal = parse_goal(project.settings.rewards.goal_condition, simulation.program.model)
    except SettingError:  # There is no goal condition to go by.
        has_answered = score.correct or score.mean_rt is not None
        if has_answered and not (score.no_response or score.unfinished):
            return False
        chunk = simulation.buffers["GOAL"].chunk
        return fired_ms is None or (chunk is not EMPTY and _DONE.isdisjoint(chunk.values()))
    return not compile_test(simulation, goal)()
