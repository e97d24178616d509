"""The four examples' fits beside the published ones: `python benchmarks/fits.py [EXAMPLE ...]`.

--coverage    How often intervals hold the values with which a study was simulated.
--optimisers  Our search against CMA-ES and PyBADS, which the `benchmarks` extra installs.
--models      How often cross-validation prefers a model with one more free parameter.
"""

import argparse
import time
from collections import Counter
from statistics import median

import numpy as np

import workbench
from workbench.experiments.fitting import estimate
from workbench.experiments.human_data import HumanData
from workbench.experiments.objective import Objective
from workbench.experiments.recovery import simulated_scores
from workbench.jobs import Pool, Progress
from workbench.tasks.measures import Measure
from workbench.tasks.people import trials_text

# Of the first measure: r and RMSE, and then the number of free parameters.
PUBLISHED = {
    "word-frequency": (0.959, 0.0089, 5),
    "fan-effect": (0.864, 0.053, 2),
    "paired-associates": (0.996, 0.099, 4),
    "probability-learning": (0.998, 0.010, 3),
}
PEOPLE = 24  # In a made-up study.
TIME_NOISE_S = 0.06  # Added to each one's mean times, which some of the models do not vary.


def spread(values, digits):
    return f"{median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def compare(name, seeds, options):
    fits, seconds = [], []
    for seed in seeds:
        start = time.perf_counter()
        fits.append(workbench.fit(name, seed=seed, workers=options.workers, store=False))
        seconds.append(time.perf_counter() - start)
    r, rmse, count = PUBLISHED[name]
    print(f"{name}: {spread(seconds, 0)} s a fit; published r {r}, RMSE {rmse}, {count} parameters")
    for measures in zip(*(fit.results.comparisons for fit in fits), strict=True):
        rs, errors = [each.r for each in measures], [each.rmse for each in measures]
        print(f"  {measures[0].name}: r {spread(rs, 4)}, RMSE {spread(errors, 5)}")
    for key in fits[0].parameters:
        print(f"  {key} {spread([fit.parameters[key] for fit in fits], 3)}", flush=True)


def made_up_study(project, seed, overall_s):
    """Return the data of people who are like the model, but differ in their overall speed."""
    random, data = np.random.default_rng(seed), HumanData.of_task(project.model_task)
    scores = simulated_scores(project.changed(seed=10**6 + seed), data, PEOPLE, None, Progress())
    for measure, own in zip(data.measures, data.columns, strict=True):
        if measure.is_time:
            offsets = random.normal(0, overall_s, (PEOPLE, 1))
            scores[:, own] += random.normal(offsets, TIME_NOISE_S, scores[:, own].shape)
    return data.with_scores(scores)


def as_published(data, with_errors):
    errors = np.nanstd(data.scores, axis=0, ddof=1) / np.isfinite(data.scores).sum(axis=0) ** 0.5
    measures = []
    for measure, own in zip(data.measures, data.columns, strict=True):
        points = zip(measure.human, errors[own], strict=True)
        human = [dict(point) | {"error": error if with_errors else None} for point, error in points]
        measures.append(Measure(**dict(measure) | {"human": human}))
    return HumanData(measures, data.scores[:0])


def coverage(name, seeds, options):
    """One search serves all three forms of a study's data, as their means are the same."""
    project, found = workbench.open_project(name), {}
    free = project.settings.experiment.free
    for seed in seeds:
        data, random = (
            made_up_study(project, seed, options.overall),
            np.random.default_rng([seed, 1]),
        )
        start = project.changed({f.name: random.uniform(f.low, f.high) for f in free}, seed=seed)
        minima = Objective(start, data, None, Pool(), Progress()).minimise()
        forms = {
            "trials": data,
            "means and errors": as_published(data, True),
            "means": as_published(data, False),
        }
        for form, each in forms.items():
            found.setdefault(form, []).append(estimate(start, each, minima)[0])
    print(f"{name}: {len(seeds)} studies of {PEOPLE} people who differ by {options.overall} s")
    for form, fits in found.items():
        for estimates in zip(*fits, strict=True):
            truth = project.value_of(key := estimates[0].free.name)
            print(
                f"  {form}: {key} is {truth}, found {spread([e.value for e in estimates], 3)},"
                f" held by {sum(e.low <= truth <= e.high for e in estimates)},"
                f" median width {median(e.high - e.low for e in estimates):.3f}",
                flush=True,
            )


def losses(objective, points):
    squares = (objective(np.atleast_2d(points)) ** 2).sum(axis=1)
    return np.minimum(np.nan_to_num(squares, nan=np.inf), 1e4)


def by_cma(objective, budget, seed):
    import cma

    settings = {"bounds": [0, 1], "seed": seed, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(objective.start, 0.25, settings)
    while objective.count < budget:
        points = strategy.ask()
        strategy.tell(points, losses(objective, np.array(points)).tolist())
    return np.array(strategy.result.xfavorite)


def by_bads(objective, budget, seed, is_noisy):
    """It gets the logarithm of the loss, whose noise is more even than the loss's own."""
    from pybads import BADS

    bounds = (np.full(len(objective.start), bound) for bound in (0.0, 1.0, 0.05, 0.95))
    settings = {"max_fun_evals": budget, "display": "off", "random_seed": seed}
    settings |= {"uncertainty_handling": is_noisy, "noise_final_samples": 0, "noise_size": 0.3}

    def loss(point):
        return float(np.log(losses(objective, point)[0]))

    found = BADS(loss, objective.start.clip(0.01, 0.99), *bounds, options=settings).optimize()
    return np.ravel(found["x"])


def optimisers(name, seeds, _):
    """Each gets as many evaluations as ours used. All are judged on the same fresh participants."""
    project, found = workbench.open_project(name), []
    data, count = HumanData.of_task(project.model_task), project.settings.experiment.participants

    def objective(**changes):
        return Objective(project.changed(changes), data, None, Pool(), Progress())

    for seed in seeds:
        points = [(ours := objective(seed=seed)).minimise()[0].point]
        points.append(by_cma(objective(seed=seed), ours.count, seed))
        points.append(by_bads(objective(seed=seed), ours.count, seed, name != "fan-effect"))
        found.append([losses(objective(seed=999, search_participants=count), p)[0] for p in points])
    for who, column in zip(("ours", "CMA-ES", "PyBADS"), np.transpose(found), strict=True):
        print(f"{name}: {who}, loss {spread(column, 4)}", flush=True)


def models(name, seeds, options):
    """The simpler model has its last free parameter fixed: at the truth, or a tenth off."""
    project = workbench.open_project(name)
    *others, last = project.settings.experiment.free
    for share in (0, 0.1):
        value, winners = project.value_of(last.name) + share * (last.high - last.low), Counter()
        for seed in seeds:
            data = made_up_study(project, seed, options.overall)
            (measure, *_), rows = data.measures, []
            for person, scores in enumerate(data.scores):
                pairs = zip(measure.human, scores, strict=False)
                rows += [(person, *point.at, score, 1) for point, score in pairs]
            trials = trials_text(["participant", *measure.by, measure.of, "correct"], rows)
            measures = [dict(measure) | {"human": ()}]
            full = project.changed({"people.data": trials}, measures=measures, seed=seed)
            simple = full.changed({last.name: value}, free=others)
            winners[workbench.compare_models(full, simple, workers=0, store=False).winner] += 1
        print(f"{name}, with {last.name} fixed at {value:g}: {dict(winners)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("examples", nargs="*")
    parser.add_argument("--seeds", type=int, default=5, help="how many")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--workers", type=int, help="0 for this process alone")
    parser.add_argument("--overall", type=float, default=0.14, help="SD between people, in seconds")
    for work in (coverage, optimisers, models):
        parser.add_argument(f"--{work.__name__}", dest="work", action="store_const", const=work)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.seeds)
    # The other examples' measures cannot be written as one trial for each person and condition.
    for example in options.examples or (["fan-effect"] if options.work is models else PUBLISHED):
        (options.work or compare)(example, seeds, options)
