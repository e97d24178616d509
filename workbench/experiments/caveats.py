"""The caveats of simulated participants: whatever their means leave out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any

from workbench.experiments.comparison import Comparison
from workbench.experiments.conditions import task_conditions
from workbench.experiments.participants import Participant
from workbench.names import counted, listed, percent
from workbench.project import Project
from workbench.project.results import Caveat, project_caveats
from workbench.tasks.measures import Measure, folded
from workbench.tasks.measuring import (
    exclusions_in_words,
    kept_people,
    measure_array,
    measures_of,
    measures_with_people,
    people_array,
    people_remarks,
)
from workbench.tasks.screens import NO_RESPONSE
from workbench.tasks.script.task import ScriptTask
from workbench.tasks.task import ModelTask

Rows = Sequence[tuple[Any, ...]]

_ENOUGH_TRIALS = 30  # With so many in a condition, quantiles and SDs have little bias.


def caveats_of(
    project: Project,
    participants: Sequence[Participant],
    comparisons: Sequence[Comparison],
    columns: Sequence[str],
    rows: Rows,
) -> tuple[Caveat, ...]:
    """Return the caveats of a simulation with this trial table, gravest first."""
    task = project.model_task
    has_keys = "key" in columns and "correct_key" in columns
    found = {
        "never answered": " ".join(_never_answered(task, columns, rows)) if has_keys else "",
        "stalled": _stalled(participants),
        "time limit": _out_of_time(participants, project.settings.experiment.time_limit),
        "rows lacking": _rows_lacking(task, columns, rows, len(participants)),
        "no response": _no_response(participants, comparisons),
        "time-out": beyond_timeout(task, [each.measure for each in comparisons]),
        "exclusions": _exclusions(task, participants, len(rows)),
        "people": " ".join(people_remarks(task)),
        "few trials": _few_trials(task, participants),
        "not scored": _not_scored(columns, rows) if task.HAS_FIXED_COLUMNS else "",
        "no trials": "" if rows else _NO_TRIALS,
        "no mean": " ".join(map(_no_mean, (each for each in comparisons if each.missing))),
    }
    return *project_caveats(project), *(Caveat(kind, t) for kind, t in found.items() if t)


_NO_TRIALS = "No trial was recorded. Give the task trials, or screens with an answer."


def _rows_lacking(task: ModelTask, columns: Sequence[str], rows: Rows, participants: int) -> str:
    """A script often just ends early when its model stalls."""
    if not (isinstance(task, ScriptTask) and (due := task.rows_due) and rows):
        return ""
    counts = Counter(row[columns.index("participant")] for row in rows)
    if not (short := [n for n in range(1, participants + 1) if counts[n] < due]):
        return ""
    return (
        f"{len(short):,} of {counted(participants, 'participant')} gave fewer rows than the {due:,}"
        f" that are due: {listed(short, 10)}. Debug participant {short[0]}, or change rows_due."
    )


def _stalled(participants: Sequence[Participant]) -> str:
    if not (stalls := [each.stall for each in participants if each.stall]):
        return ""
    first, numbers = stalls[0], listed([stall.participant for stall in stalls], 10)
    trial = f" from trial {first.trial} on" * bool(first.trial)
    return (
        f"{len(stalls):,} of {counted(len(participants), 'participant')} stalled, and never"
        f" responded again: {numbers}. Debug participant {first.participant} at"
        f" {first.seconds:.3f} s to see why it was silent{trial}."
    )


def _out_of_time(participants: Sequence[Participant], limit_s: float) -> str:
    numbers = [n for n, each in enumerate(participants, 1) if not (each.finished or each.stall)]
    if not numbers:
        return ""
    return (
        f"{len(numbers):,} of {counted(len(participants), 'participant')} stopped, or reached the"
        f" time limit of {limit_s:g} s, before the end of the task: {listed(numbers, 10)}."
        f" Debug participant {numbers[0]} to see where."
    )


def _no_response(participants: Sequence[Participant], comparisons: Sequence[Comparison]) -> str:
    asked, missed = sum(p.asked for p in participants), sum(p.missed for p in participants)
    shares = {
        _named(each.measure.by, condition.at): condition.no_response
        for each in comparisons
        for condition in each.conditions
        if condition.no_response
    }
    if not (missed or shares):
        return ""
    worst = sorted(shares, key=shares.__getitem__, reverse=True)
    count = f"{missed:,} of {counted(asked, 'trial')}" if missed else "some trials"
    where = listed([f"{name}: {percent(shares[name])}" for name in worst], separator="; ")
    return (
        f"There was no response on {count}{f' ({where})' * bool(where)}. Means of times and"
        " choices leave those trials out, and accuracy counts them as errors."
    )


def peoples_exclusions(task: ModelTask) -> str:
    """Say how many of people's trials are left out and why, if any are."""
    people = kept_people(task.people)
    return _left_out("people's", people.excluded, people.count)


def _exclusions(task: ModelTask, participants: Sequence[Participant], rows: int) -> str:
    model = sum((Counter(each.excluded) for each in participants), Counter[str]())
    sides = peoples_exclusions(task), _left_out("the model's", model, rows - model.total())
    return " ".join(filter(None, sides))


def _left_out(whose: str, excluded: Mapping[str, int], kept: int) -> str:
    return f"Left out of {whose} trials: {exclusions_in_words(excluded, kept)}." if excluded else ""


def _few_trials(task: ModelTask, participants: Sequence[Participant]) -> str:
    """Say so if a quantile or a spread of the model's rests on far fewer trials than people's."""
    for at, measure in enumerate(measures_of(task)):
        if measure.statistic != "mean" and (people := people_array(task.people, measure)):
            model = measure_array([each.tallies[at] for each in participants], people.conditions)
            ours, theirs = (int(each.trials.max(initial=0)) for each in (model, people))
            if ours < min(_ENOUGH_TRIALS, theirs / 2):
                return (
                    f"{measure.title} depends on the number of trials. A simulated participant has"
                    f" up to {ours} in a condition, and a person {theirs}. Give the task as many"
                    " trials as people had."
                )
    return ""


def _named(columns: Sequence[str], at: Sequence[str]) -> str:
    pairs = zip(columns, at, strict=True)
    named = (level if name == "condition" else f"{name} {level}" for name, level in pairs)
    return ", ".join(filter(None, named)) or "all"


def beyond_timeout(task: ModelTask, measures: Sequence[Measure]) -> str:
    """Say so if people's mean time is one that the task's time-outs rule out."""
    means = [p.mean for m in measures if m.is_time and m.of.lower() == "rt" for p in m.human]
    if not (means and task.HAS_FIXED_COLUMNS):
        return ""
    limits = {task.timeout_of(screen) for screen in task.every_screen()}
    if not limits or 0 in limits or max(means) < max(limits):
        return ""
    return (
        f"People's mean time reaches {max(means):g} s, but no response counts after the time-out"
        f" of {max(limits):g} s. Raise the task's timeout to what people had."
    )


def unmatched_conditions(task: ModelTask) -> str:
    """Say so if the data to be fitted have conditions that no trial of the task has."""
    own = {folded((name,)): name for name in task_conditions(task)}
    theirs = dict.fromkeys(
        (name.lower(), at)
        for measure in measures_with_people(task)
        for point in measure.human
        for name, at in zip(measure.by, point.at, strict=True)
        if at and measure.weight and task.HAS_FIXED_COLUMNS
    )
    repetitions = [at for name, at in theirs if name == "repetition"]
    if odd := [f"“{at:.40}”" for at in repetitions if at == "0" or not folded((at,))[0].isdigit()]:
        return (
            f"People's data have the repetition {listed(odd)}, but the task counts its repetitions"
            " from 1. Import the data again, with a column that does the same."
        )
    conditions = [at for name, at in theirs if name == "condition"]
    if not (unmatched := [f"“{at:.40}”" for at in conditions if folded((at,)) not in own]):
        return ""
    has = listed([f"“{name:.40}”" for name in own.values()], 6) or "none"
    return (
        f"People's data have conditions that the task lacks: {listed(unmatched, 6)}. The task has"
        f" {has}. Add trials in those conditions, or rename them: with Rename Conditions in the"
        " window's Fit menu, or while importing the data again."
    )


def _no_mean(comparison: Comparison) -> str:
    places = listed([", ".join(at) for at in comparison.missing], separator="; ")
    return (
        f"{comparison.name}: people have a mean at {places}, but no simulated trial counts there,"
        " so there is no r or RMSE. Check the names of the conditions, and that the model answers."
    )


def _never_answered(task: ModelTask, columns: Sequence[str], rows: Rows) -> Iterator[str]:
    at, key_at = columns.index("correct_key"), columns.index("key")
    asked = {str(row[at]) for row in rows if row[at] is not None}
    answered = {str(row[at]) for row in rows if row[key_at] is not None}
    words = asked.intersection(screen.say for screen in task.every_screen())
    keys = asked - words - {NO_RESPONSE}
    if keys and keys.isdisjoint(answered):
        yield "The model pressed no key on any trial that asks for one. Run it to see why."
    if words and words.isdisjoint(answered):
        yield "The model said nothing on any trial that asks for words. Run it to see why."


def _not_scored(columns: Sequence[str], rows: Rows) -> str:
    key, word, correct, condition, stimulus = (
        itemgetter(columns.index(name)) for name in "key word correct condition stimulus".split()
    )
    # A row with no word and no score stands for a whole trial that has no answer.
    unscored = [r for r in rows if correct(r) is None and word(r) is None and key(r) is not None]
    if not (unscored and any(correct(row) is not None for row in rows)):
        return ""
    names = list(dict.fromkeys(f"“{condition(r) or stimulus(r):.30}”" for r in unscored))
    return (
        f"Participants responded on {counted(len(unscored), 'trial')} with no right answer"
        f" ({listed(names)}). Such trials are not scored, so accuracy leaves them out. To score"
        " them, give each a correct key or words, or the key none if no response is right."
    )
