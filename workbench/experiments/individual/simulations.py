"""Simulates participants with values from all over the bounds, each on one person's trials."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import default_rng

from workbench.bulk import uncollected
from workbench.errors import SettingError, SimulationError
from workbench.experiments.free import values_at
from workbench.experiments.individual.sequences import TrialSequence
from workbench.experiments.individual.summaries import Array, Summaries, Summariser
from workbench.experiments.participants import Participants
from workbench.jobs import Pool, Progress
from workbench.project import Project
from workbench.tasks.people import Row
from workbench.tasks.seeds import REPORTED
from workbench.training.runs.run import Run

GROUP_SIZE = 4  # Participants who share their values. Setting up a model costs as much as one.

_ROWS_A_CALL = 10_000


class Simulations(NamedTuple):
    """The errors of groups that failed, and arrays with a row for each other participant."""

    failures: list[Exception]
    points: Array  # Its values, as shares of each parameter's range.
    groups: Array
    people: Array  # The place of the person whose trials it had.
    statistics: Array
    landmarks: Array
    tolerances: Array


class _Call(NamedTuple):
    person: int
    sequence: TrialSequence
    groups: range
    points: Array


def simulate_prior(
    project: Project,
    sequences: Sequence[TrialSequence],
    summariser: Summariser,
    groups: int,
    pool: Pool,
    progress: Progress,
    run: Run | None,
) -> Simulations:
    """Simulate so many groups, shared evenly among the people. Their values fill the bounds."""
    random, free = default_rng(project.settings.training.seed), project.settings.experiment.free
    strata = np.column_stack([random.permutation(groups) for _ in free])  # A Latin hypercube.
    points = (strata + random.random(strata.shape)) / groups
    calls = []
    for person, sequence in enumerate(sequences):
        own = range(person, groups, len(sequences))
        size = max(1, _ROWS_A_CALL // (GROUP_SIZE * len(sequence.rows)))
        parts = (own[at : at + size] for at in range(0, len(own), size))
        calls += [_Call(person, sequence, part, points[part]) for part in parts]
    done = pool.map(partial(_simulate, project, run, summariser), calls, progress)
    failures = [error for _, _, errors in done for error in errors]
    if len(failures) > groups / 2:
        raise failures[0]
    ran = np.concatenate([numbers for numbers, _, _ in done]).astype(int)
    *summaries, _ = map(np.vstack, zip(*(s for _, s, _ in done if s), strict=True))
    return Simulations(failures, points[ran], ran, ran % len(sequences), *summaries)


def _simulate(
    project: Project, run: Run | None, summariser: Summariser, call: _Call, progress: Progress
) -> tuple[list[int], Summaries | None, list[Exception]]:
    """Return each participant's group, their summaries, and the errors of groups that failed."""
    groups, tables, errors = [], list[list[Row]](), list[Exception]()
    for group, point in zip(call.groups, call.points, strict=True):
        done = progress.done + GROUP_SIZE
        try:
            rows = _simulate_group(project, run, call.sequence, group, point, progress)
        except (SimulationError, SettingError) as error:
            errors.append(error)
        else:
            groups += [group] * GROUP_SIZE
            tables += map(call.sequence.cut_to_length, rows)
        progress.done = done
    return groups, summariser(tables) if tables else None, errors


@uncollected()
def _simulate_group(
    project: Project,
    run: Run | None,
    sequence: TrialSequence,
    group: int,
    point: Array,
    progress: Progress,
) -> list[list[Row]]:
    changed = project.with_parameters(values_at(project.settings.experiment.free, point))
    own = sequence.project(changed, default_rng([project.settings.training.seed, group]))
    model = Participants(own, run)
    return [model.rows(REPORTED + 1 + group, n, progress) for n in range(1, GROUP_SIZE + 1)]
