"""Everything that there is to see at one step. It is safe to hand to another thread."""

from typing import NamedTuple

from workbench.debugger.playback import Playback
from workbench.debugger.recording import Recording
from workbench.debugger.retrievals import RetrievalView
from workbench.debugger.why_not import CauseFinder, RuleDiagnosis, nearest_rules
from workbench.engine.procedural.rule import Rule
from workbench.engine.simulation import NO_EVENTS, TIME_LIMIT
from workbench.language.values import spell
from workbench.learning.goal_view import GoalView, goal_view
from workbench.learning.snapshot import Snapshot, take_snapshot

_LOOP = 100  # Firings.
_RECENT_LINES = 200  # A warning further back than this is not held against a stall.


class RuleStatus(NamedTuple):
    """A rule's place in the conflict set."""

    rule: str
    state: str  # selected, matches, disabled, or nothing.
    value: float | None  # The agent's, or else its utility or expected gain, without noise.


class Moment(NamedTuple):
    step: int
    snapshot: Snapshot
    goals: GoalView | None
    rules: list[RuleStatus]  # All of them, with the conflict set first.
    value_name: str
    rule: str | None  # The one that is selected or has just fired.
    nearest: list[RuleDiagnosis]  # Only if no rule matches and none is about to fire.
    retrieval: RetrievalView | None  # The latest.
    stalled: bool  # The run ends here, short of its goal, as no rule matches.
    headline: str

    def __repr__(self) -> str:
        return f"<Moment at {self.snapshot.seconds:.3f} s: {self.headline}>"

    @property
    def conflict_set(self) -> list[str]:
        return [each.rule for each in self.rules if each.state in ("selected", "matches")]


def take_moment(playback: Playback, causes: CauseFinder) -> Moment:
    simulation, recording, step, retrieval = causes
    procedural = simulation.procedural
    selected = procedural.selected[0] if procedural.selected else None
    matching, values = set(simulation.conflict_set()), playback.values()

    def status(rule: Rule) -> RuleStatus:
        name = spell(rule.name)
        state = "matches" if rule in matching else "disabled" if rule.disabled else ""
        value = values.get(name) if values else procedural.worth(rule)
        return RuleStatus(name, "selected" if rule is selected else state, value)

    order = {"selected": 0, "matches": 1}
    rules = sorted(map(status, procedural.rules), key=lambda each: order.get(each.state, 2))
    fired = recording.fired_in(step)
    is_idle = not (selected or matching)
    stalled = step == len(recording) - 1 and recording.stalled
    chosen = spell(selected.name) if selected else ""
    moment = Moment(
        step,
        take_snapshot(simulation, playback.presenter, chosen),
        goal_view(simulation),
        rules,
        "Value" if values else "Gain" if simulation.program.params.expected_gain else "Utility",
        chosen or (fired and spell(fired)),
        nearest_rules(simulation, causes) if is_idle else [],
        retrieval,
        stalled,
        "",
    )
    headline = _headline(moment, playback.choice(), recording)
    if (is_silent := dict(recording.failures).get(step)) is not None:
        headline += " This trial gets no response." if is_silent else " This trial goes wrong."
    return moment._replace(headline=headline)


def _headline(moment: Moment, choice: str, recording: Recording) -> str:
    time, matching = f"{moment.snapshot.seconds:.3f} s", moment.conflict_set
    if moment.step == len(recording) - 1:
        return ending_of(recording)
    if moment.snapshot.choice:
        rivals = f" of {len(matching)} that match" if len(matching) > 1 else ""
        return f"At {time}, {moment.rule} is selected{rivals}."
    if moment.rule:
        return f"At {time}, {moment.rule} has just fired."
    if choice and choice not in matching:
        chose = "to wait" if choice == "wait" else f"{choice}, which did not match"
        return f"At {time}, the agent last chose {chose}."
    count = {0: "no rule matches", 1: "one rule matches"}
    return f"At {time}, {count.get(len(matching), f'{len(matching)} rules match')}."


def ending_of(recording: Recording) -> str:
    """Say how a run ended."""
    time, last_ms = f"{recording.seconds(-1):.3f} s", recording.last_firing_ms
    if recording.stalled:
        since = "at all" if last_ms is None else f"after {last_ms / 1000:.3f} s"
        return f"The model stalled: no rule fires {since}. {_last_warning(recording)}".strip()
    if recording.reason == NO_EVENTS:
        return f"The model finished at {time}."
    if recording.reason != TIME_LIMIT:
        return f"At {time}: {recording.reason}"
    latest = recording.rules[-_LOOP:]
    if len(latest) < _LOOP or len(set(latest)) > 1:
        return f"Time ran out at {time}."
    return (
        f"Time ran out while {spell(latest[0])} fired again and again."
        " If that is not meant, have its actions change something that it tests."
    )


def _last_warning(recording: Recording) -> str:
    for text in reversed(recording.texts[-_RECENT_LINES:]):
        if text.startswith("#|Warning: ") and not text.startswith("#|Warning: Creating chunk"):
            return f"The last warning was: {text.removeprefix('#|Warning: ').removesuffix(' |#')}"
    return ""


def verdict_on(diagnosis: RuleDiagnosis, moment: Moment) -> str:
    """Say why a rule is selected at this moment, or is not."""
    status = next(each for each in moment.rules if each.rule == diagnosis.rule)
    winner = moment.rules[0]
    if status.state == "disabled":
        return f"{diagnosis.rule} is switched off by pdisable."
    if status.state == "selected":
        return f"{diagnosis.rule} is selected, and fires when its action time has passed."
    if not status.state:
        return diagnosis.summary
    if winner.state != "selected":
        return f"{diagnosis.rule} matches, but has not been selected."
    if winner.value is None or status.value is None:
        return f"{diagnosis.rule} matches, but {winner.rule} is selected."
    name = moment.value_name.lower()
    reason = (
        f"has the higher {name}: {winner.value:.3f} against {status.value:.3f}"
        if winner.value > status.value
        else f"won a tie in {name}"
        if winner.value == status.value
        else f"has a lower {name}. It won by chance, or before this one matched"
    )
    return f"{diagnosis.rule} matches, but {winner.rule} is selected, which {reason}."
