"""Runs the audit's checks in turn, each within its share of the budget."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from workbench.learning.environment import ModelEnv
from workbench.learning.evaluation import Strategy
from workbench.learning.features import Place
from workbench.learning.interface import Observation
from workbench.training.audit import messages
from workbench.training.audit.advice import RunContext, remedy
from workbench.training.audit.aliasing import Aliased, best_feature, find_aliased
from workbench.training.audit.exploits import Exploit, ReferenceComparison, search, try_suspects
from workbench.training.audit.findings import AuditCounts, Finding
from workbench.training.audit.slips import SlipAliasing, SlipSearch
from workbench.training.audit.spurious import Spurious, SpuriousChoiceSearch
from workbench.training.player import Budget, OutOfSteps, Player, as_written

# Makes the problem afresh: with nothing withheld if given None, or else with these as well.
MakeEnv = Callable[[tuple[str, ...] | None], ModelEnv]

_SHARE = 40_000  # Steps of a small model. What one check leaves over goes to the next.


class Auditor:
    """Runs the audit's checks on a greedy policy. `met` are the states that training met."""

    def __init__(
        self, make_env: MakeEnv, greedy: Strategy, met: Collection[Observation], budget: Budget
    ) -> None:
        self._make_env, self._greedy, self._met = make_env, greedy, set(met)
        self._budget = budget
        self._player = Player(make_env(()), self._budget)
        self._guide: Strategy = as_written
        self._noisy = True
        self._gaps: list[str] = []

    def report(
        self, gamma: float, rows: messages.Rows, context: RunContext
    ) -> tuple[AuditCounts, tuple[Finding, ...]]:
        """Run all the checks, and return the counts and the findings.

        `gamma` is the agent's discount, and `rows` gives each state's row in its table.
        """
        self._choose_guide()
        warnings, aliased = self._check_reward(), self._find_aliased()
        after_slip = (
            [] if context.is_solved else self._find_slip_aliasing({a.state for a in aliased})
        )
        choices = SpuriousChoiceSearch(self._player, self._greedy, self._met, self._noisy)
        spurious = self._find_spurious(choices, gamma)
        where = self._player.env.interface, rows
        alike = [messages.of_aliased(a, best_feature(a, aliased), context, *where) for a in aliased]
        advice = remedy(
            context, bool(warnings), alike[0].remedy if alike else None, bool(after_slip)
        )
        findings = (
            *warnings,
            *([messages.of_step_cap(context.cut_off)] if context.cut_off else []),
            *alike,
            *(messages.of_slip_aliasing(fault, context, *where) for fault in after_slip),
            *(messages.of_spurious(fault, advice, *where) for fault in spurious),
            *([messages.of_gaps(self._gaps)] if self._gaps else []),
        )
        counts = AuditCounts(
            states=len(self._met),
            spurious=len(spurious),
            spurious_on_path=sum(fault.on_path for fault in spurious),
            aliased=len(aliased) + len(after_slip),
            reward_warning=bool(warnings),
            complete=not self._gaps,
            unjudged=len(self._met - choices.judged),
        )
        return counts, findings

    @contextmanager
    def _allowing(self, shares: float, gap: str = "") -> Iterator[None]:
        """Give a check its share of the budget. One that must finish names its `gap`.

        Any other could go on for ever, so it may not use what the others have left over.
        """
        budget = self._budget
        saved = 0 if gap else budget.withdraw()
        budget.grant(int(shares * _SHARE))
        try:
            yield
        except OutOfSteps:
            self._gaps += [gap] if gap else []
        budget.grant(saved)

    def _choose_guide(self) -> None:
        with self._allowing(0.5):
            written = self._player.play(0, as_written)
            if not (written and written.reached_goal):
                self._guide = self._greedy  # The rules as written are no model to follow.
            self._noisy = self._player.is_noisy(self._guide)

    def _check_reward(self) -> list[Finding]:
        comparison = ReferenceComparison(Player(self._make_env(None), self._budget), self._noisy)
        player, free, exploit = self._player, None, None
        with self._allowing(1, "it cut short its check of the reward"):
            free = comparison.wrong_keys()
            exploit = try_suspects(player, comparison, [self._greedy])
        with self._allowing(1):
            exploit = exploit or search(player, as_written, comparison)
        if exploit:
            return [messages.of_exploit(exploit, player.env.rewards)]
        return [messages.of_free_errors(free, self._guessing(comparison))] if free else []

    def _guessing(self, comparison: ReferenceComparison) -> Exploit | None:
        """Return what an agent could earn if the rules that press keys had no conditions at all."""
        conditions = tuple(
            f"{production.name}: {Place(clause.kind, clause.buffer, test.slot)}"
            for production in self._player.env.simulation.program.model.productions
            if any(action.buffer == "MANUAL" for action in production.acted("+"))
            for clause in production.tested()
            for test in clause.tests
            if isinstance(test.slot, str) and clause.buffer != "MANUAL"
        )
        player = Player(self._make_env(conditions), self._budget)
        with self._allowing(0.5):
            return try_suspects(player, comparison, ()) or search(player, as_written, comparison)
        return None

    def _find_aliased(self) -> list[Aliased]:
        found: list[Aliased] = []
        with self._allowing(1, "it cut short its search for aliased states"):
            found += find_aliased(self._player, self._guide, self._met, self._noisy)
        return found

    def _find_slip_aliasing(self, known: Collection[Observation]) -> list[SlipAliasing]:
        slips = SlipSearch(self._player, self._guide, self._met.difference(known), self._noisy)
        with self._allowing(0.75):
            slips.follow_guide()
            slips.try_slips()
        return slips.found()

    def _find_spurious(self, choices: SpuriousChoiceSearch, gamma: float) -> list[Spurious]:
        found: list[Spurious] = []
        with self._allowing(2, "it did not get to the end of the greedy path"):
            choices.follow_path()
            found += choices.judge(gamma, on_path=True)
        with self._allowing(0.5):
            choices.explore()
        with self._allowing(1):
            found += choices.judge(gamma, on_path=False)
        return found
