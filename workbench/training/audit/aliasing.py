"""Finds the observations that stand for situations with different best choices."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from workbench.language.values import Value
from workbench.learning.evaluation import Strategy
from workbench.learning.features import tested_places
from workbench.learning.interface import Observation
from workbench.training.audit.comparison import TINY, clearly_positive
from workbench.training.audit.situations import Situation, possible_features, situation_reader
from workbench.training.player import History, Player

_NOISY_EPISODES, _MOST_MOMENTS, _MOST_REPLAYS = 40, 30, 12  # The last two for each choice.
_MOST_STEPS = 10_000  # Long episodes need fewer repeats.


class ChoicePoint(NamedTuple):
    history: History
    situation: Situation
    best: int


class Aliased(NamedTuple):
    state: Observation
    choices: list[int]  # The best in one situation or another.
    mistakes: dict[str, int]  # For each feature that helps: how many moments it leaves confused.


def find_aliased(
    player: Player, guide: Strategy, met: Collection[Observation], noisy: bool
) -> Iterator[Aliased]:
    """Find the aliased states along the guide's path. The guide finishes each replay.

    An agent that cannot tell two situations apart is no judge of what is best in them.
    """
    for state, moments in _moments(player, guide, noisy).items():
        # With noise, the best choice in one replay may be luck, so the guide's stands for it.
        varied = len({m.best for m in moments} if noisy else moments) > 1
        if state in met and varied and (labelled := _if_conflicting(player, guide, moments, noisy)):
            choices = sorted({moment.best for moment in labelled})
            yield Aliased(state, choices, _helpful_features(player, labelled))


def best_feature(aliased: Aliased, among: Sequence[Aliased]) -> str | None:
    """Return the feature that does most for this state and, on a tie, for the others."""

    def rank(feature: str) -> tuple[int, int]:
        return aliased.mistakes[feature], -sum(a.mistakes.get(feature) == 0 for a in among)

    return min(aliased.mistakes, key=rank, default=None)


def _moments(player: Player, guide: Strategy, noisy: bool) -> dict[Observation, list[ChoicePoint]]:
    read = situation_reader(player.env.simulation)
    moments: defaultdict[Observation, list[ChoicePoint]] = defaultdict(list)
    counts: Counter[tuple[Observation, int]] = Counter()
    steps = 0
    for number in range(_NOISY_EPISODES if noisy else 1):
        for action in player.walk(number, guide):
            state = player.env.observation
            if counts[state, action] < _MOST_MOMENTS:
                situation = read()
                if noisy or all(
                    (m.situation, m.best) != (situation, action) for m in moments[state]
                ):
                    counts[state, action] += 1
                    moments[state].append(ChoicePoint(player.history(), situation, action))
        if (steps := steps + player.env.steps) > _MOST_STEPS:
            break
    return moments


def _if_conflicting(
    player: Player, guide: Strategy, moments: list[ChoicePoint], noisy: bool
) -> list[ChoicePoint]:
    """The moments with their best choices, if no one choice would do for them all."""
    labelled = []
    regrets: defaultdict[int, list[list[float]]] = defaultdict(list)  # By the best choice.
    for moment in moments:
        wanted = len(regrets[moment.best]) < _MOST_REPLAYS
        if wanted and (returns := player.returns(moment.history, guide, gamma=1.0)):
            if not noisy and max(returns) > returns[moment.best] + TINY:
                moment = moment._replace(best=returns.index(max(returns)))
            regrets[moment.best].append([returns[moment.best] - value for value in returns])
        labelled.append(moment)
    conflicting = all(
        any(clearly_positive([row[action] for row in rows], noisy) for rows in regrets.values())
        for action in range(player.wait + 1)
    )
    return labelled if conflicting else []


def _helpful_features(player: Player, moments: list[ChoicePoint]) -> dict[str, int]:
    tested = tested_places(player.env.simulation.program.model)
    best = [moment.best for moment in moments]
    at_present = _mistakes([None] * len(best), best)
    helpful = {}
    for feature, values in possible_features([moment.situation for moment in moments], tested):
        player.budget.spend(1)
        if (mistakes := _mistakes(values, best)) < at_present:
            helpful[feature] = mistakes
    return helpful


def _mistakes(values: Sequence[Value], best: Sequence[int]) -> int:
    """How many pairs of moments have the same value and different best choices."""
    alike = sum(count**2 for count in Counter(values).values())
    agreeing = sum(count**2 for count in Counter(zip(values, best, strict=True)).values())
    return (alike - agreeing) // 2
