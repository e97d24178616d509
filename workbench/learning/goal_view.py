"""The goal stack and its credits, in the model's own words. Safe to hand to another thread."""

from typing import Any, NamedTuple

from workbench.engine import Simulation
from workbench.engine.chunks import EMPTY
from workbench.engine.goal_stack.credit import Credit
from workbench.engine.goal_stack.experience import Experience
from workbench.engine.goal_stack.stack import GoalStack, goal_text


class LevelView(NamedTuple):
    goal: str  # Its slots, such as "disk 3, to c".
    value: float  # G
    pushed_by: str  # Empty for the top goal.


class RuleView(NamedTuple):
    name: str
    q: float
    a: float
    r: float
    b: float
    gain: float  # At the present goal, without noise.
    successes: float  # These three are behind q and a. They include the prior.
    failures: float
    efforts: float
    eventual_successes: float  # And these are behind r and b.
    eventual_failures: float
    eventual_efforts: float


class GoalView(NamedTuple):
    levels: tuple[LevelView, ...]  # The top goal first. Empty while there is no goal.
    rules: tuple[RuleView, ...]
    credits: tuple[Credit, ...]  # Oldest first. They go back over earlier episodes.
    value: float  # G of the present goal, which the gains are for.
    learns: bool  # Without :pl, there are no credits.
    chooses: bool  # Whether :expected-gain is on.


def goal_view(simulation: Simulation) -> GoalView | None:
    """Return a picture of the goal stack, or None if the model uses neither it nor expected gain.

    Call it in the thread that runs the simulation.
    """
    stack = simulation.procedural.stack
    if stack is None:
        return None
    rules = tuple(
        _rule(rule.name.lower(), stack.ledger[rule], stack.value)
        for rule in simulation.procedural.rules
    )
    chooses = simulation.program.params.expected_gain
    credits = tuple(stack.ledger.credits)
    return GoalView(_levels(stack), rules, credits, stack.value, stack.learns, chooses)


def _levels(stack: GoalStack) -> tuple[LevelView, ...]:
    goals = stack.goals()
    if len(goals) == 1 and goals[0] is EMPTY:
        return ()
    return tuple(
        LevelView(goal_text(goal), level.value, level.pusher.name.lower() if level.pusher else "")
        for goal, level in zip(goals, stack.levels, strict=True)
    )


def _rule(name: str, experience: Experience, goal_value: float) -> RuleView:
    own, eventual = experience
    estimates = own.chance, own.cost, eventual.chance, eventual.cost
    return RuleView(name, *estimates, experience.gain(goal_value), *own, *eventual)


def goal_json(view: GoalView) -> dict[str, Any]:
    return view._asdict() | {
        part: [row._asdict() for row in getattr(view, part)]
        for part in ("levels", "rules", "credits")
    }


def gain_table(view: GoalView) -> list[str]:
    """Return each rule's estimates, as lines of text under a heading."""
    title = f"rule, at G = {view.value:g}"
    width = max(map(len, [title, *(rule.name for rule in view.rules)]))
    heading = title.ljust(width) + "".join(f"{name:>9}" for name in RuleView._fields[1:6])
    rows = (r.name.ljust(width) + "".join(f" {n:8.3f}" for n in r[1:6]) for r in view.rules)
    return [heading, *rows]
