"""The four examples' fits beside the published ones: `python benchmarks/fits.py [EXAMPLE ...]`.

With `--recover`, each is instead fitted to data that it made itself with known values, to see how
often the intervals cover them.
"""

import argparse
import time
from statistics import median

import numpy as np

import workbench

# Of the first measure: r and RMSE, and then the number of free parameters.
PUBLISHED = {
    "word-frequency": (0.959, 0.0089, 5),
    "fan-effect": (0.864, 0.053, 2),
    "paired-associates": (0.996, 0.099, 4),
    "probability-learning": (0.998, 0.010, 3),
}
PEOPLE = 40  # In a made-up study.
TIME_NOISE_S = 0.06  # Added to each one's mean times, which some of the models do not vary.


def spread(values, digits):
    return f"{median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def compare(name, seeds, workers):
    fits, seconds = [], []
    for seed in seeds:
        start = time.perf_counter()
        fits.append(workbench.fit(name, seed=seed, workers=workers, store=False))
        seconds.append(time.perf_counter() - start)
    r, rmse, count = PUBLISHED[name]
    print(f"{name}: {spread(seconds, 0)} s a fit; published r {r}, RMSE {rmse}, {count} parameters")
    for measures in zip(*(fit.results.comparisons for fit in fits), strict=True):
        rs, errors = [each.r for each in measures], [each.rmse for each in measures]
        print(f"  {measures[0].name}: r {spread(rs, 4)}, RMSE {spread(errors, 5)}")
    for key in fits[0].parameters:
        print(f"  {key} {spread([fit.parameters[key] for fit in fits], 3)}", flush=True)


def made_up_study(project, seed):
    """The project with its own means as the human data, and other values to start from."""
    random, measures = np.random.default_rng(seed), []
    results = workbench.simulate(project, participants=PEOPLE, seed=10**6 + seed, store=False)
    for each in results.comparisons:
        noise = TIME_NOISE_S / PEOPLE**0.5 * each.measure.is_time
        human = [
            {"at": condition.at, "mean": condition.mean + random.normal(0, noise)}
            for condition in each.conditions
            if condition.human is not None
        ]
        measures.append(dict(each.measure) | {"human": human})
    start = {f.name: random.uniform(f.low, f.high) for f in project.settings.experiment.free}
    return project.changed(start, measures=measures, seed=seed)


def recover(name, seeds, workers):
    project = workbench.open_project(name)
    fits = [
        workbench.fit(made_up_study(project, seed), workers=workers, store=False) for seed in seeds
    ]
    print(name)
    for estimates in zip(*(fit.estimates for fit in fits), strict=True):
        key = estimates[0].free.name
        truth = project.value_of(key)
        covered = sum(each.low <= truth <= each.high for each in estimates)
        print(
            f"  {key} is {truth}: found {spread([each.value for each in estimates], 3)},"
            f" covered in {covered} of {len(fits)},"
            f" median width {median(each.high - each.low for each in estimates):.3f}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("examples", nargs="*", default=list(PUBLISHED))
    parser.add_argument("--seeds", type=int, default=5, help="how many, from 1")
    parser.add_argument("--workers", type=int, help="0 for this process alone")
    parser.add_argument("--recover", action="store_true")
    options = parser.parse_args()
    for example in options.examples:
        work = recover if options.recover else compare
        work(example, range(1, options.seeds + 1), options.workers)
