"""Conflict resolution: of the rules that match, the one with the highest utility is selected."""

from collections.abc import Callable
from contextlib import suppress
from math import inf
from operator import add
from typing import Any, ClassVar, Final

from workbench.engine.clock import ms
from workbench.engine.goal_stack.parameters import GoalStackParameters
from workbench.engine.module import Core, Service
from workbench.engine.parameters import ParameterGroup
from workbench.engine.procedural.actions import compile_actions
from workbench.engine.procedural.compilation.learner import Compilation
from workbench.engine.procedural.conditions import compile_matcher
from workbench.engine.procedural.index import DecisionNode, Entry, constants_tested
from workbench.engine.procedural.parameters import ProceduralParameters
from workbench.engine.procedural.rule import Rule, Selection
from workbench.engine.procedural.runtime import RuleRuntime
from workbench.engine.trace import HIGH
from workbench.engine.vision.module import Vision
from workbench.errors import SimulationError
from workbench.language.architecture import BufferKind
from workbench.language.values import Text, Value, widen

MOST_FIRINGS_IN_AN_INSTANT: Final = 10_000
_MANY: Final = 64  # From this many matches on, their noise is drawn faster as an array.
_TIE: Final = 1e-7  # ACT-R's 32-bit floats cannot tell apart utilities this close.
_LEARNED_TIE: Final = 1.2e-7  # The widest step between 32-bit floats, as a share of them.
_CHOICE_HOOKS: Final = (":UTILITY-HOOK", ":UTILITY-OFFSETS", ":PPM-HOOK", ":CONFLICT-SET-HOOK")
_SEVERAL_ANSWERS: Final = "Multiple functions on the conflict-set-hook returned a value"
_WRONG_ANSWER: Final = (
    "Only productions in the conflict set, a string, or nil are valid return values of a"
    " conflict-set-hook function."
)


class Procedural(RuleRuntime):
    PARAMETERS: ClassVar[dict[str, type[ParameterGroup]]] = {
        "Productions and utility": ProceduralParameters,
        "Goal stack": GoalStackParameters,
    }
    BUFFERS: ClassVar[dict[str, BufferKind]] = {
        "PRODUCTION": BufferKind("Always empty, and free when rules match. Requests do nothing.")
    }

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        params, stack, vision = self.params, self.stack, core.modules["VISUAL"]
        assert isinstance(vision, Vision)
        self._vision = vision
        self.requests["PRODUCTION"] = Service()
        self.compilation = Compilation(self) if params.epl else None
        self._gain = stack.gain if stack and params.expected_gain else None
        self._hooked = False  # Whether the model's own functions have a say in the choice.
        self._ranked = False
        self.on_conflict: Callable[[list[Selection]], object] | None = None  # For :crt and :cst.
        self.on_break: Callable[[Rule], object] | None = None
        self.breaks: list[Rule] = []  # Selecting one of these stops the run.
        # When each rule last matched: its utility, and that with noise. Of rules that are tried
        # best first, only the winner is here.
        self.scores: dict[Rule, tuple[float, float]] = {}
        # ACT-R fixes a rule's :at when it is first selected or read, and its :u when it is read.
        self.timed: set[Rule] = set()
        self.valued: set[Rule] = set()
        self._keeps_scores = self._is_traced = False
        self._entries: list[Entry] = []
        self._learns = self._breaks_ties = self._varies_time = False  # :ul, :er and :vpft
        self._ppm: float | None = params.ppm
        self._index_rules()
        self._written: list[tuple[Rule, float]] = []
        self.reset()

    def configure(self) -> None:
        params, hooks = self.params, self.core.lisp.hooks
        self._learns, self._breaks_ties, self._varies_time = params.ul, params.er, params.vpft
        self._ppm = params.ppm
        self._hooked = not hooks.keys().isdisjoint(_CHOICE_HOOKS)
        self._noise: float = params.egs if params.esc or self._gain else 0.0
        self.threshold = _threshold(params)  # The least that a rule must be worth to fire.
        self._judges_lone_rules: bool = self.threshold > -inf or params.er
        # When nothing can change their order, rules are tried best first and the first match wins.
        varies = self._noise or self._gain or params.er or params.ul or params.ppm is not None
        self._is_traced = bool(params.crt or params.cst)
        self._keeps_scores = self._is_traced or self.core.keeps_scores
        tries_all = self._hooked or self._is_traced or any(rule.draws for rule in self.rules)
        self._ranked = not (varies or tries_all)
        # Whether selecting is only a matter of time.
        self.plain = not (params.ul or params.vpft or self.breaks)
        if self.compilation:
            self.compilation.window_ms = ms(params.tt)
        self._index_rules()

    def _index_rules(self) -> None:
        alike = None if self._ppm is None else self._activation.may_be_alike
        self._root = DecisionNode(self._entries[:], alike=alike)
        self._revision = self._activation.revision

    def add(self, rule: Rule) -> None:
        super().add(rule)
        # With :ppm only the first test counts, or :sim-hook would be asked more than rules ask it.
        entry = rule, constants_tested(rule.steps if self._ppm is None else rule.steps[:1])
        self._entries.append(entry)
        self._root.add(entry)
        # Its conditions are then tested even if a better rule has matched.
        if rule.draws and self._ranked:
            self._ranked = False
            self._index_rules()

    def replace_rules(self, rules: list[Rule]) -> None:
        """Use these rules from now on. Their code is made anew, as parameters may have changed."""
        self.rules.clear()
        self._entries.clear()
        self._index_rules()
        for rule in rules:
            self.add(rule)
            if hasattr(rule, "fire"):
                self._compile(rule)

    def seal(self) -> None:
        """End the model's definitions. `forget` returns to this point."""
        self._written = [(rule, rule.utility) for rule in self.rules]

    def reset(self) -> None:
        self.selected: Selection | None = None  # Waiting to fire.
        self.fired_ms = self.clock.now  # When a rule last fired, or the run began.
        self.is_held = False  # For one action time, after :conflict-set-hook has cancelled.
        self.releases_screen = False
        self._instant, self._firings_in_instant = -1, 0
        self._new_slots.clear()
        if self._keeps_scores:
            self.scores.clear()
            self.timed.clear()
            self.valued.clear()
        self.utilities.selected.clear()
        if self.compilation:
            self.compilation.reset()
        if self.stack:
            self.stack.reset()

    def forget(self) -> None:
        """Undo utility learning, credit assignment and production compilation."""
        if self.stack:
            self.stack.ledger.forget()
        if self._learns:
            for rule, utility in self._written:
                rule.utility = utility
        if len(self.rules) > len(self._written):
            del self.rules[len(self._written) :], self._entries[len(self._written) :]
            self._index_rules()

    def compiled(self, rule: Rule) -> Rule:
        """Give a rule its code. This waits until the rule is needed, so large models load fast."""
        if not hasattr(rule, "fire"):
            self._compile(rule)
        return rule

    def _compile(self, rule: Rule) -> None:
        rule.match, rule.fire = compile_matcher(rule, self), self._fire_first_time

    def _fire_first_time(self, selection: Selection) -> None:
        """Most learned rules never fire, so the actions are compiled only now."""
        rule = _rule(selection)
        rule.fire = compile_actions(rule, self)
        rule.fire(selection)

    def _prepare(self, rules: list[Rule]) -> list[Rule]:
        rules = [self.compiled(rule) for rule in rules if not rule.disabled]
        rules.sort(key=lambda rule: rule.position)
        if not self._ranked:
            return rules
        allowed = [rule for rule in rules if rule.utility >= self.threshold]
        return sorted(allowed, key=lambda rule: rule.utility)[::-1]

    def resolve(self) -> Selection | None:
        """Return the rule that ACT-R would select now, with its bindings."""
        if self._ppm is not None and self._revision != self._activation.revision:
            self._index_rules()
        node = self._root
        while (matchers := node.matchers) is None:
            if node.slot is not None:
                node = node.branch(node.slot)
            elif node.filter is not None:
                matchers = node.filter.matchers()
                break
            else:  # With :ppm, a rule that fails on a state may first have asked :sim-hook.
                node.build(self.core.buffers, self._prepare, self._ppm is None)
        if self._ranked:
            for match in matchers:
                if selection := match():
                    if self._keeps_scores:
                        self._note_score(selection[0], 0.0)
                        self.timed.add(selection[0])
                    return selection
            return None
        conflict_set = [selection for match in matchers if (selection := match())]
        chosen = self.choose(conflict_set)
        if chosen and self._keeps_scores:
            self.timed.add(chosen[0])
        if self._is_traced and self.clock.trace and self.on_conflict:
            self.on_conflict(conflict_set)
        return chosen

    def _note_score(self, rule: Rule, noise: float) -> None:
        self.scores[rule] = rule.utility, rule.utility + noise

    def _note_scores(self, conflict_set: list[Selection], utilities: list[float]) -> None:
        for at, selection in enumerate(conflict_set):
            rule: Rule = selection[0]
            self.scores[rule] = rule.utility, utilities[at]

    def choose(self, conflict_set: list[Selection]) -> Selection | None:
        """Resolve a conflict among these matches, which are in order of definition."""
        if self._hooked:
            return self._hooked_choice(conflict_set)
        if len(conflict_set) > 1:
            return self._most_useful(conflict_set)
        return self._if_useful(conflict_set[0]) if conflict_set else None

    def choose_without_noise(
        self, conflict_set: list[Selection], utilities: list[float] | None = None
    ) -> Selection | None:
        """Resolve a conflict without drawing a number. `utilities` replace those of the rules."""
        if not conflict_set:
            return None
        if utilities is None:
            utilities = [self.worth(selection[0]) for selection in conflict_set]
        best = self._best(conflict_set, self._penalized(conflict_set, utilities))
        return best[-1] if best else None

    def matching(self) -> list[Rule]:
        """Every rule that matches, whatever its utility. One whose Lisp call fails does not."""
        found = []
        for rule in self.rules:
            with suppress(SimulationError):
                if not rule.disabled and self.compiled(rule).match():
                    found.append(rule)
        return found

    def worth(self, rule: Rule) -> float:
        """Return a rule's utility, or its expected gain, without noise."""
        return self._gain(rule) if self._gain else rule.utility

    def _if_useful(self, selection: Selection) -> Selection | None:
        """A rule with no rival still draws its numbers, and must still reach the threshold."""
        if self._judges_lone_rules:
            return self._most_useful([selection])
        if self._keeps_scores:
            self._note_score(selection[0], self.random.noise(self._noise) if self._noise else 0.0)
        elif self._noise:
            self.random.uniform()
        return selection

    def _most_useful(self, conflict_set: list[Selection]) -> Selection | None:
        utilities = self._noisy_utilities(conflict_set)
        if self._ppm:
            utilities = self._penalized(conflict_set, utilities)
        if self._keeps_scores:
            self._note_scores(conflict_set, utilities)
        return self._one_of(self._best(conflict_set, utilities))

    def _one_of(self, best: list[Selection]) -> Selection | None:
        if not best:
            return None
        return self.random.first_of_shuffled(best) if self._breaks_ties else best[-1]

    def _penalized(self, conflict_set: list[Selection], utilities: list[float]) -> list[float]:
        if not self._ppm:
            return utilities
        return list(map(add, utilities, [self._penalty(each[0]) for each in conflict_set]))

    def _penalty(self, rule: Rule) -> float:
        lost: float = sum([mismatch[-1] for mismatch in rule.mismatches], 0.0)
        return (self._ppm or 0.0) * lost

    def _best(self, conflict_set: list[Selection], utilities: list[float]) -> list[Selection]:
        """Return the matches that tie for the highest utility, if that reaches the threshold."""
        highest = utilities[0]
        for utility in utilities:  # Compiled, this is several times as fast as `max`.
            highest = max(highest, utility)
        if highest < self.threshold:
            return []
        lowest = highest - (abs(highest) * _LEARNED_TIE if self._learns else _TIE)
        if self._learns and not self._gain:  # Learned utilities are 32-bit floats, and tie exactly.
            return [
                conflict_set[at]
                for at, utility in enumerate(utilities)
                if utility == highest or (utility >= lowest and widen(utility) == widen(highest))
            ]
        return [conflict_set[at] for at, utility in enumerate(utilities) if utility >= lowest]

    def _hooked_choice(self, conflict_set: list[Selection]) -> Selection | None:
        utilities = [self._hooked_utility(selection) for selection in conflict_set]
        if self._keeps_scores:
            self._note_scores(conflict_set, utilities)
        best = self._best(conflict_set, utilities) if conflict_set else []
        if (hook := self.core.lisp.hooks.get(":CONFLICT-SET-HOOK")) is None:
            return self._one_of(best)
        tied = self.random.shuffled(best) if self._breaks_ties else best[-1:]
        order = sorted(range(len(conflict_set)), key=lambda at: -utilities[at])
        ranked = [*tied, *(conflict_set[at] for at in order)]
        by_name = {selection[0].name: selection for selection in ranked}
        answers: list[Value] = []

        def check(answer: Value) -> None:
            if answer in by_name or _is_reason(answer):
                if answers:
                    self.clock.alert(_SEVERAL_ANSWERS)
                answers.append(answer)
            elif answer is not None:
                self.clock.alert(_WRONG_ANSWER)

        hook(tuple(by_name) or None, check=check)
        if answers and _is_reason(answers[-1]):
            reason = answers[-1].spelling[1:-1]
            self.clock.warn(f"conflict-set-hook function canceled selection because : {reason}")
            self.is_held = True
            self.clock.after(ms(self.params.dat), self._resume)
            return None
        return by_name[answers[-1]] if answers else tied[0] if tied else None

    def _resume(self, _: None) -> None:
        self.is_held = False

    def _hooked_utility(self, selection: Selection) -> float:
        rule: Rule = selection[0]
        own = self.core.lisp.number_from
        if (utility := own(":UTILITY-HOOK", rule.name)) is not None:
            return utility
        utility = self._noisy_utilities([selection])[0]
        utility += own(":UTILITY-OFFSETS", rule.name) or 0.0
        if self._ppm is None or not rule.mismatches:
            return utility
        penalty = own(":PPM-HOOK", rule.name, tuple(reversed(rule.mismatches)))
        return utility + (self._penalty(rule) if penalty is None else penalty)

    def _noisy_utilities(self, conflict_set: list[Selection]) -> list[float]:
        scale, random = self._noise, self.random
        if self._gain:
            utilities = list(map(self._gain, [selection[0] for selection in conflict_set]))
        elif scale and len(conflict_set) < _MANY:
            return [_rule(each).utility + random.noise(scale) for each in conflict_set]
        else:
            utilities = [_rule(each).utility for each in conflict_set]
        if scale:
            return list(map(add, utilities, random.noises(scale, len(utilities)).tolist()))
        return utilities

    def select(self, selection: Selection) -> None:
        """Commit to a rule. It fires after its action time."""
        rule: Rule = selection[0]
        clock = self.clock
        if clock.trace and clock.detail == HIGH:
            self._log_selection(rule)
        if self._learns:
            self.utilities.selected.append((rule, clock.now))
        if rule.looks:
            self._vision.visicon.held = True
        delay_ms = self.random.vary(rule.delay_ms) if self._varies_time else rule.delay_ms
        if not delay_ms:
            self._count_instant_firing(rule)
        self.selected = selection
        clock.after(delay_ms, self._fire, selection)
        if self.breaks and rule in self.breaks and self.on_break:
            self.on_break(rule)

    def _fire(self, selection: Selection) -> None:
        self.selected, self.fired_ms = None, self.clock.now
        self.releases_screen = _rule(selection).looks
        _rule(selection).fire(selection)

    def give_up(self) -> bool:
        """No rule fires and nothing is pending. Return whether that popped a goal."""
        if not (self.stack and self.stack.give_up()):
            return False
        if self.compilation:  # The rules on either side of a pop test different goals.
            self.compilation.interrupt()
        return True

    def release_screen(self) -> None:
        """The screen is held from selecting a visual request until the next conflict resolution."""
        self.releases_screen = False
        self._vision.release()

    def _log_selection(self, rule: Rule) -> None:
        self.clock.log(HIGH, self.NAME, f"PRODUCTION-SELECTED {rule.name}")
        if not self.params.lhst:
            return
        written = rule.production.tested()
        for clause in [*written, *(query for query in rule.queries if query not in written)]:
            action = "BUFFER-READ-ACTION" if clause.kind == "=" else "QUERY-BUFFER-ACTION"
            self.clock.log(HIGH, self.NAME, f"{action} {clause.buffer}")

    def _count_instant_firing(self, rule: Rule) -> None:
        if self._instant != self.clock.now:
            self._instant, self._firings_in_instant = self.clock.now, 0
        self._firings_in_instant += 1
        if self._firings_in_instant > MOST_FIRINGS_IN_AN_INSTANT:
            raise SimulationError(
                f"The rule {rule.name.lower()} keeps firing at {self.clock.now / 1000} s and no"
                " time passes. Give it an action time above 0 (:dat, or :at in spp)."
            )


def _rule(selection: Selection) -> Rule:
    return selection[0]


def _is_reason(answer: Value) -> bool:
    """Return whether :conflict-set-hook has given a string in single quotes, to cancel a choice."""
    return type(answer) is Text and len(answer) > 1 and answer[:1] == answer[-1:] == b"'"


def _threshold(params: Any) -> float:
    """A utility must reach :ut, but an expected gain must be above it."""
    if params.expected_gain:
        return (params.ut or 0.0) + _TIE
    return -inf if params.ut is None else params.ut
