"""Fits each person by neural posterior estimation.

One set of simulations, with values from all over the bounds, teaches a few small networks the way
from a participant's summary statistics back to the parameters. Every person is then read off.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from statistics import fmean

import numpy as np

from workbench.errors import SimulationError, WorkbenchError
from workbench.experiments.comparison import Comparison
from workbench.experiments.fitting import require_free
from workbench.experiments.free import values_at
from workbench.experiments.individual.caveats import caveats_of_people
from workbench.experiments.individual.results import (
    IndividualFits,
    IndividualHeader,
    PersonFit,
)
from workbench.experiments.individual.sequences import (
    REPLICAS,
    TrialMatcher,
    TrialSequence,
    fitted_measures,
    own_project,
)
from workbench.experiments.individual.simulations import (
    GROUP_SIZE,
    Simulations,
    simulate_prior,
)
from workbench.experiments.individual.summaries import Array, Landmark, Summaries, Summariser
from workbench.experiments.individual.training_set import TrainingSet, training_set
from workbench.experiments.recovery import RecoveredValue
from workbench.experiments.simulating import check_ready, simulate_participants
from workbench.jobs import Pool, Progress
from workbench.names import counted, joined
from workbench.project import Project
from workbench.project.results import Caveat
from workbench.tasks.measuring import kept_people, measures_of
from workbench.training.runs.run import Run

_NETWORKS, _DRAWS, _KEPT_DRAWS = 4, 500, 400  # Each network makes so many draws for each person.
_MOST_HELD_OUT = 125  # Groups. Up to that, a tenth are.
_TRIED = 500  # Simulations that are tested for a flag, as people are.
_QUANTILES = 0.5, 0.025, 0.975
_UNSETTLED, _NEAR = 0.8, 0.02  # Of a parameter's range: an interval's width, and a gap to a bound.
_LEAST_SD = 0.01  # Of a measure's largest mean, as a model need not vary at all.
_TRAINING = "Training the networks…"
_NO_TRIALS = "None of this person's trials is among the task's."
_NO_LIBRARIES = (
    "Fitting each person needs PyTorch and zuko, which cannot be loaded. Run `python start.py`, or"
    " `pip install torch --index-url https://download.pytorch.org/whl/cpu` and `pip install zuko`."
)


def check_fit_people(project: Project) -> None:
    """Raise whatever can be known to go wrong before any simulation."""
    check_ready(project)
    task = project.model_task
    if not task.people.data:
        raise WorkbenchError("The task has no people's trials, only means or nothing. Import them.")
    if not kept_people(task.people).rows:
        raise WorkbenchError("The exclusions leave nobody to fit. Loosen them.")
    if not fitted_measures(task):
        columns = joined([*dict.fromkeys(each.of for each in measures_of(task) if each.weight)])
        problem = f"People's trials lack {columns}" if columns else "No measure has a weight"
        remedy = "Add a measure of a column that people's trials have."
        raise WorkbenchError(f"{problem}, so there is nothing to fit. {remedy}")
    require_free(project)
    if not (find_spec("torch") and find_spec("zuko")):
        raise WorkbenchError(_NO_LIBRARIES)


def fit_people(
    project: Project,
    pool: Pool | None = None,
    progress: Progress | None = None,
    run: Run | None = None,
) -> IndividualFits:
    """Fit the free parameters to each person. `progress` counts the participants simulated."""
    check_fit_people(project)
    pool, progress = pool or Pool(), progress or Progress()
    task, seed = project.model_task, project.settings.training.seed
    every = _sequences(project, progress)
    sequences = [each for each in every if each.rows]
    groups = _group_count(project, len(sequences))
    progress.start(groups * GROUP_SIZE + REPLICAS * len(sequences), "participants")
    summariser = Summariser(task, fitted_measures(task), [each.rows for each in sequences])
    observed = summariser([each.rows for each in sequences])
    bare = project.for_participants()
    simulations = simulate_prior(bare, sequences, summariser, groups, pool, progress, run)
    flags = list(_flags(observed, simulations, summariser.landmarks(), progress))

    progress.message = _TRAINING
    is_held_out = simulations.groups >= groups - min(groups // 10, _MOST_HELD_OUT)
    is_fitted = np.array([not flag for flag in flags])
    training = training_set(simulations, is_held_out, observed, is_fitted, seed)
    if not training.statistics:
        names = " or ".join(each.name for each in project.settings.experiment.free)
        problem = f"Nothing that is measured changes with {names}, between those bounds."
        raise WorkbenchError(f"{problem} Free other parameters, or add a measure that they affect.")
    draws, held_out = np.split(_posteriors(project, training, pool, progress), [is_fitted.sum()])
    progress.message = ""

    fitted = [each for each, flag in zip(sequences, flags, strict=True) if not flag]
    people = {each.person: _flagged(each, _NO_TRIALS) for each in every}
    people |= {s.person: _flagged(s, flag) for s, flag in zip(sequences, flags, strict=True)}
    people |= {s.person: _estimated(project, s, own) for s, own in zip(fitted, draws, strict=True)}
    projects = [own_project(project, each, people[each.person].parameters) for each in fitted]
    judged = pool.map(partial(_judge, run), projects, progress)
    for each, (comparisons, _) in zip(fitted, judged, strict=True):
        found = people[each.person]
        people[each.person] = found._replace(comparisons=comparisons, misfit=_misfit(comparisons))
    progress.update(progress.total)

    header = IndividualHeader(
        task=project.task_name,
        seed=seed,
        people=len(every),
        fitted=len(fitted),
        agent=run.summary.agent if run else None,
        run=run.path.name if run and run.path else None,
    )
    kept = kept_people(task.people).rows
    fits = IndividualFits(
        header,
        project,
        tuple(each._replace(trials=len(kept[name])) for name, each in people.items()),
        _values(project, draws[:, :: _NETWORKS * _DRAWS // _KEPT_DRAWS]).astype(np.float32),
        _recovered(project, simulations.points[is_held_out], held_out),
        _method(project, training, len(is_held_out), len(held_out), bool(sequences[0].steps)),
    )
    seen = {each.person: caveats for each, (_, caveats) in zip(fitted, judged, strict=True)}
    return fits.with_header(
        caveats=caveats_of_people(fits, every, simulations.failures, training, seen)
    )


def _sequences(project: Project, progress: Progress) -> list[TrialSequence]:
    """Return the sequence of each person whom the exclusions keep."""
    matcher, sequences = TrialMatcher(project.model_task), []
    for person in kept_people(project.model_task.people).rows:
        progress.check()
        sequences.append(matcher.sequence(person))
    if not any(each.rows for each in sequences):
        example = next(iter(sequences[0].unknown))
        problem = f"None of people's trials is among the task's, which has no {example:.80}."
        raise WorkbenchError(f"{problem} Give the task's trials the names that are in the data.")
    return sequences


def _group_count(project: Project, people: int) -> int:
    """Return how many sets of values to simulate. Each person's trials get at least two."""
    experiment = project.settings.experiment
    count = experiment.simulations or 2000 * max(2, len(experiment.free))
    return max(count // GROUP_SIZE, 2 * people)


def _flags(
    people: Summaries, simulations: Simulations, landmarks: Sequence[Landmark], progress: Progress
) -> Iterator[str]:
    """Yield how each person is unlike even the nearest simulation, or "" if they are not."""
    simulated, is_overall = simulations.landmarks, np.array([e.is_overall for e in landmarks])
    for at in np.flatnonzero(is_overall & np.isnan(simulated).all(axis=0)).tolist():
        if not np.isnan(people.landmarks[:, at]).all():
            problem = f"No simulated participant had any {landmarks[at].outcome.name} that counts."
            raise WorkbenchError(f"{problem} Simulate the model, and check its trials.")

    def nearest(own: Array, tolerances: Array, group: int = -1) -> tuple[float, int, int]:
        """Return the nearest simulation's largest gap, its place, and that of the landmark."""
        progress.check()
        gaps = np.nan_to_num(abs(simulated - own) / tolerances)  # Designs may differ in conditions.
        gaps[np.isnan(simulated) & ~np.isnan(own) & is_overall] = np.inf
        gaps[simulations.groups == group] = np.inf
        place = int(gaps.max(axis=1).argmin())
        return gaps[place].max(), place, int(gaps[place].argmax())

    # An erratic model's own participants may be far from all others. People may be as far.
    tried = zip(simulated, simulations.tolerances, simulations.groups, strict=True)
    own_gaps = [nearest(*each)[0] for each in list(tried)[:: -(-len(simulated) // _TRIED)]]
    limit = max([1.0, *filter(math.isfinite, own_gaps)])
    for own, tolerances in zip(people.landmarks, people.tolerances, strict=True):
        gap, place, at = nearest(own, tolerances)
        if gap <= limit:
            yield ""
            continue
        name, outcome, _ = landmarks[at]
        yield (
            f"No simulation resembles this person, whose {name} is {outcome.shown(own[at])}."
            f" In the nearest it is {outcome.shown(simulated[place, at])}."
        )


def _posteriors(project: Project, training: TrainingSet, pool: Pool, progress: Progress) -> Array:
    """Return points of the unit cube, drawn from the posteriors, by query, draw and parameter."""
    from scipy.special import ndtr  # scipy is slow to import.

    seeds = [(project.settings.training.seed, number) for number in range(_NETWORKS)]
    draws = np.concatenate(pool.map(partial(_learn, training), seeds, progress), axis=1)
    return ndtr(draws)


def _learn(training: TrainingSet, seed: tuple[int, int], progress: Progress) -> Array:
    try:
        from workbench.experiments.individual.network import sample_posteriors
    except (ImportError, OSError):  # Windows reports a missing DLL as an OSError.
        raise WorkbenchError(_NO_LIBRARIES) from None
    progress.message = _TRAINING
    return sample_posteriors(training, _DRAWS, seed, progress)


def _flagged(sequence: TrialSequence, flag: str) -> PersonFit:
    return PersonFit(sequence.person, 0, {}, {}, {}, flag)


def _values(project: Project, points: Array) -> Array:
    low, high = np.array([(each.low, each.high) for each in project.settings.experiment.free]).T
    return low + points * (high - low)


def _estimated(project: Project, sequence: TrialSequence, draws: Array) -> PersonFit:
    free, points = project.settings.experiment.free, np.quantile(draws, _QUANTILES, axis=0)
    values, lows, highs = (values_at(free, point) for point in points)
    remarks = {}
    for name, (middle, low, high) in zip(values, points.T, strict=True):
        if high - low > _UNSETTLED:
            remarks[name] = "not settled"
        elif min(middle, 1 - middle) < min(_NEAR, (high - low) / 2):
            remarks[name] = "at its bound"
    intervals = {name: (lows[name], highs[name]) for name in values}
    return PersonFit(sequence.person, 0, values, intervals, remarks)


def _judge(
    run: Run | None, project: Project, progress: Progress
) -> tuple[tuple[Comparison, ...], tuple[Caveat, ...]]:
    """Simulate with one person's values. Return the comparisons with their means, and caveats."""
    try:
        results = simulate_participants(project, None, progress, run)
    except SimulationError as error:
        return (), (Caveat("failed", str(error)),)
    compared = (
        Comparison(
            each.measure.model_copy(update={"human": ()}),  # The conditions have them too.
            tuple(condition for condition in each.conditions if condition.human is not None),
        )
        for each in results.comparisons
    )
    return tuple(each for each in compared if each.conditions), results.header.caveats


def _misfit(comparisons: Sequence[Comparison]) -> float | None:
    """Return the root mean square of the residuals, each in SDs of one simulated participant."""
    squares = []
    for each in (each for each in comparisons if each.measure.weight):
        largest = max(abs(c.human or 0.0) for c in each.conditions)
        for c in each.conditions:
            if c.residual is not None and c.high is not None and c.mean is not None:
                sd = (c.high - c.mean) * math.sqrt(c.participants + 1) / 1.96
                squares.append((c.residual / (max(sd, _LEAST_SD * largest) or 1.0)) ** 2)
    return round(math.sqrt(fmean(squares)), 2) if squares else None


def _recovered(project: Project, true: Array, draws: Array) -> tuple[RecoveredValue, ...]:
    cases = np.dstack(
        [_values(project, x) for x in (true, *np.quantile(draws, _QUANTILES, 1))]
    ).tolist()
    return tuple(
        RecoveredValue(number, free.name, *values)
        for number, case in enumerate(cases, 1)
        for free, values in zip(project.settings.experiment.free, case, strict=True)
    )


def _method(project: Project, training: TrainingSet, count: int, held: int, is_own: bool) -> str:
    task = project.model_task
    bounds = [f"{e.name} from {e.low:g} to {e.high:g}" for e in project.settings.experiment.free]
    trials = "one person's own sequence of trials" if is_own else "the task's own trials"
    return (
        f"Each person was fitted by neural posterior estimation, with uniform priors on"
        f" {joined(bounds)}. {count:,} participants were simulated, each on {trials}, and described"
        f" by {counted(training.statistics, 'summary statistic')} of"
        f" {joined([each.name for each in fitted_measures(task)])}, which included their spread and"
        f" their dependence on earlier trials. {_NETWORKS} mixture density networks learned the"
        " posterior from these. Estimates are its medians, and intervals its central 95%."
        f" {held:,} of the simulations were held out to check recovery and coverage. Each fit was"
        f" judged on {REPLICAS} further participants with that person's values."
    )
