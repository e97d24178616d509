"""The caveats of fits of each person."""

from collections import Counter
from collections.abc import Mapping, Sequence

from workbench.experiments.caveats import peoples_exclusions
from workbench.experiments.individual.results import IndividualFits, people_counted
from workbench.experiments.individual.sequences import TrialSequence
from workbench.experiments.individual.training_set import TrainingSet
from workbench.names import counted, joined, listed, percent
from workbench.project.results import Caveat, project_caveats
from workbench.tasks.measuring import people_remarks

_POOR_FIT = 2.5
_LEAST_COVERED = 0.88
_BY_CHANCE = 0.05  # So many of the statistics may seem to differ although the model is right.
_MOST_NAMED = 8
# The caveats of a simulation that are worth passing on from one with a person's values.
_PASSED_ON = ("failed", "never answered", "stalled", "time limit", "time-out", "no mean")


def caveats_of_people(
    fits: IndividualFits,
    sequences: Sequence[TrialSequence],
    failures: Sequence[Exception],
    training: TrainingSet,
    simulated: Mapping[str, Sequence[Caveat]],
) -> tuple[Caveat, ...]:
    """Return the caveats, gravest first. `simulated` has those of each person's simulation."""
    task = fits.project.model_task
    found = {
        "flagged": _flagged(fits),
        "poor fit": _poorly_fitted(fits),
        "at a bound": _at_bounds(fits),
        "recovery": _poorly_recovered(fits),
        "coverage": _poorly_covered(fits),
        "discrepancy": _discrepancy(training),
        "sequence": _sequence(fits, sequences),
        "unknown trials": _unknown(sequences),
        "failed values": _failed(failures),
        **{kind: _passed_on(kind, simulated) for kind in _PASSED_ON},
        "exclusions": peoples_exclusions(task),
        "people": " ".join(people_remarks(task)),
    }
    return *project_caveats(fits.project), *(Caveat(kind, t) for kind, t in found.items() if t)


def _flagged(fits: IndividualFits) -> str:
    if not (flagged := [each for each in fits.people if each.flag]):
        return ""
    names = listed([each.participant for each in flagged], _MOST_NAMED)
    return (
        f"Flagged, and not fitted: {names}. For"
        f" {flagged[0].participant:.40}: {flagged[0].flag} Check the data, widen the bounds, or"
        " give the weight 0 to a measure that the model is not meant to fit."
    )


def _poorly_fitted(fits: IndividualFits) -> str:
    poor = [each for each in fits.fitted if (each.misfit or 0) > _POOR_FIT]
    if not poor:
        return ""
    names = [each.participant for each in sorted(poor, key=lambda each: -(each.misfit or 0))]
    return (
        f"The model misses the means of {people_counted(len(poor))} by over {_POOR_FIT:g} times"
        f" what chance would, worst first: {listed(names, _MOST_NAMED)}. Look at their means"
        " before you rely on their values."
    )


def _at_bounds(fits: IndividualFits) -> str:
    remarks = (pair for each in fits.fitted for pair in each.remarks.items())
    counts = Counter(name for name, remark in remarks if remark == "at its bound")
    names = joined([f"{name} for {people_counted(count)}" for name, count in counts.items()])
    return names and f"At a bound: {names}. The best value may lie beyond it. Widen the bounds."


def _poorly_recovered(fits: IndividualFits) -> str:
    poor = [each for each in fits.recovery.summaries if each.grade == "poorly"]
    names = joined([f"{each.parameter} (r {each.r or 0:.2f})" for each in poor])
    return names and (
        f"These trials tell little about {names}, even in simulations. Such estimates lean towards"
        " the middle of the bounds, so do not compare people by them."
    )


def _poorly_covered(fits: IndividualFits) -> str:
    poor = [each for each in fits.recovery.summaries if each.covered < _LEAST_COVERED]
    names = joined([f"{percent(each.covered)} for {each.parameter}" for each in poor])
    return names and (
        f"The 95% intervals may be too narrow. In simulations they held the true value in {names}."
        " Raise the setting simulations."
    )


def _discrepancy(training: TrainingSet) -> str:
    if training.discrepant <= _BY_CHANCE * training.statistics:
        return ""
    return (
        f"People differ from the model by more than chance in {training.discrepant:,} of the"
        f" {training.statistics:,} summary statistics. Those count for less, and the intervals and"
        " the recovery allow for it."
    )


def _sequence(fits: IndividualFits, sequences: Sequence[TrialSequence]) -> str:
    task = fits.project.model_task
    if not task.HAS_FIXED_COLUMNS:
        return (
            f"A {task.TITLE} chooses its own trials, so the model did not get each person's"
            " sequence. It got the task's, up to as many trials as that person had. The intervals"
            " allow for that, if people did the same task."
        )
    if not (count := sum(each.stand_ins for each in sequences)):
        return ""
    total = sum(len(each.steps) for each in sequences)
    return (
        f"On {count:,} of {counted(total, 'trial')}, people's data do not tell which of the task's"
        " trials was shown. The model got a similar one, in the same condition. If the stimulus"
        " matters, import it as a column, spelt as it is in the task."
    )


def _unknown(sequences: Sequence[TrialSequence]) -> str:
    if not (counts := sum((each.unknown for each in sequences), Counter[str]())):
        return ""
    return (
        f"{counted(counts.total(), 'trial')} of people's are left out, as the task has none with"
        f" {listed([name for name, _ in counts.most_common()], _MOST_NAMED)}."
    )


def _failed(failures: Sequence[Exception]) -> str:
    if not failures:
        return ""
    count = counted(len(failures), "set")
    return f"The model failed with {count} of values, which are left out. The first: {failures[0]}"


def _passed_on(kind: str, simulated: Mapping[str, Sequence[Caveat]]) -> str:
    texts = {name: text for name, own in simulated.items() if (text := dict(own).get(kind))}
    if not texts:
        return ""
    first, *others = texts
    likewise = f" Likewise with those of {listed(others, _MOST_NAMED)}." if others else ""
    return f"With the values of {first:.40}: {texts[first]}{likewise}"
