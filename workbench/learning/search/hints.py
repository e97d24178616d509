"""How plausible it is for each rule to fire next, going by how ordinary models are written.

In those, a rule reads what the last one wrote or asked for, little is overwritten before it is
read, rules stand in about the order in which they fire, and a rule's name often shares a word with
the state that it is for. Hints only put the search in order.
"""

from collections.abc import Iterable
from operator import attrgetter

from workbench.engine.procedural.rule import Rule
from workbench.language.model import Clause
from workbench.language.values import Value
from workbench.learning.features import Place, buffer_kinds
from workbench.tasks.model_on_task import ModelOnTask

Slot = tuple[str, object]  # A buffer and a slot. "" stands for the buffer's whole chunk.

_SENSES = ("VISUAL", "VISUAL-LOCATION", "AURAL", "AURAL-LOCATION")
_IS_BUSY = attrgetter("busy")
_EFFECTORS = ("MANUAL", "VOCAL")

# Log odds, rounded from a logistic regression on the choices of the example models.
_READS_NEWS, _READS_RESULT, _READS_LATEST, _OVERWRITES = 1.4, 2.4, 0.5, -1.1
_KEEPS_STATE, _HURRIES, _LIKE_SIBLING = -3.5, -0.9, 1.0
_WAITS, _AWAITS_MODULE, _IGNORES_TASK = -1.6, 3.2, -2.3
_COMES_NEXT, _COMES_SOON, _BESIDE_SIBLING = 2.6, 1.8, 1.5
_NAMES_STATE = 3.0  # This one is a guess.
_SOON = 4  # Rules further down the text.


class Hints:
    """Follows the flow of data through an episode. Sets of slots and of rules are bits."""

    def __init__(self, model: ModelOnTask, state: Place | None) -> None:
        """`state` is the slot that says which step the model is at, if one does."""
        self._presenter, self._wait = model.presenter, model.wait
        rules, buffers = model.rules, model.simulation.buffers
        kinds = buffer_kinds(model.simulation.program.model)
        self._goal_like = {name for name, kind in kinds.items() if kind.modifiable}
        self._state = state[1:] if state else ("GOAL", "")
        self._state_buffer = buffers[self._state[0]]
        self._next_states = [_settings(rule).get(self._state, ...) for rule in rules]
        self._name_words = [set(rule.name.split("-")) for rule in rules]
        self._bits: dict[Slot, int] = {}
        self._reads = [self._bits_of(_read_by(rule)) for rule in rules]
        self._writes = [self._bits_of(_written_by(rule)) for rule in rules]
        self._sensed = self._bits_of((buffer, "") for buffer in _SENSES)
        self._erases = [
            self._bits_of(_erased_by(rule)) & ~reads & ~self._sensed
            for rule, reads in zip(rules, self._reads, strict=True)
        ]
        self._results = self._bits_of([s for s in self._bits if s[0] not in self._goal_like])
        self._alike = [
            sum(1 << at for at, other in enumerate(self._reads) if other & reads)
            for reads in self._reads
        ]
        asked = {action.buffer for rule in rules for action in rule.production.acted("+*")}
        self._modules = [buffers[name] for name in {"VISUAL", *asked}.difference(_EFFECTORS)]
        self._effectors = [buffers[name] for name in _EFFECTORS]
        self.begin()

    def _bits_of(self, slots: Iterable[Slot]) -> int:
        """A buffer that only receives chunks counts as one slot."""
        keys = {(b, slot if b in self._goal_like else "") for b, slot in slots} - {self._state}
        return sum(self._bits.setdefault(key, 1 << len(self._bits)) for key in keys)

    def begin(self) -> None:
        self._last = self._screen = -1
        self._unread = self._latest = 0

    def note(self, rule: int) -> None:
        """Record that a rule has been chosen."""
        self._notice_screen()
        self._last, self._latest = rule, self._writes[rule]
        self._unread = self._unread & ~(self._reads[rule] | self._erases[rule]) | self._latest

    def _notice_screen(self) -> None:
        if self._screen != self._presenter.screen:
            self._screen = self._presenter.screen
            self._unread |= self._sensed
            self._latest |= self._sensed

    def state(self) -> Value:
        return self._state_buffer.chunk.get(self._state[1])

    def scores(
        self, actions: Iterable[int], siblings: int, by_order: bool, by_name: bool
    ) -> list[float]:
        """Return each action's log odds. `siblings` are the rules that have fired in this state."""
        self._notice_screen()
        is_pending = any(map(_IS_BUSY, self._modules))
        unread, latest, state, scores = self._unread, self._latest, self.state(), []
        for rule in actions:
            if rule == self._wait:
                scores.append(_WAITS + self._reason_to_wait(is_pending))
                continue
            reads, score = self._reads[rule], 0.0
            if news := reads & unread:
                score += _READS_NEWS + _READS_RESULT if news & self._results else _READS_NEWS
            if reads & latest:
                score += _READS_LATEST
            if is_pending and not reads & latest & ~self._results:
                score += _HURRIES
            if self._erases[rule] & unread:
                score += _OVERWRITES
            if self._next_states[rule] == state:
                score += _KEEPS_STATE
            if self._alike[rule] & siblings:
                score += _LIKE_SIBLING
            if by_order:
                if 0 < (gap := rule - self._last) <= _SOON:
                    score += _COMES_NEXT if gap == 1 else _COMES_SOON
                if (siblings << 1) >> rule & 0b101:
                    score += _BESIDE_SIBLING
            if by_name and not self._name_words[rule].isdisjoint(str(state).split("-")):
                score += _NAMES_STATE
            scores.append(score)
        return scores

    def _reason_to_wait(self, is_pending: bool) -> float:
        if is_pending:
            return _AWAITS_MODULE
        is_responding = any(map(_IS_BUSY, self._effectors))
        return _IGNORES_TASK if self._presenter.awaits_answer and not is_responding else 0.0


def responds(rule: Rule) -> bool:
    """Whether the rule moves a hand or speaks."""
    return any(action.buffer in _EFFECTORS for action in rule.production.acted("+"))


def _changes(rule: Rule) -> list[Clause]:
    actions = [*rule.production.acted("=*+"), rule.production.stack_action]
    return [action for action in actions if action and action.buffer not in _EFFECTORS]


def _settings(rule: Rule) -> dict[Slot, Value]:
    return {(action.buffer, t.slot): t.value for action in _changes(rule) for t in action.tests}


def _read_by(rule: Rule) -> Iterable[Slot]:
    for clause in rule.production.tested():
        if clause.kind == "=":
            yield from ((clause.buffer, test.slot) for test in clause.tests)
        asks_content = clause.kind == "=" or any(test.slot != "STATE" for test in clause.tests)
        if asks_content and clause.buffer not in ("GOAL", *_EFFECTORS):
            yield clause.buffer, ""


def _written_by(rule: Rule) -> Iterable[Slot]:
    yield from (slot for slot, value in _settings(rule).items() if value is not None)
    yield from ((action.buffer, "") for action in _changes(rule) if action.kind == "+")


def _erased_by(rule: Rule) -> Iterable[Slot]:
    yield from _settings(rule)
    yield from ((action.buffer, "") for action in rule.production.acted("+-"))
