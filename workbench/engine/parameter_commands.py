"""`sgp`, `spp` and `sdp` as a rule's Lisp calls them during a run. A reset undoes them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from workbench.engine.architecture import check_parameter
from workbench.engine.clock import ms
from workbench.engine.declarative.history import set_chunk_parameter
from workbench.engine.declarative.retrieval import Declarative
from workbench.engine.module import Core, Module
from workbench.engine.parameters import BUFFER_LISTS, field_name, to_lisp, updated
from workbench.engine.procedural.actions import compile_actions
from workbench.engine.procedural.module import Procedural
from workbench.engine.procedural.parameters import RuleParameters
from workbench.engine.trace import DETAIL
from workbench.errors import SettingError, suggest
from workbench.language.architecture import SAME_RUN
from workbench.language.lisp import LispError
from workbench.language.parameters import MAX_REFERENCE_TIMES, unmet_need
from workbench.language.values import NUMBERS, Slots, Value, listed, spell

T = TypeVar("T")

# Rules, memory and screens are built according to these.
_FIXED = """esc ol ul epl ppm pas rhst v expected_gain pl g needs_mouse viewing_distance
pixels_per_inch time_master_start_increment""".split()
_DEFAULTS_OF_RULES = frozenset(["dat", "iu"])
_STAYS_ON_OR_OFF = ("bll", "mas")
_TIMES = (":CREATION-TIME", ":REFERENCE-LIST")


class FixedParameter(LispError):
    """A parameter according to which the simulation was built."""


class ParameterCommands:
    def __init__(
        self, core: Core, modules: Sequence[Module], declarative: Declarative, rules: Procedural
    ) -> None:
        self._core, self._modules = core, modules
        self._activation, self._procedural = declarative.activation, rules
        self.undo: list[Callable[[], object]] = []  # Oldest first.
        core.commands.update(SGP=self._sgp, SPP=self._spp, SDP=self._sdp)

    def reset(self, keep_learning: bool) -> None:
        """Undo every change. With `keep_learning`, utilities stay if they are being learned."""
        utilities = [rule.utility for rule in self._procedural.rules]
        while self.undo:
            self.undo.pop()()
        if keep_learning and self._core.params.ul:
            for rule, utility in zip(self._procedural.rules, utilities, strict=True):
                rule.utility = utility
        self._activation.note_history()
        self._configure()

    def _configure(self) -> None:
        for module in self._modules:
            module.configure()

    def _remember(self, owner: object, *names: str) -> None:
        self.undo += [partial(setattr, owner, name, getattr(owner, name)) for name in names]

    def _sgp(self, words: tuple[Value, ...]) -> Value:
        core, values = self._core, self._checked("SGP", words)
        old, new = core.params.model_copy(), updated(core.params, values)
        changed = {field for field, value in new if value != getattr(old, field)}
        switched = [f for f in _STAYS_ON_OR_OFF if None in (getattr(old, f), getattr(new, f))]
        unknown = () if core.keeps_scores else _DEFAULTS_OF_RULES  # Which rules have used them.
        if fixed := changed.intersection([*_FIXED, *BUFFER_LISTS, *switched, *unknown]):
            name = min(fixed).replace("_", "-")
            raise FixedParameter(
                f":{name} cannot be changed like this in a run. Set it in the model."
            )
        if (new.bll or 0) >= 1 and new.ol is not False:
            raise LispError("With optimised learning, :bll must be below 1. Lower it.")
        self._warn_as_act_r_does(values)
        self.undo.append(partial(core.use_parameters, old))
        core.use_parameters(new)
        if changed & _DEFAULTS_OF_RULES:
            self._apply_defaults(old.iu)
        if values.get(":SEED"):
            core.random.seed(*new.seed)
        if "trace_detail" in changed and core.clock.detail == DETAIL[old.trace_detail]:
            self._remember(core.clock, "detail")
            core.clock.detail = DETAIL[new.trace_detail]
        self._configure()
        return tuple(values.values())

    def _apply_defaults(self, utility_before: float) -> None:
        """Give new values of :dat and :iu to the rules that have not yet used the old ones."""
        procedural, params = self._procedural, self._core.params
        for rule in procedural.rules:
            self._remember(rule, "delay_ms", "utility")
            if not (rule.has_own_time or rule in procedural.timed):
                rule.delay_ms = ms(params.dat)
            is_used = rule in procedural.valued or rule in procedural.scores
            if rule.utility == utility_before and not is_used:
                rule.utility = params.iu

    def _warn_as_act_r_does(self, values: Slots) -> None:
        clock, doubt = self._core.clock, "Results may not be what one expects."
        for name in values:
            if name in (":DAT", ":IU", ":UL", ":ESC"):
                clock.warn("Changing procedural parameters when productions exist unsupported.")
                clock.warn(doubt)
            if name in (":BLL", ":MAS", ":OL", ":ESC") and self._core.memory.chunks:
                clock.alert("Changing declarative parameters with chunks in dm not supported.")
                clock.alert(doubt)

    def _spp(self, words: tuple[Value, ...]) -> Value:
        procedural, results = self._procedural, []
        for rule, values in self._targets("SPP", words, {r.name: r for r in procedural.rules}):
            self._remember(procedural.compiled(rule), "utility", "delay_ms", "reward", "fire")
            self._remember(rule, "fixed_utility", "priors", "has_own_time")
            rule.set_parameters(updated(RuleParameters(), values))
            if ":REWARD" in values:
                rule.fire = compile_actions(rule, procedural)
            kept = {":AT": rule.delay_ms / 1000} if ":AT" in values else {}
            results.append(tuple((values | kept).values()))
        procedural.configure()
        return tuple(results) or None

    def _sdp(self, words: tuple[Value, ...]) -> Value:
        core, results = self._core, []
        for chunk, values in self._targets("SDP", words, core.command_state.stored.all()):
            self._remember(chunk, "base_level", "created")
            core.memory.touch(chunk)
            for name, value in values.items():
                if name == ":PERMANENT-NOISE":
                    core.use_permanent_noise().drawn[chunk.name] = float(value)
                else:
                    set_chunk_parameter([chunk], core.params, name, value, self._now_ms())
            results.append(tuple(values.values()))
        self._activation.note_history()
        return tuple(results) or None

    def _targets(
        self, command: str, words: tuple[Value, ...], known: Mapping[str, T]
    ) -> list[tuple[T, Slots]]:
        """Read `[name ...] :parameter value ...`, or several lists of that shape."""
        if words and all(isinstance(word, tuple) for word in words):
            return [each for group in words for each in self._targets(command, group, known)]
        start = next((at for at, word in enumerate(words) if _is_keyword(word)), len(words))
        values, aliases = self._checked(command, words[start:]), self._core.names.aliases
        names: list[Value] = [
            aliases.get(name, name) for word in words[:start] for name in listed(word)
        ]
        for name in names:
            if name not in known:
                remedy = suggest(spell(name), known, "Name a rule for spp, or a memory for sdp.")
                raise LispError(f"{command.lower()} knows nothing called {spell(name)}. {remedy}")
        return [(known[name], values) for name in names or known]

    def _checked(self, command: str, words: tuple[Value, ...]) -> Slots:
        core, names, kept = self._core, words[::2], self._core.params.kept_references or 1
        if not words or len(words) % 2 or any(map(_is_keyword, words[1::2])):
            raise LispError(f"{command.lower()} can only set or only read. Give each name a value.")
        values = dict(zip(map(str, names), words[1::2], strict=True))
        for name, value in list(values.items()):
            try:
                problem = check_parameter(command, name, self._ago(name, value), core.buffers)
            except SettingError as error:
                problem = f"{name.lower()}: {error.problem}"
            if need := unmet_need(name, value, self._present_value):
                problem = f"{name.lower()} needs {need}. Set that in the model."
            is_count = name.startswith(":REFERENCE") and type(value) in NUMBERS
            if is_count and not 0 < min(value, kept) <= MAX_REFERENCE_TIMES:
                problem = f"{name.lower()} cannot be {spell(value)}. Give from 1 to a million."
            if problem and SAME_RUN in problem:
                core.clock.alert(problem)
                del values[name]
            elif problem:
                raise LispError(problem)
        return values

    def _present_value(self, name: str, _: Value) -> Value:
        return to_lisp(getattr(self._core.params, field_name(name)))

    def _ago(self, name: str, value: Value) -> Value:
        """Count times from now, as the checks take the present to be time 0."""
        if isinstance(value, tuple) and name in (*_TIMES, ":REFERENCES"):
            return tuple(self._ago(":CREATION-TIME", time) for time in value)
        is_time = name in _TIMES and type(value) in NUMBERS
        return (ms(value) - self._now_ms()) / 1000 if is_time else value

    def _now_ms(self) -> int:
        return self._core.clock.now - self._core.memory.origin_ms


def _is_keyword(word: Value) -> bool:
    return type(word) is str and word.startswith(":")
