"""A model put on a task, for plain runs, participants, agents, the audit and the debugger."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property, partial
from weakref import finalize

from numpy.random import Generator, default_rng

from workbench.engine import Program, Simulation
from workbench.engine.procedural.rule import Rule, Selection, Withheld
from workbench.errors import RuleError, SimulationError
from workbench.tasks.kept_memory import KeptMemory
from workbench.tasks.presenter import NO_STRUCTURE, Presenter
from workbench.tasks.python.lab import PythonPresenter
from workbench.tasks.python.user_code import UntrustedError
from workbench.tasks.script.task import ScriptTask
from workbench.tasks.task import ModelTask
from workbench.tasks.trees import StructureSlots

Matcher = Callable[[], Selection | None]

_NOISE = "ans pas egs er randomize_time vpft vidt cursor_noise".split()
_LONGEST_COUNTED_MS = 7_200_000
_SWITCHING = frozenset({"PDISABLE", "PENABLE", "PDISABLE-FCT", "PENABLE-FCT"})


class ModelOnTask:
    """A model running on a task. It says which rules match and what ACT-R would choose.

    There are two random streams: the engine's, for the model's noise, and `trial_random`, for
    what the task shows. With `ends`, the last screen times out. A Python task runs only if it is
    `trusted`. An action is the position of a rule, or `wait`.
    """

    # Python slows down on an object with as many plain attributes as its subclasses have.
    __slots__ = (
        "__dict__",
        "__weakref__",
        "_draws",
        "clock",
        "drawn",
        "presenter",
        "procedural",
        "simulation",
        "wait",
    )

    def __init__(
        self,
        program: Program,
        task: ModelTask,
        withheld: Collection[Withheld] = (),
        structure_slots: StructureSlots = NO_STRUCTURE,
        ends: bool = True,
        trusted: bool = False,
    ) -> None:
        if task.code is not None and not trusted:
            raise UntrustedError
        kind: Callable[..., Presenter] = Presenter if task.code is None else PythonPresenter
        if isinstance(task, ScriptTask):
            from workbench.tasks.script.presenter import ScriptPresenter, with_late_forms

            kind, program = ScriptPresenter, with_late_forms(program)
        self.simulation = simulation = Simulation(program, None, withheld)
        self.presenter = kind(task, simulation, ends, structure_slots)
        if isinstance(self.presenter.task, ScriptTask):  # Its thread would wait for ever.
            finalize(self, self.presenter.close)
        self.clock, self.procedural = simulation.clock, simulation.procedural
        self.wait = len(self.procedural.rules)
        self.trial_random: Generator = default_rng(0)
        self._draws = any(rule.draws for rule in self.rules)
        # Where the random stream stood for each rule whose test has drawn from it. Whoever goes
        # on to the next conflict resolution clears this.
        self.drawn: dict[Rule, list[int]] = {}

    def expect_all_rows(self) -> None:
        """Make sure that a model cannot do well on a script by stalling after a few trials.

        Unless the task says how many rows are due, they are those of the model as it is written.
        """
        task = self.presenter.task
        if isinstance(task, ScriptTask) and task.is_scored and not task.rows_due:
            written = ModelOnTask(self.simulation.program, task, trusted=True)
            count, *others = {written._count_rows(seed) for seed in range(3)}
            self.presenter.rows_due = None if others else count  # type: ignore[attr-defined]

    def _count_rows(self, seed: int) -> int:
        self.reseed(seed)
        with suppress(SimulationError):
            self.start()
            self.presenter.advance(_LONGEST_COUNTED_MS)
            return len(list(self.presenter.rows())) * self.presenter.is_over
        return 0

    def reseed(self, seed: int | None, trial_seed: int | None = None) -> None:
        """Seed both streams, or each apart. Without a `seed`, the model's own `:seed` applies."""
        if seed is not None:
            self.simulation.seed(seed)
        self.trial_random = default_rng(seed if trial_seed is None else trial_seed)

    def start(
        self,
        keep_learning: bool = False,
        memory: KeptMemory | None = None,
        held_out: int | None = None,
    ) -> None:
        """Reset the model and begin the task, or an episode that opens with a held-out trial."""
        self.simulation.reset(keep_learning, memory.time_ms if memory else 0)
        self.drawn.clear()
        if memory:
            memory.put_into(self.simulation)
        if held_out is None:
            self.presenter.start(self.trial_random)
        else:
            self.presenter.start_held_out(held_out, self.trial_random)

    @property
    def rules(self) -> list[Rule]:
        return self.procedural.rules

    @property
    def has_noise(self) -> bool:
        """Whether the model behaves differently from one run to the next."""
        params = self.simulation.program.params
        return self._draws or any(getattr(params, name) for name in _NOISE)

    @cached_property
    def matchers(self) -> list[Matcher]:
        """For each rule, the test of the conditions that it keeps. A disabled one never matches."""
        return [self._matcher(rule, rule) for rule in self.rules]

    def matches(self) -> list[Selection | None]:
        """Return each rule's match now, or None. One whose Lisp call fails does not match."""
        try:
            return [match() for match in self.matchers]
        except RuleError:
            return list(map(_guarded, self.matchers))

    def matching(self) -> tuple[int, ...]:
        """Return the rules that could fire now."""
        return tuple([at for at, match in enumerate(self.matches()) if match])

    def actr_choice(self, _: object = None) -> int:
        """Return the action that ACT-R's own conflict resolution takes now."""
        if self._draws:
            return self.choice_among(self.matching())
        return self._action(self.procedural.resolve())

    def favourite(self, among: Sequence[int], utilities: Sequence[float] | None = None) -> int:
        """Return ACT-R's choice among these rules without noise, by own or given utilities."""
        conflict_set = [(self.rules[at],) for at in among]
        given = None if utilities is None else [utilities[at] for at in among]
        return self._action(self.procedural.choose_without_noise(conflict_set, given))

    def choice_among(self, among: Sequence[int]) -> int:
        """Return ACT-R's choice if only these rules matched. Like ACT-R, it draws any noise."""
        return self._action(self.procedural.choose([(self.rules[at],) for at in among]))

    def advice(self, _: object = None) -> int:
        """Return the action that ACT-R would take now, were nothing withheld."""
        return self.choice_among(self.matching_as_written())

    def matching_as_written(self) -> list[int]:
        """Return the rules that could fire now, were nothing withheld."""
        found = []
        for rule, whole, match in self._whole_rules:
            if _guarded(match):
                rule.mismatches = whole.mismatches
                found.append(rule.position)
        return found

    @cached_property
    def _whole_rules(self) -> list[tuple[Rule, Rule, Matcher]]:
        params = self.simulation.program.params
        pairs = [(rule, Rule(rule.production, params)) for rule in self.rules]
        return [(rule, whole, self._matcher(rule, whole)) for rule, whole in pairs]

    def _matcher(self, rule: Rule, version: Rule) -> Matcher:
        if rule.disabled and not self._switches_rules:
            return _never
        match = self.procedural.compiled(version).match
        if rule.draws:
            match = partial(self._match_with_same_draws, rule, match)
        return (lambda: None if rule.disabled else match()) if self._switches_rules else match

    @cached_property
    def _switches_rules(self) -> bool:
        """Whether the task or the model's own Lisp may disable and enable rules during a run."""
        words = self.simulation.program.model.notes.code
        return bool(self.presenter.task.code) or not _SWITCHING.isdisjoint(words)

    def _match_with_same_draws(self, rule: Rule, match: Matcher) -> Selection | None:
        """Test a rule. ACT-R tests it once, so a second test gets the first's random numbers."""
        random = self.simulation.core.random
        state = random.state
        if rule not in self.drawn:
            self.drawn[rule] = state
            return match()
        random.state = self.drawn[rule]
        try:
            return match()
        finally:
            random.state = state

    def _action(self, selection: Selection | None) -> int:
        return selection[0].position if selection else self.wait


def _never() -> None:
    return None


def _guarded(match: Matcher) -> Selection | None:
    try:
        return match()
    except RuleError:
        return None
