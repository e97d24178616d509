"""Watches the greedy policy: where it fires each rule, and where it passes one over."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.language.values import Value
from workbench.learning.audit.player import Player, Strategy
from workbench.learning.features import Feature, Place, Test, parse_feature
from workbench.learning.induction import candidates
from workbench.learning.interface import Observation
from workbench.learning.observer import compile_reader


class Moment(NamedTuple):
    state: Observation
    holds: tuple[bool, ...]  # For each test.
    matching: tuple[int, ...]
    choice: int | None  # None once the goal is met.


class Evidence(NamedTuple):
    tests: list[Test]
    moments: list[Moment]  # Each different one once.


def gather(player: Player, greedy: Strategy, episodes: int) -> Evidence:
    """Only the greedy path counts. Elsewhere a policy is half trained, and rules never go there."""
    env = player.env
    model = env.simulation.program.model
    features = [parse_feature(d.name, model, "learning.observe") for d in env.interface.dimensions]
    found = candidates.of_features(features, _values(player, greedy, episodes, features), model)
    masks = candidates.of_masks(player.rules if env.interface.masked else ())
    tests = list(dict.fromkeys([*found, *masks]))
    holds = compile_reader(env.simulation, [candidates.as_condition(test) for test in tests])
    moments: dict[Moment, None] = {}
    for number in range(episodes):
        for choice in player.walk(number, greedy):
            if matching := player.matching():
                moments[Moment(env.observation, holds(), matching, choice)] = None
        if env.outcome().reached_goal:
            moments[Moment(env.observation, holds(), player.matching(), None)] = None
    return Evidence(tests, list(moments))


def _values(
    player: Player, greedy: Strategy, episodes: int, features: Sequence[Feature]
) -> dict[Place, dict[Value, None]]:
    seen: dict[Place, dict[Value, None]] = {p: {} for p in features if isinstance(p, Place)}
    read = compile_reader(player.env.simulation, list(seen))
    for number in range(episodes):
        for _ in player.walk(number, greedy):
            for values, value in zip(seen.values(), read(), strict=True):
                values[value] = None
    return seen
