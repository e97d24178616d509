"""Computes measures from trials, in the same way for people and for simulated participants.

A measure is computed for each participant and condition first. A group's value is the mean of its
participants' values, so that all count alike, however many trials they have.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import compress
from statistics import fmean
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.bulk import uncollected
from workbench.confidence import standard_error
from workbench.errors import SettingError, suggest
from workbench.names import counted, listed
from workbench.tables import Table, make_table
from workbench.tasks.measures import MAX_POINTS, HumanMean, Measure, folded, level
from workbench.tasks.people import People, Row
from workbench.tasks.screens import NO_RESPONSE
from workbench.tasks.task import ModelTask

T = TypeVar("T")
Levels: TypeAlias = tuple[str, ...]

_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?)")
_LIKELY_MS = 50  # A limit on times, from which on its unit is in doubt.
_HISTORY = re.compile(r"(previous|same)_(.+)")
_OF_A_SCREEN = frozenset({"onset", "key", "rt"})  # Columns that the row of a tree lacks.
_folded = lru_cache(maxsize=MAX_POINTS)(folded)  # Every participant has the same conditions.
_USUAL_MEASURES = (
    Measure(name="Response time", of="rt", trials="correct"),
    Measure(name="Accuracy", of="correct"),
)


class ParticipantTally(NamedTuple):
    """One participant in one condition."""

    mean: float | None  # The measure's statistic. None if no trial counts.
    asked: int  # Trials on which a response was due,
    missed: int  # and those of them that had none.
    trials: int  # Those that the statistic rests on.


Tallies: TypeAlias = dict[Levels, ParticipantTally]


class Measured(NamedTuple):
    """One participant's measures."""

    tallies: list[Tallies]  # For each measure.
    excluded: dict[str, int]  # How many rows the exclusions left out, by reason.


class MeasureArray(NamedTuple):
    """A measure's values, with a row for each participant and a column for each condition."""

    conditions: tuple[Levels, ...]
    values: NDArray[np.float64]  # NaN where a participant has no value.
    trials: NDArray[np.int64]  # How many trials each value rests on.


class KeptTrials(NamedTuple):
    """The trials that the exclusions keep."""

    rows: dict[str, list[Row]]  # By participant. One who is left out whole is not there.
    excluded: dict[str, int]  # How many rows were left out, by reason.
    columns: tuple[str, ...]
    absent: tuple[str, ...]  # The participants who are left out whole.

    @property
    def count(self) -> int:  # type: ignore[override]
        return sum(map(len, self.rows.values()))

    @property
    def summary(self) -> str:
        """How many participants and trials are kept, and how many trials are not and why."""
        kept = f"{counted(self.count, 'trial')} of {counted(len(self.rows), 'participant')}"
        if not self.excluded:
            return f"{kept}."
        left_out = f"Left out: {exclusions_in_words(self.excluded, self.count)}."
        if not self.rows:
            return f"No trial is kept. {left_out}"
        who = f"participant{'s' * (len(self.absent) > 1)} {listed(self.absent, 10)}"
        return f"{kept} are kept. {left_out}" + f" No trial is kept of {who}." * bool(self.absent)

    @property
    def table(self) -> Table:
        """The kept trials as a data frame."""
        rows = (tuple(map(row.get, self.columns)) for own in self.rows.values() for row in own)
        return make_table(self.columns, rows)


def measures_of(task: ModelTask) -> tuple[Measure, ...]:
    """Return a task's measures: by default, response time and accuracy by condition."""
    if task.measures or not any(trial.word_list() for trial in task.trials):
        return task.measures or _USUAL_MEASURES
    reading = Measure(name="Reading time", by=("condition", "word"), trials="correct")
    return reading, _USUAL_MEASURES[1]


def measures_with_people(task: ModelTask) -> tuple[Measure, ...]:
    """Return `measures_of(task)`, with `human` computed from people's trials wherever it can be."""
    return tuple(with_people(task.people, measure) for measure in measures_of(task))


def with_people(people: People, measure: Measure) -> Measure:
    """Return a measure with `human` computed from people's trials, if `people_array` can."""
    if not (array := people_array(people, measure)):
        return measure
    points = []
    for at, column in zip(array.conditions, array.values.T, strict=True):
        values = column[~np.isnan(column)]
        error = _rounded(standard_error(values)) if len(values) > 1 else None
        points.append(HumanMean(at=at, mean=_rounded(values.mean()), error=error))
    return measure.model_copy(update={"human": tuple(points), "source": people.source})


def people_remarks(task: ModelTask) -> list[str]:
    """Return a sentence on each exclusion that seems mistaken, and each measure people lack."""
    people = task.people
    if not people.data:
        return []
    remarks = _limits_in_milliseconds(people)
    blocks = set(map(level, people.distinct("block")))
    blocks.update(block.name for block in task.block_list())
    for what, names, known in (
        ("person", people.skip_people, people.distinct("participant")),
        ("block", people.skip_blocks, blocks - {""}),
    ):
        for name in names:
            if folded((name,)) not in {folded((each,)) for each in known}:
                remedy = suggest(name, known, "Check its name.")
                remarks.append(f"No {what} is called {name}, so none is left out. {remedy}")
    for measure in (each for each in task.measures if not each.human):
        if lacking := lacking_columns(measure, people.columns):
            remarks.append(f"{measure.name}: people's trials have no column {lacking[0]}.")
        elif not with_people(people, measure).human:
            remarks.append(f"{measure.name}: none of people's trials gives it a value.")
    return remarks


def _limits_in_milliseconds(people: People) -> list[str]:
    """Return a sentence on each limit that no time comes near, and that could be milliseconds."""
    limits = {"fastest": people.fastest or 0, "slowest": people.slowest or 0}
    return [
        f"The {name} time is {limit:g} s, but no response took that long. If you meant"
        f" milliseconds, write {limit / 1000:g}."
        for name, limit in limits.items()
        if limit >= _LIKELY_MS and limit > max(people.distinct("rt") - {None}, default=math.inf)
    ]


def people_array(people: People, measure: Measure) -> MeasureArray | None:
    """Return a measure for each kept person, in the order of `kept_people(people).rows`.

    It is None if the measure has means of its own, or needs a column that people's trials lack.
    """
    if measure.human or not people.data or lacking_columns(measure, people.columns):
        return None
    return _people_array(people, measure.model_copy(update={"weight": 1.0, "source": ""}))


@lru_cache(maxsize=4)
def kept_people(people: People) -> KeptTrials:
    """Return the people's trials that the exclusions keep. They are cached: do not change them."""
    kept, excluded = {}, Counter[str]()
    for name, rows in people.rows().items():
        reasons = people.exclusions(rows, name)
        excluded.update(filter(None, reasons))
        if own := _kept(rows, reasons):
            kept[name] = own
    absent = tuple(name for name in people.rows() if name not in kept)
    return KeptTrials(kept, dict(excluded.most_common()), people.columns, absent)


def exclusions_in_words(excluded: Mapping[str, int], kept: int) -> str:
    """Return counts by reason, such as "12 too fast, 3 too slow (1.5% in all)"."""
    counts = ", ".join(f"{count:,} {reason}" for reason, count in excluded.items())
    total = sum(excluded.values())
    return f"{counts} ({100 * total / (total + kept):.3g}%{' in all' * (len(excluded) > 1)})"


def measure_participant(
    measures: Sequence[Measure],
    people: People,
    rows: Sequence[Row],
    missed: Sequence[bool | None] | None = None,
) -> Measured:
    """Measure one participant's rows, real or simulated, under the exclusions of `people`.

    `missed` is `missed_responses(rows)`, for a caller that has it already.
    """
    missed = missed_responses(rows) if missed is None else missed
    rows = with_history(rows, {name for measure in measures for name in measure.columns})
    wrong = {row["trial"] for row in rows if row.get("correct") == 0}
    reasons, excluded = people.exclusions(rows), {}
    if any(reasons):
        rows, missed = _kept(rows, reasons), _kept(missed, reasons)
        excluded = dict(Counter(filter(None, reasons)))
    return Measured([_tally(measure, rows, missed, wrong) for measure in measures], excluded)


def pooled_values(
    measure: Measure, people: People, participants: Iterable[Sequence[Row]]
) -> dict[Levels, list[Any]]:
    """Return the values of all trials that a measure counts, by their condition's folded form."""
    pooled: dict[Levels, list[Any]] = defaultdict(list)
    for rows in participants:
        wrong = {row["trial"] for row in rows if row.get("correct") == 0}
        kept = _kept(with_history(rows, measure.columns), people.exclusions(rows))
        values = _counted_values(measure, kept, wrong)
        for at, own in _conditions(measure, kept):
            pooled[_folded(at)] += [values[place] for place in own if values[place] is not None]
    return dict(pooled)


def measure_array(
    participants: Sequence[Tallies], conditions: Sequence[Levels] | None = None
) -> MeasureArray:
    """Lay out one measure's tallies, for these conditions or else all that have a value."""
    if conditions is None:
        found = gathered(participants)
        ordered = (found[at] for at in sorted(found, key=natural_order))
        conditions = [at for at, own in ordered if any(each.mean is not None for each in own)]
    places = {_folded(at): place for place, at in enumerate(conditions)}
    values = np.full((len(participants), len(conditions)), np.nan)
    trials = np.zeros(values.shape, np.int64)
    for row, tallies in enumerate(participants):
        for at, each in tallies.items():
            if each.mean is not None and (place := places.get(_folded(at))) is not None:
                values[row, place], trials[row, place] = each.mean, each.trials
    return MeasureArray(tuple(conditions), values, trials)


def with_history(rows: Sequence[Row], names: Iterable[str]) -> Sequence[Row]:
    """Return one participant's rows with those of the named columns that look back one trial.

    `previous_X` is the column X of the trial before, `same_X` is 1 if X has not changed since and 0
    if it has, and `stay` is `same_key`. They have no value on the first trial of a block, nor after
    a gap in the trials' numbers.
    """
    for name in names:
        if not (history := _history(name)) or any(name in row for row in rows):
            continue
        kind, column = history
        rows = [dict(row) for row in with_history(rows, [column])]
        before: Row = {}
        last: Row = {}
        for row in rows:
            if last and last["trial"] != row["trial"]:
                follows = last["trial"] + 1 == row["trial"]
                before = last if follows and last.get("block") == row.get("block") else {}
            if (value := before.get(column)) is not None:
                if kind == "previous":
                    row[name] = value
                elif row.get(column) is not None:
                    row[name] = int(row[column] == value)
            last = row
    return rows


def lacking_columns(measure: Measure, columns: Collection[str]) -> list[str]:
    """Return the columns that a measure needs, and that a trial table with these lacks."""
    lacking = []
    for name in measure.columns:
        while name not in columns and (history := _history(name)):
            name = history[1]
        lacking += [name] * (name not in columns)
    return lacking


def check_columns(measures: Iterable[Measure], columns: Collection[str]) -> None:
    """Refuse a measure that names a column which the trial table lacks."""
    for measure in measures:
        for name in lacking_columns(measure, columns):
            remedy = suggest(name, columns, f"Its columns are {', '.join(columns)}.")
            problem = f"The trial table has no column {name}. {remedy}"
            raise SettingError(f"measure {measure.name}", problem)


def missed_responses(rows: Sequence[Row]) -> list[bool | None]:
    """Return whether each of a participant's rows lacks its response, or None if none was due.

    One is due where it is scored. On unscored screens and words it is due if the participant
    responded to others like them, as a task may also show things that are only to be read.
    """
    responded = [row.get("rt") is not None or row.get("key") is not None for row in rows]
    unscored = (row for row in compress(rows, responded) if row.get("correct") is None)
    answered_kinds = {"word" in row for row in unscored}

    def missed(row: Row, has_response: bool) -> bool | None:
        if row.get("correct_key") == NO_RESPONSE:
            return None
        if has_response:
            return False
        if row.get("correct") or _OF_A_SCREEN.isdisjoint(row):
            return None
        return row.get("correct") is not None or ("word" in row) in answered_kinds or None

    return list(map(missed, rows, responded))


def gathered(
    participants: Iterable[Tallies],
) -> dict[Levels, tuple[Levels, list[ParticipantTally]]]:
    """Return each condition's spelling and its participants' tallies, by its folded form."""
    by_spelling = defaultdict(list)
    for tallies in participants:
        for at, each in tallies.items():
            by_spelling[at].append(each)
    return _merged(by_spelling.items())


def natural_order(at: Levels) -> list[list[Any]]:
    """Return a key for sorting, by which block 2 comes before block 10."""
    return [
        [float(part) if odd % 2 else part for odd, part in enumerate(_NUMBER.split(text))]
        for text in at
    ]


def _history(name: str) -> tuple[str, ...] | None:
    """Return how a column looks back, "previous" or "same", and at which column."""
    found = _HISTORY.fullmatch("same_key" if name == "stay" else name)
    return found.groups() if found else None


def _kept(items: Sequence[T], reasons: Sequence[str | None]) -> list[T]:
    return [item for item, reason in zip(items, reasons, strict=True) if not reason]


@lru_cache(maxsize=64)
@uncollected()
def _people_array(people: People, measure: Measure) -> MeasureArray | None:
    rows = map(people.rows().__getitem__, kept_people(people).rows)
    try:
        tallies = [measure_participant([measure], people, own).tallies[0] for own in rows]
    except SettingError:  # People's column holds text.
        return None
    if len({at for own in tallies for at in own}) > MAX_POINTS:
        return None
    return measure_array(tallies)


def _rounded(number: float) -> float:
    return float(f"{number:.10g}")


def _counted_values(measure: Measure, rows: Sequence[Row], wrong: Collection[int]) -> list[Any]:
    """Return the measure's column, with None where a trial does not count."""
    column = measure.of.lower()
    if measure.trials == "correct" and wrong:
        return [None if row["trial"] in wrong else row.get(column) for row in rows]
    return [row.get(column) for row in rows]


def _conditions(measure: Measure, rows: Sequence[Row]) -> Iterable[tuple[Levels, list[int]]]:
    """Return each condition with the positions of its rows."""
    levels = [[row.get(name) for row in rows] for name in map(str.lower, measure.by)]
    places = defaultdict(list)
    for place, at in enumerate(zip(*levels, strict=True) if levels else [()] * len(rows)):
        places[at].append(place)
    named = ((tuple(map(level, at)), own) for at, own in places.items() if None not in at)
    return _merged(named).values()


def _tally(
    measure: Measure, rows: Sequence[Row], missed: Sequence[bool | None], wrong: Collection[int]
) -> Tallies:
    """Sum up one participant. A row counts only if it has a value in every column that is named."""
    column = measure.of.lower()
    values = [row.get(column) for row in rows]
    if None in values:  # A Python task may have recorded that there is no value.
        missed = [
            (value is None and column in row and not row.get("correct")) or None
            if miss is None
            else miss
            for row, value, miss in zip(rows, values, missed, strict=True)
        ]
    if measure.trials == "correct" and wrong:
        values = _counted_values(measure, rows, wrong)
    tallies = {}
    for at, own in _conditions(measure, rows):
        found = [value for place in own if (value := values[place]) is not None]
        misses = [missed[place] for place in own]
        if (asked := len(own) - misses.count(None)) or found:
            value = _statistic(measure, found) if found else None
            tallies[at] = ParticipantTally(value, asked, misses.count(True), len(found))
    return tallies


def _merged(groups: Iterable[tuple[Levels, list[T]]]) -> dict[Levels, tuple[Levels, list[T]]]:
    """Merge conditions that differ only in spelling. Each keeps the first spelling that it had."""
    found: dict[Levels, tuple[Levels, list[T]]] = {}
    for at, values in groups:
        found.setdefault(_folded(at), (at, []))[1].extend(values)
    return found


def _statistic(measure: Measure, values: list[Any]) -> float | None:
    if measure.equals is not None:
        spelt = {value: folded((level(value),)) for value in set(values)}
        return list(map(spelt.get, values)).count(folded((measure.equals,))) / len(values)
    try:
        mean = fmean(values)
    except TypeError:
        remedy = "Choose a column of numbers, or say which value to count with `equals`."
        problem = f"The column {measure.of} holds text, which has no mean. {remedy}"
        raise SettingError(f"measure {measure.name}", problem) from None
    if measure.statistic == "mean":
        return mean
    last = len(values) - 1
    if measure.statistic == "sd":
        return math.sqrt(math.fsum((each - mean) ** 2 for each in values) / last) if last else None
    # As R's and numpy's default, which take fifty times as long on so few values.
    below, share = divmod(last * (0.5 if measure.statistic == "median" else measure.quantile), 1)
    low, high = (ordered := sorted(values))[int(below)], ordered[min(int(below) + 1, last)]
    return low + share * (high - low)
