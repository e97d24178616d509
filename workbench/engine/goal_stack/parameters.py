"""The parameters of the goal stack. They are ACT-R 4's, and unknown to ACT-R 7."""

from typing import Any

from workbench.engine.parameters import ParameterGroup, number, seconds
from workbench.settings import setting


class GoalStackParameters(ParameterGroup):
    expected_gain: bool = setting(
        False, "Expected gain", "Choose rules by q*r*G - (a + b) in place of their utilities."
    )
    g: float = number(20.0, "Goal value", "G: the seconds that the top goal is worth.", ge=0)
    pl: bool = setting(False, "Learn q, a, r and b", "Credit each rule with what came of it.")


def _count(default: float, title: str, description: str, unit: str = "") -> Any:
    return setting(default, title, description, unit, ge=0, le=1e12)


class GainPriors(ParameterGroup):
    """What `spp` sets for expected gain."""

    q: float = number(1.0, "Chance of working", "Prior q, its subgoal included.", ge=0, le=1)
    a: float = seconds(0.05, "Cost", "Prior a: what the rule takes, its subgoal included.")
    r: float = number(1.0, "Chance of the goal", "Prior r, if the rule worked.", ge=0, le=1)
    b: float = seconds(1.0, "Further cost", "Prior b: from the rule's end until its goal pops.")
    successes: float = _count(1.0, "Successes", "Prior successes behind q and a.")
    failures: float = _count(0.0, "Failures", "Prior failures behind q and a.")
    efforts: float = _count(0.05, "Efforts", "Their summed effort; by default :a for each.", "s")
    eventual_successes: float = _count(1.0, "Eventual successes", "Prior successes behind r and b.")
    eventual_failures: float = _count(0.0, "Eventual failures", "Prior failures behind r and b.")
    eventual_efforts: float = _count(
        1.0, "Eventual efforts", "Their summed effort; by default :b for each.", "s"
    )
