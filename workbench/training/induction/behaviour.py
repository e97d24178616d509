"""What a model does beyond being right or wrong, and where two models differ in that."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import sqrt
from statistics import fmean

from workbench.learning.environment import ModelEnv

_LEAST_SECONDS, _LEAST_SHARE, _STANDARD_ERRORS = 0.005, 0.05, 3
_MOST_NAMED = 4


class Behaviour:
    """Response times by condition, and counts of what is not scored, over several episodes."""

    def __init__(self, has_noise: bool) -> None:
        self.has_noise = has_noise
        self.times: defaultdict[str, list[float]] = defaultdict(list)
        self.presses: list[float] = []  # These two have a count for each episode.
        self.utterances: list[float] = []
        self.fired: Counter[str] = Counter()

    def add(self, env: ModelEnv) -> None:
        presenter = env.presenter
        for row in presenter.rows():
            if isinstance(rt := row.get("rt"), int | float):
                self.times[str(row["condition"])].append(rt)
        self.presses.append(len(presenter.presses))
        self.utterances.append(len(presenter.utterances))
        self.fired.update(env.actions[rule] for rule in env.fired)


def differences(induced: Behaviour, written: Behaviour) -> Iterator[str]:
    """A sentence for each way in which the induced model clearly differs."""
    if not induced.presses:
        return
    noisy = written.has_noise
    times = [
        (condition, fmean(own), fmean(usual))
        for condition, usual in written.times.items()
        if (own := induced.times.get(condition)) and _differ(own, usual, _LEAST_SECONDS, noisy)
    ]
    times.sort(key=lambda each: -abs(each[1] - each[2]))
    for condition, own_time, usual_time in times[:_MOST_NAMED]:
        where = f" in the condition {condition:.40}" if condition else ""
        yield f"Its mean response time{where} is {own_time:.3f} s, and was {usual_time:.3f} s."
    for does, own, usual in (
        ("speaks", induced.utterances, written.utterances),
        ("presses a key", induced.presses, written.presses),
    ):
        if _differ(own, usual, _LEAST_SHARE * fmean(usual), noisy):
            yield f"It {does} {fmean(own):.1f} times an episode, and did {fmean(usual):.1f} times."
    if lost := [rule for rule in written.fired if rule not in induced.fired]:
        yield f"These rules no longer fire: {', '.join(lost)}."


def _differ(own: Sequence[float], usual: Sequence[float], least: float, noisy: bool) -> bool:
    """Both models meet the same trials, so only a model's own noise can mislead."""
    luck = _STANDARD_ERRORS * sqrt(_variance_of_mean(own) + _variance_of_mean(usual))
    return abs(fmean(own) - fmean(usual)) > max(least, luck if noisy else 0.0)


def _variance_of_mean(values: Sequence[float]) -> float:
    mean = fmean(values)
    return fmean((value - mean) ** 2 for value in values) / len(values)
