"""Makes simulations into the networks' training set, allowing for how people differ from the model.

Real people never match a model exactly. A network that had seen only the model's own behaviour
could rest its answer on just those statistics that the model gets wrong. So each statistic is
trained with as much noise as people miss their nearest simulations by, beyond chance.
"""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from workbench.experiments.individual.simulations import Simulations
from workbench.experiments.individual.summaries import Array, Summaries

_LEAST_EXPLAINED = 0.02  # Of a statistic's variance, by the parameters and beyond chance.
_FARTHEST = 5.0  # Standard deviations, at which an input is cut off.
_DESIGN_INPUTS = 4
_NEIGHBOURS, _STAND_INS = 20, 8
_MOST_PEOPLE, _MOST_SIMULATIONS = 200, 8000  # That the discrepancy is estimated from.


class TrainingSet(NamedTuple):
    """Cases to learn from, and the inputs whose posteriors are wanted."""

    inputs: Array
    targets: Array  # The parameters, on a scale on which their prior is a standard normal.
    groups: Array  # Cases of one group have the same targets.
    noise: Array  # Each row is added to an input, times a standard normal number.
    chance: Array  # How much each input varies by chance, as an SD.
    queries: Array
    statistics: int  # How many of the inputs are summary statistics,
    discrepant: int  # and how many of those have noise.

    def noisy(self, inputs: Array, random: Generator) -> Array:
        """Return inputs with the noise that stands for the discrepancy."""
        weights = random.standard_normal((len(inputs), len(self.noise)))
        return (inputs + np.einsum("ik,kj->ij", weights, self.noise)).clip(-_FARTHEST, _FARTHEST)


def training_set(
    simulations: Simulations, is_held_out: Array, people: Summaries, is_fitted: Array, seed: int
) -> TrainingSet:
    """Return the set whose queries are the people who are fitted, then the held-out simulations."""
    from scipy.special import ndtri  # scipy is slow to import.

    used, owners = ~is_held_out, simulations.people
    every = _standardised(np.vstack([simulations.statistics, people.statistics]), used)
    simulated, observed = every[: len(used)], every[len(used) :]
    residuals, is_telling = _regressed(simulations.points[used], simulated[used])
    residuals = residuals[:, is_telling]
    offsets = _design_offsets(residuals, simulations.groups[used], owners[used], len(observed))
    simulated = simulated[:, is_telling] - offsets[owners]
    observed = (observed[:, is_telling] - offsets)[is_fitted]
    noise = _discrepancy(observed, simulated[used], simulations.groups[used], residuals.std(axis=0))
    scale = np.sqrt(1 + (noise**2).sum(axis=0))
    design = _principal(np.hstack([np.log1p(people.counts), offsets]))
    inputs = np.hstack([simulated / scale, design[owners]])
    training = TrainingSet(
        inputs[used],
        ndtri(simulations.points[used].clip(1e-4, 1 - 1e-4)),
        simulations.groups[used],
        np.pad(noise / scale, ((0, 0), (0, design.shape[1]))),
        np.pad(residuals.std(axis=0) / scale, (0, design.shape[1]), constant_values=1),
        np.hstack([observed / scale, design[is_fitted]]).clip(-_FARTHEST, _FARTHEST),
        len(scale),
        int(noise.any(axis=0).sum()),
    )
    held_out = training.noisy(inputs[is_held_out], np.random.default_rng(seed))
    return training._replace(queries=np.vstack([training.queries, held_out]))


def _standardised(statistics: Array, used: Array) -> Array:
    """Scale each column by the simulations that are used. What has no value gets their mean."""
    known = np.ma.masked_invalid(statistics[: len(used)][used])
    mean, sd = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
    return np.nan_to_num((statistics - mean) / np.where(sd > 1e-9, sd, np.inf))


def _regressed(points: Array, statistics: Array) -> tuple[Array, Array]:
    """Return the residuals of a cubic regression, and which statistics follow the parameters."""
    centred = 2 * points - 1
    pairs = combinations_with_replacement(centred.T, 2)
    terms = np.column_stack([np.ones(len(points)), centred, centred**3, *(a * b for a, b in pairs)])
    residuals = statistics - terms @ np.linalg.lstsq(terms, statistics)[0]
    explained = statistics.var(axis=0) - residuals.var(axis=0)
    return residuals, explained > min(0.5, _LEAST_EXPLAINED + 2 * terms.shape[1] / len(points))


def _design_offsets(residuals: Array, groups: Array, owners: Array, people: int) -> Array:
    """Return how each person's own trials shift each statistic, shrunk by how sure that is."""
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    order = np.argsort(groups, kind="stable")
    means = np.add.reduceat(residuals[order], sizes.cumsum() - sizes) / sizes[:, None]
    owners, sums = owners[firsts], np.zeros((people, residuals.shape[1]))
    np.add.at(sums, owners, means)
    counts = np.bincount(owners, minlength=people).clip(1)[:, None]
    shifts = sums / counts
    within = ((means - shifts[owners]) ** 2).sum(axis=0) / max(1, len(means) - people)
    between = (shifts.var(axis=0) - within * np.mean(1 / counts)).clip(0)
    return shifts * between / (between + within / counts + 1e-12)


def _principal(descriptions: Array) -> Array:
    """Return the few directions in which people's designs differ most."""
    centred = descriptions - descriptions.mean(axis=0)
    left, sizes, _ = np.linalg.svd(centred, full_matrices=False)
    found = (left * sizes)[:, :_DESIGN_INPUTS]
    return found / max(1.0, found.std(axis=0).max())


def _discrepancy(observed: Array, simulated: Array, groups: Array, sd: Array) -> Array:
    """Return the rows of `TrainingSet.noise`. There are none if people miss only by chance.

    Chance is measured on the simulations nearest to the people, each standing in for a person.
    The statistics that people miss count less in the next round's search for the nearest.
    """
    observed, step = observed[:_MOST_PEOPLE], -(-len(simulated) // _MOST_SIMULATIONS)
    simulated, groups, count = simulated[::step], groups[::step], len(observed)

    def nearest(cases: Array, own_groups: Array) -> Array:
        a, b = cases / scale, simulated / scale
        distances = (b**2).sum(axis=1) - 2 * a @ b.T
        distances[own_groups[:, None] == groups] = np.inf
        return np.argsort(distances)[:, :_NEIGHBOURS]

    if not count:
        return observed
    scale = sd + 0.01
    for _ in range(5):
        found = nearest(observed, np.full(count, -1))
        misses = observed - simulated[found].mean(axis=1)
        others = np.unique(found[:, :_STAND_INS])
        by_chance = simulated[others] - simulated[nearest(simulated[others], groups[others])].mean(
            1
        )
        chance = np.sqrt((by_chance**2).mean(axis=0)) + 0.01
        spread = np.quantile(abs(misses), 0.8, axis=0) / 1.28  # An SD that a few cannot sway.
        is_beyond = spread > chance * (1 + 3.5 / np.sqrt(count))
        excess = np.sqrt(np.where(is_beyond, spread**2 - chance**2, 0))
        scale = np.hypot(chance, excess)
    # Half of it is in the directions in which people miss, and half is independent.
    shared = misses * excess / (np.linalg.norm(misses, axis=0) + 1e-12)
    noise = np.vstack([np.linalg.qr(shared, "r"), np.diag(excess)]) * is_beyond / np.sqrt(2)
    return noise[noise.any(axis=1)]
