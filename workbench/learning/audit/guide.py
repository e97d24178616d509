"""The hand-written rules as a policy in an environment that withholds their conditions."""

from workbench.engine.procedural.rule import Rule
from workbench.learning.audit.player import Strategy
from workbench.learning.environment import ModelEnv
from workbench.learning.interface import Observation


def as_written(env: ModelEnv) -> Strategy:
    """The most useful rule whose conditions all hold, without noise. It serves only `env`.

    Unlike the reference model, it can take over after a choice that its rules would never make.
    """
    procedural, params = env.simulation.procedural, env.simulation.program.params
    allowed = [r for r in procedural.rules if params.ut is None or r.utility >= params.ut]
    matchers = [
        (rule.position, procedural.compiled(Rule(rule.production, params)).match)
        for rule in sorted(allowed, key=lambda rule: rule.utility)[::-1]
    ]
    wait = len(procedural.rules)

    def choose(_: Observation) -> int:
        for action, match in matchers:
            if match():
                return action
        return wait

    return lambda _: choose
