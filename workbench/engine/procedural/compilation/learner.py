"""Follows the firings, names each new rule, and rewards a rule that is made again."""

from collections.abc import Hashable
from typing import Final

from workbench.engine.clock import ms
from workbench.engine.procedural.compilation.composition import as_reported
from workbench.engine.procedural.compilation.firing import FiringRecorder
from workbench.engine.procedural.compilation.pair import RETRIEVED, Composition, Pair, Values
from workbench.engine.procedural.compilation.parent import spelled_out
from workbench.engine.procedural.compilation.styles import may_join
from workbench.engine.procedural.compilation.variables import Namer, signature, with_chunks_renamed
from workbench.engine.procedural.rule import Rule, Selection
from workbench.engine.procedural.runtime import RuleRuntime
from workbench.engine.procedural.utility import learned_utility
from workbench.errors import SimulationError
from workbench.language.model import Production
from workbench.language.values import NUMBERS, Value

MOST_PARTS: Final = 1000  # A rule with output that joins with itself doubles in size each time.


class Compilation:
    def __init__(self, procedural: RuleRuntime) -> None:
        self._procedural, self._params = procedural, procedural.params
        self._clock, self._names = procedural.clock, procedural.names
        procedural.on_firing = self.note_firing
        self.window_ms = ms(self._params.tt)
        self._previous: tuple[FiringRecorder, Values, int] | None = None
        self._was_reset = True
        self._written: dict[Hashable, Rule] = {}  # By signature, as are the learned rules.
        self._reserved_names: set[str] = set()
        self._learned: dict[Hashable, Rule] = {}
        self._composed: dict[Rule, Production] = {}  # Each learned rule, as it was composed.
        self._recorders: dict[Rule, FiringRecorder] = {}
        self._pairs: dict[tuple[FiringRecorder, FiringRecorder], Pair | None] = {}
        # A removed =retrieval leaves the name of the buffer's copy in the new rule. ACT-R compares
        # and composes rules by that name, but it must run as the chunk that it was copied from.
        self._originals: dict[Value, Value] = {}
        self._namer = Namer(self._reserved_names)

    def reset(self) -> None:
        self._previous = None
        self._was_reset = True

    def interrupt(self) -> None:
        """Keep the next rule from joining with the last one."""
        self._previous = None

    def _review_rules(self) -> None:
        """Whether a reset kept the learned rules shows only once it is over."""
        self._was_reset = False
        rules = self._procedural.rules
        if not rules[-1].learned:
            self._forget()
        if not self._written:
            self._written = {self._signature(rule.production): rule for rule in rules}
            self._reserved_names.update([rule.name for rule in rules], self._names.defined)

    def _forget(self) -> None:
        """What is known about the written rules stays, so later runs need not work it out."""
        self._namer = Namer(self._reserved_names)
        if self._learned:
            self._learned.clear()
            self._composed.clear()
            self._recorders = {r: w for r, w in self._recorders.items() if not r.learned}
            self._pairs = {
                (first, second): pair
                for (first, second), pair in self._pairs.items()
                if not (first.rule.learned or second.rule.learned)
            }

    def note_firing(self, selection: Selection) -> None:
        """Join the rule that is firing with the one before it, if they allow that."""
        if self._was_reset:
            self._review_rules()
        rule, values, now = selection[0], selection[1:], self._clock.now
        second = self._recorders.get(rule)
        if second is None:
            production = spelled_out(self._composed.get(rule, rule.production), self._params)
            second = self._recorders[rule] = FiringRecorder(rule, production, self._procedural)
        if second.needs_more:
            values = second.completed(values)
        if self._previous and second.can_join:
            first, earlier_values, fired_at = self._previous
            if now - fired_at <= self.window_ms:
                self._join(first, second, earlier_values + values)
        self._previous = (second, values, now) if second.can_lead else None

    def _join(self, first: FiringRecorder, second: FiringRecorder, values: Values) -> None:
        try:
            pair = self._pairs[first, second]
        except KeyError:
            pair = self._pairs[first, second] = self._pair(first, second)
        if pair is None:
            return
        if pair.is_void:
            self._clock.warn(
                f"No production defined for {self._namer.rule()} ({first.rule.name} &"
                f" {second.rule.name}). Variable =IMAGINAL is not bound."
            )
            return
        stand_in = (self._stand_in(pair, values),) if pair.has_stand_in else ()
        if aliases := self._names.aliases:
            values = tuple([aliases.get(value, value) for value in values])
        values += stand_in
        offspring = pair.offspring(values)
        if offspring is None:
            return
        name = self._namer.rule()  # A duplicate uses up a name too.
        twin = offspring.twin
        if twin is None or (twin.learned and twin not in self._composed):  # It was forgotten.
            key = offspring.signature = offspring.signature or self._signature(offspring.production)
            twin = offspring.twin = self._written.get(key) or self._learned.get(key)
        if twin is None:
            self._learn(offspring, name, first.rule, second.rule, pair.folds_retrieval)
        elif twin.learned and self._params.ul:
            twin.utility = learned_utility(twin.utility, self._params.alpha, first.rule.utility)

    def _stand_in(self, pair: Pair, values: Values) -> Value:
        """The earlier retrieval's chunk if the request names it, and otherwise the later one's."""
        if not pair.asks_with_retrieved:
            return self._procedural.core.buffers["RETRIEVAL"].chunk_name
        name: str = values[pair.variables.index(RETRIEVED)]
        self._originals[name] = self._names.aliases.get(name, name)
        return name

    def _pair(self, first: FiringRecorder, second: FiringRecorder) -> Pair | None:
        a, b = first.parent, second.parent
        allowed = may_join(a.production, b.production, self._params.do_not_harvest)
        return Pair(a, b, self._params, self._originals) if allowed else None

    def _signature(self, production: Production) -> Hashable:
        return signature(spelled_out(production, self._params))

    def _learn(
        self, offspring: Composition, name: str, first: Rule, second: Rule, folds: bool
    ) -> None:
        production = self._namer.variables(offspring.production)
        is_renamed = production is not offspring.production
        documentation = f"{first.name} & {second.name}"
        if len(production.conditions) + len(production.actions) > MOST_PARTS:
            raise SimulationError(
                f"Joining {documentation.lower()} gives a rule of over {MOST_PARTS} parts, because"
                " a loop keeps joining with itself. Add !eval! t to one of the loop's rules."
            )
        buffer = self._procedural.core.buffers["RETRIEVAL"]
        if folds and (source := buffer.source):
            documentation += f" - {source.name}"
            self._originals[buffer.chunk_name] = source.name
        production = Production(
            name, production.conditions, production.actions, documentation, second.production.line
        )
        if self._params.pct:
            production = as_reported(production)
        rule = Rule(with_chunks_renamed(production, self._originals), self._params)
        rule.learned, rule.utility = True, self._params.nu
        rule.delay_ms = max(first.delay_ms, second.delay_ms)
        rule.reward = _larger_reward(first.reward, second.reward)
        self._learned[self._signature(production) if is_renamed else offspring.signature] = rule
        self._composed[rule] = production
        self._procedural.add(rule)


def _larger_reward(first: Value, second: Value) -> Value:
    """Any number counts as more than t, and t as more than none."""
    numbers = [reward for reward in (first, second) if type(reward) in NUMBERS]
    return max(numbers, default=first or second)
