"""Summary statistics of one participant's trials, the same for people and for simulations.

The task's measures say which columns are fitted, and in which conditions. The summaries add how
each is spread, and how it follows the participant's own history.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.tasks.measures import Measure, level, spelling
from workbench.tasks.measuring import missed_responses, with_history
from workbench.tasks.people import Row
from workbench.tasks.task import ModelTask

Array: TypeAlias = NDArray[Any]
Cell: TypeAlias = tuple[tuple[str, float], ...]  # Columns, each with a code.

_QUANTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
_FOR_QUANTILES = 10  # The fewest trials, on average, in a condition whose spread is summarised.
_MOST_LEVELS, _BINS = 12, 8  # A column with more numbers than the first is cut into the second.
_MOST_CELLS, _MOST_KEYS = 48, 8
_REMEMBERED = 8  # Earlier presentations of a stimulus.
_RATES = np.geomspace(0.015, 0.95, 12, dtype=np.float32)
_SENSITIVITIES = np.geomspace(0.1, 30, 14, dtype=np.float32)  # For each SD of the rewards.
# Two participants resemble each other if they differ by less than these, or by chance.
_TIME_FACTOR, _TAIL_FACTOR, _SHARE_GAP, _STANDARD_ERRORS = 1.25, 2.0, 0.2, 4.0
_NAMES = {"rt": "time", "correct": "accuracy"}
_HISTORY = ("#trial", "#presentation", "#lag", "#previous")  # No real column is named so.


class Outcome(NamedTuple):
    """A number on each trial: a time, 1 or 0 for a share, or any other."""

    name: str
    column: str
    equals: str | None = None
    correct_only: bool = False
    kind: str = "share"
    scale: float = 1.0

    def shown(self, value: float) -> str:
        if self.kind == "time":
            return f"{np.exp(value):.3g} s"
        return f"{value:.0%}" if self.kind == "share" else f"{value * self.scale:.3g}"


class Landmark(NamedTuple):
    """A statistic by which resemblance is judged, such as the median time in one condition."""

    name: str
    outcome: Outcome
    is_overall: bool


class Summaries(NamedTuple):
    """Arrays with a row for each participant."""

    statistics: Array  # What the parameters are estimated from.
    landmarks: Array  # NaN where there are no trials.
    tolerances: Array  # How far another's landmarks may be from these.
    counts: Array  # Of trials, in all and in each condition.


class Summariser:
    """Summarises participants, in the conditions and by the columns that `people` have."""

    def __init__(
        self, task: ModelTask, measures: Sequence[Measure], people: Sequence[Sequence[Row]]
    ) -> None:
        self._exclusions = task.people.model_copy(update={"data": ""})
        self._wanted = list(dict.fromkeys(name for each in measures for name in each.columns))
        rows = [row for own in people for row in with_history(own, self._wanted)]
        values: dict[str, list[Any]] = {}
        for name in ("condition", "stimulus", "key", "correct", "reward", "rt", *self._wanted):
            if found := [value for row in rows if (value := row.get(name)) is not None]:
                values[name] = found
        self._columns = set(values)
        self._outcomes = _outcomes(measures, values)
        groupings = [each.columns[1:] for each in measures] + [("condition",)]
        groupings = [by for by in dict.fromkeys(groupings) if by and self._columns.issuperset(by)]
        self._codes = {name: _Codes(name, values[name]) for by in groupings for name in by}
        self._keys = min(len(set(values.get("key", ()))), _MOST_KEYS)
        if not {"key", "stay", "correct", "reward"} & {each.column for each in self._outcomes}:
            self._keys = 0
        paid = task.reward_wrong or 0.0, task.reward_right or 0.0
        self._paid = paid if paid[0] != paid[1] else (0.0, 1.0)
        table = self._table(people)
        self._reward_scale = _spread(table["#reward"])
        self._cells = [(), *(cell for by in groupings for cell in _commonest(table, by))]
        self._history = [cell for name in _HISTORY for cell in _commonest(table, (name,))]
        counts = np.array([_within(table, cell).sum(axis=1) for cell in self._cells])
        self._is_large = counts.sum(1) >= _FOR_QUANTILES * np.count_nonzero(counts, axis=1)

    def __call__(self, participants: Sequence[Sequence[Row]]) -> Summaries:
        table = self._table(participants)
        masks = [_within(table, cell) for cell in self._cells]
        history = [_within(table, cell) for cell in self._history]
        statistics, landmarks, tolerances = [], [], []
        for outcome in self._outcomes:
            values, overall = table[outcome.name, outcome.column], None
            for at, mask in enumerate([*masks, *history]):
                is_spread = outcome.kind != "share" and at < len(masks)
                count, found = _described(values, mask, is_spread)
                overall = found if overall is None else overall
                if at < len(masks):
                    for landmark, tolerance in _landmarks(outcome, count, found, not at):
                        landmarks.append(landmark)
                        tolerances.append(tolerance)
                    found = found if self._is_large[at] else found[:1]
                found = np.where(count, found, overall[: len(found)])  # For an empty condition.
                statistics += [*(np.arcsin(np.sqrt(found)) if outcome.kind == "share" else found)]
        predictors = _predictors(table, masks[1 : _MOST_LEVELS + 1])
        for outcome in self._outcomes:
            values = table[outcome.name, outcome.column]
            values = _above_floor(values, masks[0]) if outcome.kind == "time" else values
            statistics += _regression(values, masks[0], predictors, outcome.kind != "share")
        if self._keys > 1:
            statistics += self._choice_statistics(table)
        counts = [mask.sum(axis=1) for mask in masks]
        return Summaries(
            *(np.array(x, float).T for x in (statistics, landmarks, tolerances, counts))
        )

    def landmarks(self) -> list[Landmark]:
        """Return what each column of the landmarks is."""
        found = []
        for outcome in self._outcomes:
            what = outcome.name if outcome.kind == "share" else f"median {outcome.name}"
            for cell in self._cells:
                place = ", ".join(self._codes[name].shown(code) for name, code in cell)
                found.append(Landmark(f"{what} ({place})" if cell else what, outcome, not cell))
                if not cell and outcome.kind == "time":
                    tails = (f"{tail} quantile of {outcome.name}" for tail in (0.1, 0.9))
                    found += (Landmark(name, outcome, True) for name in tails)
        return found

    def _table(self, participants: Sequence[Sequence[Row]]) -> dict[Any, Array]:
        """Return each column as numbers, with a row for each participant, padded with NaN."""
        own = [self._numbers(rows) for rows in participants]
        table = {}
        for name in own[0]:
            table[name] = np.full((len(own), max(1, *map(len, participants))), np.nan)
            for row, columns in zip(table[name], own, strict=True):
                row[: len(columns[name])] = columns[name]
        for each in self._outcomes:
            values = table[each.name, each.column]
            values[:] = np.log(values.clip(0.001)) if each.kind == "time" else values / each.scale
        table["#trial"] = np.log2(np.arange(1, table["#kept"].shape[1] + 1).clip(2)).round()[None]
        table["#strength"] = _strength(table["#lag"], table["#correct"] != 0)
        for name in ("#presentation", "#lag"):
            table[name] = np.ceil(np.log2(table[name]))
        table["#previous"] = np.roll(table["#correct"], 1, axis=1)
        table["#previous"][:, 0] = np.nan
        return table

    def _numbers(self, rows: Sequence[Row]) -> dict[Any, Any]:
        def column(name: str) -> list[Any]:
            return [row.get(name) for row in rows] if name in self._columns else [None] * len(rows)

        reasons, missed = self._exclusions.exclusions(rows), missed_responses(rows)
        rows, correct = with_history(rows, self._wanted), column("correct")
        wrong = {row["trial"] for row, right in zip(rows, correct, strict=True) if right == 0}
        found: dict[Any, Any] = {"#kept": [not each for each in reasons]}
        found |= {name: list(map(codes, column(name))) for name, codes in self._codes.items()}
        for each in self._outcomes:
            values = column(each.column) if each.column else missed
            if each.equals is not None:
                hits = {value: spelling(value) == each.equals for value in set(values) - {None}}
                values = list(map(hits.get, values))
            if each.correct_only and wrong:
                pairs = zip(rows, values, strict=True)
                values = [None if row["trial"] in wrong else value for row, value in pairs]
            found[each.name, each.column] = _numeric(values)
        stimuli, rewards = column("stimulus"), _numeric(column("reward"))
        found["#correct"] = rights = _numeric(correct)
        by_score = self._paid[0] + rights * (self._paid[1] - self._paid[0])
        found["#reward"] = np.where(np.isnan(rewards), by_score, rewards)
        found["#presentation"], found["#lag"], found["#uses"] = _repetitions(stimuli, correct)
        found["#key"] = _numbered(column("key"))
        found["#context"] = _numbered(stimuli if any(stimuli) else column("condition"))
        return found

    def _choice_statistics(self, table: dict[Any, Array]) -> list[Array]:
        """Return how often choices are repeated, and how they follow the rewards so far."""
        keys = np.where(table["#key"] < self._keys, table["#key"], np.nan)
        rewards, counted = table["#reward"] / self._reward_scale, table["#kept"] == 1
        stays = np.where(np.isnan(steps := np.diff(keys)), np.nan, steps == 0)
        won = rewards[:, :-1] > _described(rewards, counted, False)[1].T - 1e-9
        found = [_described(stays, counted[:, 1:] & (won == w), False)[1][0] for w in (0, 1)]
        if {"correct", "reward"} & self._columns:
            contexts = np.nan_to_num(table["#context"]).astype(int)
            shared = _delta_rule(keys, rewards, 0 * contexts, counted, self._keys)
            apart = (
                _delta_rule(keys, rewards, contexts, counted, self._keys) if contexts.any() else []
            )
            found += shared + (apart or shared)
        return found


class _Codes:
    """Numbers the values that people have in a column. Any other has no code."""

    def __init__(self, name: str, values: Sequence[Any]) -> None:
        self._name, distinct = name, dict.fromkeys(values)
        self._edges = None
        if len(distinct) > _MOST_LEVELS and not any(isinstance(each, str) for each in distinct):
            self._edges = np.unique(np.quantile(values, np.linspace(0, 1, _BINS + 1)))
        self._levels = {spelling(value): level(value) for value in distinct}
        self._places = {spelt: at for at, spelt in enumerate(self._levels)}
        self._known: dict[Any, float] = {None: np.nan}

    def __call__(self, value: Any) -> float:
        if (code := self._known.get(value)) is None:
            if self._edges is None or isinstance(value, str):
                code = self._places.get(spelling(value), np.nan)
            else:
                code = float(np.searchsorted(self._edges[1:-1], value))
            self._known[value] = code
        return code

    def shown(self, code: float) -> str:
        if self._edges is not None:
            return f"{self._name} {self._edges[int(code)]:.3g} to {self._edges[int(code) + 1]:.3g}"
        text = list(self._levels.values())[int(code)]
        return text if self._name == "condition" else f"{self._name} {text}"


def _outcomes(measures: Sequence[Measure], values: dict[str, list[Any]]) -> list[Outcome]:
    """Return what the measures are of, each once, and whether a response is missing."""
    found: dict[object, Outcome] = {}
    for measure in measures:
        column, equals = measure.columns[0], measure.equals and spelling(measure.equals)
        name = f"share with {column} {equals}" if equals else _NAMES.get(column, column)
        outcome = Outcome(name, column, equals, measure.trials == "correct")
        if measure.is_time:
            outcome = outcome._replace(kind="time")
        elif equals is None and not set(values[column]) <= {0, 1}:
            outcome = outcome._replace(kind="number", scale=_spread(_numeric(values[column])))
        found.setdefault((column, equals), outcome)
    responses = [Outcome("share with no response", "")] if {"rt", "key"} & set(values) else []
    return [*found.values(), *responses]


def _numeric(values: Sequence[Any]) -> Array:
    return np.array([None if isinstance(value, str) else value for value in values], float)


def _spread(values: Array) -> float:
    known = values[~np.isnan(values)]
    return float(known.std()) or 1.0 if known.size else 1.0


def _numbered(values: Sequence[Any]) -> list[float]:
    """Number values by their first use, so that it does not matter what they are called."""
    numbers: dict[Any, float] = {None: np.nan}
    return [numbers.setdefault(value, len(numbers) - 1) for value in values]


def _repetitions(stimuli: Sequence[Any], correct: Sequence[Any]) -> Array:
    """Return each stimulus's count so far, the trials since its last, and its earlier successes."""
    seen: dict[Any, tuple[int, float, int]] = {}
    found = []
    for at, (stimulus, right) in enumerate(zip(stimuli, correct, strict=True)):
        times, last, uses = seen.get(stimulus, (0, np.nan, 0))
        found.append((np.nan,) * 3 if stimulus is None else (times + 1, at - last, uses))
        seen[stimulus] = times + 1, at, uses + (right != 0)
    return np.array(found).reshape(-1, 3).T


def _strength(lags: Array, is_use: Array) -> Array:
    """Return the sum over a stimulus's last few successes, each fading as a power of its lag."""
    now = np.arange(lags.shape[1])
    before = np.where(np.isnan(lags), -1, now - np.nan_to_num(lags)).astype(int)
    total, at = np.zeros(lags.shape) + (now + 1.0) ** -0.5, before
    for _ in range(_REMEMBERED):
        total += ((at >= 0) & np.take_along_axis(is_use, at, 1)) * (now - at) ** -0.5
        at = np.where(at >= 0, np.take_along_axis(before, at, 1), -1)
    return total


def _predictors(table: dict[Any, Array], conditions: Sequence[Array]) -> Array:
    """Return, by participant and trial, what follows practice and then what marks conditions."""
    strength = np.log(table["#strength"])
    trial = np.broadcast_to(np.log1p(np.arange(strength.shape[1])), strength.shape)
    uses = np.log1p(np.nan_to_num(table["#uses"]))
    return np.dstack([strength, uses, trial, *conditions])


def _above_floor(log_times: Array, mask: Array) -> Array:
    """Return the logs of the times less a floor, a little below the participant's fastest tenth.

    A fixed time for seeing and responding would otherwise hide how the rest of it varies.
    """
    first, _, median, *_ = np.exp(_described(log_times, mask, True)[1][2:, :, None])
    gap = median - first + 0.001
    return np.log(np.maximum(np.exp(log_times) - first + gap, gap / 4))


def _regression(values: Array, mask: Array, predictors: Array, with_spread: bool) -> list[Array]:
    """Return each participant's slopes on practice, and the spread of what those leave over."""
    mask = mask & ~np.isnan(values)
    both = np.where(mask[..., None], np.dstack([predictors, values]), 0)
    both -= (
        mask[..., None] * both.sum(axis=1, keepdims=True) / mask.sum(axis=1).clip(1)[:, None, None]
    )
    products = both.transpose(0, 2, 1) @ both
    ridge = products[:, :-1, :-1] + np.eye(predictors.shape[2])
    slopes = np.linalg.solve(ridge, products[:, :-1, -1:])
    residuals = both[..., -1] - (both[..., :-1] @ slopes)[..., 0]
    spread = _described(residuals, mask, with_spread)[1][1:]
    return [*slopes[:, :3, 0].T, *spread]


def _commonest(table: dict[Any, Array], by: Sequence[str]) -> list[Cell]:
    kept = table["#kept"] == 1
    codes = np.column_stack([np.broadcast_to(table[name], kept.shape)[kept] for name in by])
    counts = Counter(map(tuple, codes[~np.isnan(codes).any(axis=1)].tolist()))
    cells = sorted(cell for cell, _ in counts.most_common(_MOST_CELLS))
    return [tuple(zip(by, cell, strict=True)) for cell in cells] if len(cells) > 1 else []


def _within(table: dict[Any, Array], cell: Cell) -> Array:
    mask = table["#kept"] == 1
    for name, code in cell:
        mask &= table[name] == code
    return mask


def _described(values: Array, mask: Array, with_spread: bool) -> tuple[Array, Array]:
    """Return each participant's count, and rows of means, then of log SDs and the quantiles."""
    mask = mask & ~np.isnan(values)
    count = mask.sum(axis=1)
    divisor = np.where(count, count, np.nan)
    mean = np.where(mask, values, 0).sum(axis=1) / divisor
    if not with_spread:
        return count, mean[None]
    sd = np.sqrt((np.where(mask, values - mean[:, None], 0) ** 2).sum(axis=1) / divisor)
    ordered = np.sort(np.where(mask, values, np.nan))
    places = np.outer((count - 1).clip(0), _QUANTILES)
    low, high = (np.take_along_axis(ordered, f(places).astype(int), 1) for f in (np.floor, np.ceil))
    return count, np.vstack([mean, np.log(sd + 0.02), (low + places % 1 * (high - low)).T])


def _landmarks(
    outcome: Outcome, count: Array, described: Array, is_overall: bool
) -> Iterator[tuple[Array, Array]]:
    """Yield a condition's landmarks with their tolerances, as `Summariser.landmarks` lists them."""
    chance = _STANDARD_ERRORS / np.sqrt(count.clip(1))
    if outcome.kind == "share":
        yield described[0], np.maximum(_SHARE_GAP, chance * 0.5)
        return
    _, log_sd, first, _, median, _, last = described
    least = np.log(_TIME_FACTOR) if outcome.kind == "time" else 1.0
    sd = np.where(count < _FOR_QUANTILES, np.fmax(np.exp(log_sd), 2 * least), np.exp(log_sd))
    yield median, np.fmax(least, chance * sd)
    if is_overall and outcome.kind == "time":
        yield from ((q, np.fmax(np.log(_TAIL_FACTOR), 2 * chance * sd)) for q in (first, last))


def _delta_rule(
    keys: Array, rewards: Array, contexts: Array, counted: Array, options: int
) -> list[Array]:
    """Return how well choices follow each key's running average of reward, at several rates.

    This is an auxiliary model, as in indirect inference: the model that is fitted need not learn
    in this way. The statistics are the rate and the sensitivity that suit the choices, how sure
    each is, and what is gained over guessing at each rate.
    """
    people, length = keys.shape
    known, everyone = ~np.isnan(keys + rewards), np.arange(people)
    keys, rewards = np.nan_to_num(keys).astype(int), np.nan_to_num(rewards)
    averages = np.zeros((people, contexts.max() + 1, options, len(_RATES)), np.float32)
    leads = np.empty((options, people, len(_RATES), length), np.float32)  # Over the chosen key.
    for at in range(length):
        own = averages[everyone, contexts[:, at]]
        chosen = own[everyone, keys[:, at]]
        leads[..., at] = (own - chosen[:, None]).transpose(1, 0, 2)
        change = known[:, at, None] * _RATES * (rewards[:, at, None] - chosen)
        averages[everyone, contexts[:, at], keys[:, at]] += change
    scored = (known & counted)[:, None]
    odds = (np.exp((leads * each).clip(-30, 30)).mean(axis=0) for each in _SENSITIVITIES)
    gains = np.stack([-(np.log(each) * scored).sum(axis=2, dtype=float) for each in odds], axis=2)
    weights = np.exp(gains - gains.max(axis=(1, 2), keepdims=True))
    weights /= weights.sum(axis=(1, 2), keepdims=True)
    found = list(gains.max(axis=2).T[::2] / scored.sum(axis=(1, 2)).clip(1))
    for grid in (np.log(_RATES)[:, None], np.log(_SENSITIVITIES), _RATES[:, None]):
        mean = (weights * grid).sum(axis=(1, 2))
        found += [mean, np.sqrt((weights * (grid - mean[:, None, None]) ** 2).sum(axis=(1, 2)))]
    return found
