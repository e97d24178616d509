"""One model, running."""

from collections.abc import Callable, Collection
from functools import partial
from heapq import heappop
from operator import index
from typing import Final, SupportsIndex, TypeVar

from workbench.bulk import uncollected
from workbench.engine.architecture import ARCHITECTURE, MODULES
from workbench.engine.buffers import reset_buffers
from workbench.engine.chunks import EMPTY
from workbench.engine.clock import MAX, ms
from workbench.engine.declarative.activation import Terms
from workbench.engine.declarative.memory import Chunk
from workbench.engine.declarative.retrieval import Declarative
from workbench.engine.goal import Goal
from workbench.engine.imaginal import Imaginal
from workbench.engine.loading import Loader, extend
from workbench.engine.module import Core, Module
from workbench.engine.motor.module import Motor
from workbench.engine.parameter_commands import ParameterCommands
from workbench.engine.procedural.calls import call_function, evaluate_late, install_hooks
from workbench.engine.procedural.conditions import Verdict, explain
from workbench.engine.procedural.explaining import RuleReports
from workbench.engine.procedural.module import Procedural
from workbench.engine.procedural.rule import Rule, Withheld
from workbench.engine.procedural.runtime import Break
from workbench.engine.program import Program
from workbench.engine.trace import DETAIL, LOW, MEDIUM, TraceLine
from workbench.engine.vision.module import Vision
from workbench.errors import Diagnostic, ModelError, SimulationError, suggest
from workbench.language.lisp import LispError
from workbench.language.model import LateForm
from workbench.language.parser import MUST_AGREE
from workbench.language.values import Slots

M = TypeVar("M", bound=Module)
T = TypeVar("T")

# Why `advance` returned. All but the first are the trace's last line.
DECISION: Final = "A choice of rule is due"
NO_EVENTS: Final = "Stopped because no events left to process"
TIME_LIMIT: Final = "Stopped because time limit reached"
BREAK: Final = "BREAK-EVENT Stopped by !stop!"

LONGEST_RUN_S: Final = 1e12

_SUBSYMBOLIC: Final = "egs ul iu nu alpha bll ans pas mp md ms mas lf le rt blc".split()
_SUBSYMBOLIC_OFF: Final = "Subsymbolic parameters have been set but :esc is currently nil."


class Simulation:
    """A compiled model with its clock, buffers and modules, ready to run.

    Parameters
    ----------
    program
        From `compile_model`, or `Project.program`.
    seed
        Overrides the model's own `:seed`, and gives fresh noise after each reset.
    withheld
        Conditions to leave out of the rules, for an agent to learn.

    Examples
    --------
    >>> program = workbench.compile_model(
    ...     "(define-model m (chunk-type job step) (goal-focus (step 1))"
    ...     " (p end =goal> step 1 ==> -goal>))"
    ... )
    >>> simulation = workbench.Simulation(program, seed=1)
    >>> _ = simulation.run(10)
    >>> simulation.time
    0.05
    """

    def __init__(
        self,
        program: Program,
        seed: SupportsIndex | None = None,
        withheld: Collection[Withheld] = (),
    ) -> None:
        if program.has_errors:
            raise ModelError(program.diagnostics)
        model, params = program.model, program.params
        if model.notes.skipped and not model.notes.may_skip:
            line, problem = model.notes.skipped[0]
            raise ModelError([Diagnostic(line, 1, "error", f"{problem} {MUST_AGREE}")])
        self.program = program
        self.core = core = Core(model, params, ARCHITECTURE.chunks)
        self.clock, self.buffers, self.memory = core.clock, core.buffers, core.memory
        self._modules: list[Module] = []
        for kind in MODULES:
            self._install(kind(core))
        for name in model.extra_buffers:
            self._install(Goal(core, name))
        self.declarative, self.procedural = self.module(Declarative), self.module(Procedural)
        self.vision, self.motor = self.module(Vision), self.module(Motor)
        self.module(Imaginal).call = partial(call_function, self.procedural)
        install_hooks(model.library, self.procedural)
        loader = Loader(core, self.declarative.activation, withheld)
        with uncollected():
            loader.load(model)
        for rule in loader.rules.values():
            self.procedural.add(rule)
        self._at_reset = loader.at_reset
        # A script's session empties this, and evaluates the forms itself.
        self.late_forms = [form for form in model.notes.late if not form.is_skipped]
        self._ignores_subsymbolic = not params.esc and any(
            getattr(params, name) != type(params).model_fields[name].default
            for name in _SUBSYMBOLIC
            if not (name == "egs" and params.expected_gain)  # Its noise does not need :esc.
        )
        for part in (core.memory, self.procedural):
            part.seal()
        for module in self._modules:
            module.configure()
        self._changes = ParameterCommands(core, self._modules, self.declarative, self.procedural)
        RuleReports(self.procedural, self.undisturbed)
        # Called after each event and each conflict resolution. If it raises, the run can go on.
        self.between_events: Callable[[], object] | None = None
        self._start_of_stream: list[int] | None = None
        if seed is not None:
            self.seed(seed)
        elif params.seed:
            core.random.seed(*params.seed)
            self._start_of_stream = core.random.state
        self.reset()

    def _install(self, module: Module) -> None:
        self._modules.append(module)
        self.core.modules.update(dict.fromkeys(module.requests or module.BUFFERS, module))

    def module(self, kind: type[M]) -> M:
        """Return the module of a class, as in `simulation.module(Speech)`."""
        return next(module for module in self._modules if isinstance(module, kind))

    def seed(self, seed: SupportsIndex) -> None:
        self.core.random.seed(index(seed))
        self._start_of_stream = None

    @property
    def has_own_seed(self) -> bool:
        """Whether the model's `:seed` applies, as no other seed was given."""
        return self._start_of_stream is not None

    def reset(self, keep_learning: bool = False, at_ms: int = 0) -> None:
        """Start again, at time 0 or at `at_ms`. With `keep_learning`, the rules' learning stays."""
        core = self.core
        if self._start_of_stream:
            core.random.state = self._start_of_stream
        core.clock.reset(at_ms)
        core.names.reset()
        core.memory.reset()
        if core.command_state.is_used:
            core.command_state.reset()
        if self._changes.undo:
            self._changes.reset(keep_learning)
        reset_buffers(core.buffers.values())
        for module in self._modules:
            module.reset()
        if not keep_learning:
            self.procedural.forget()
        if self._ignores_subsymbolic:
            core.clock.maintain(0, core.clock.warn, _SUBSYMBOLIC_OFF, MAX)
        for command in self._at_reset:
            command()
        for late in self.late_forms:
            self._evaluate(late)
        if ":ADD-PRODUCTION-HOOK" in core.lisp.hooks:  # ACT-R calls it once the model has loaded.
            with core.clock.muted():
                self.procedural.announce_rules(all_again=True)
        self._due = True

    def _evaluate(self, late: LateForm) -> None:
        try:
            evaluate_late(self.procedural, late.form)
        except LispError as error:
            if not self.program.model.notes.may_skip:
                raise ModelError([Diagnostic(late.line, 1, "error", str(error))]) from None

    def extend(self, program: Program) -> None:
        """Carry out, in the midst of a run, the forms that were added to the end of the text.

        This cannot be undone, so the simulation must not be reset afterwards.
        """
        extend(self.core, self.declarative, self.procedural, program.model)
        self.program = program
        for module in self._modules:
            module.configure()

    def reset_in_run(self) -> None:
        """Reset the model from within an event. The clock runs on, but memory starts from 0."""
        now = self.clock.now
        self.clock.log(LOW, "------", "Model reset")
        self.reset(False, now)
        self.memory.origin_ms = now

    def watch(self, trace: Callable[[TraceLine], object] | None, detail: str | None = None) -> None:
        """Send the trace to a function, at the model's `:trace-detail` unless one is given.

        The detail "off" gives what ACT-R prints under `:v nil`.
        With any detail, `:trace-filter` has no effect.
        """
        self.clock.only_firings = detail is None and self.core.params.trace_filter is not None
        self.clock.on_alert = trace
        self.clock.trace = None if detail == "off" else trace
        if detail != "off":
            self.clock.detail = DETAIL[detail or self.core.params.trace_detail]

    @property
    def time(self) -> float:
        return self.clock.now / 1000

    def contents(self) -> dict[str, Slots]:
        """The chunk in each buffer that has one."""
        return {name: b.chunk for name, b in self.buffers.items() if b.chunk is not EMPTY}

    def why_not(self, name: str) -> list[Verdict]:
        """Test each condition of a production now. This never changes the run."""
        rules = {rule.name: rule for rule in self.procedural.rules}
        if name.upper() not in rules:
            raise SimulationError(f"There is no production called {name}. {suggest(name, rules)}")
        return self.undisturbed(partial(explain, rules[name.upper()], self.procedural, {}))

    def conflict_set(self) -> list[Rule]:
        """The productions whose conditions hold now. This never changes the run."""
        return self.undisturbed(self.procedural.matching)

    def activation_of(self, chunk: Chunk) -> Terms:
        """Return a chunk's activation now, with no request or noise. This never changes the run."""
        look = partial(self.declarative.activation.at_rest, chunk)
        return self.undisturbed(look) if self.core.lisp.hooks else look()

    def undisturbed(self, look: Callable[[], T]) -> T:
        """Call a function that may run the model's Lisp, and undo what that did."""
        # A condition's Lisp call may draw a number, print, set a variable or trigger a reward,
        # and the query `attended` removes lapsed finsts.
        clock, random, visicon = self.clock, self.core.random, self.vision.visicon
        state, queue, finsts = random.state, clock.queue[:], visicon.finsts.copy()
        self.core.lisp.save()
        try:
            with clock.muted():
                return look()
        finally:
            random.state, clock.queue[:], visicon.finsts = state, queue, finsts
            self.core.lisp.restore()

    def run(self, seconds: float) -> str:
        """Do what ACT-R's `(run seconds)` does, and return why it stopped."""
        if not 0 <= seconds <= LONGEST_RUN_S:
            raise SimulationError(f"The run time must be from 0 to {LONGEST_RUN_S:g} seconds.")
        limit_ms = self.clock.now + ms(seconds)
        return self.end_run(self.advance(limit_ms), limit_ms)

    def end_run(self, reason: str, limit_ms: int) -> str:
        """Close a run that was made of calls to `advance`."""
        if reason == TIME_LIMIT and self.clock.is_idle():
            reason = NO_EVENTS
        if reason == TIME_LIMIT or (reason == NO_EVENTS and self.clock.now == limit_ms):
            reason, self.clock.now = TIME_LIMIT, limit_ms
        self.clock.log(LOW, "------", reason)
        if self.clock.unfinished:
            self.clock.write("\n")
        return reason

    def advance(self, limit_ms: int, pause: bool = False) -> str:
        """Run every event up to and including `limit_ms`.

        With `pause`, return at each conflict resolution. The caller then passes a match to
        `procedural.select`, or does nothing in order to wait, and calls this again.
        """
        clock, procedural = self.clock, self.procedural
        queue, now, due = clock.queue, clock.now, self._due
        between_events = self.between_events
        watched = bool(clock.trace or between_events)
        try:
            while True:
                # Conflict resolution comes last in each instant in which something happened.
                if due and clock.next_ms() > now:
                    due = False
                    if procedural.selected or procedural.is_held:
                        continue
                    if clock.trace:
                        clock.log(MEDIUM, "PROCEDURAL", "CONFLICT-RESOLUTION")
                    if procedural.releases_screen:
                        procedural.release_screen()
                    if pause:
                        return DECISION
                    if selection := procedural.resolve():
                        rule: Rule = selection[0]
                        when = now + rule.delay_ms
                        is_next = now < when <= limit_ms and clock.next_ms() > when
                        if is_next and procedural.plain and not watched:
                            clock.now = procedural.fired_ms = now = when
                            due = True
                            rule.fire(selection)
                            continue
                        procedural.select(selection)
                if between_events:
                    between_events()
                if not queue:
                    if procedural.stack and procedural.give_up():
                        due = True
                        continue
                    return NO_EVENTS
                if clock.next_ms() > limit_ms:
                    return TIME_LIMIT
                event = heappop(queue)
                when, action, argument, wanted = event[0], event[3], event[4], event[5]
                if wanted is None:
                    due = True
                elif not wanted():
                    continue
                clock.now = now = when
                action(argument)
                if between_events:
                    between_events()
        except Break:
            return BREAK
        finally:
            self._due = due
