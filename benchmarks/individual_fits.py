"""Fits simulated people one by one, and compares the estimates with the truth.

    python benchmarks/individual_fits.py [STUDY ...] [--people 30] [--seed 1] [--bads 3]

Each study has two free parameters, and people with trials of their own. The errors are set beside
those of the exact likelihood (its posterior mean, between the same bounds), which is worked out
here from ACT-R's equations. The time is that of `workbench fit --each` in a new process. With
`--bads`, so many people of `recall` are also fitted by PyBADS on the same engine.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import workbench
from workbench.compiled import is_compiled
from workbench.experiments.individual.sequences import TrialMatcher
from workbench.experiments.participants import Participants
from workbench.project.file import parse_project
from workbench.tasks.people import trials_text

RECALL = """format = 3
model = '''
(define-model recall
(sgp :esc t :lf 0.5 :ans 0.3 :rt -20)
(chunk-type word form key)
(add-dm (strong isa word form "house" key "j") (weak isa word form "gherkin" key "j"))
(set-base-levels (strong 1) (weak 0))
(attend-visual-coordinates 160 106)
(p look-up =visual> value =letters ==> +retrieval> form =letters)
(p answer =retrieval> key =key ==> +manual> cmd punch hand right finger index))
'''
[experiment]
free = [{ name = ":lf", low = 0.1, high = 1.5 }, { name = ":ans", low = 0.1, high = 0.8 }]
[tasks.words]
advance = "any-key"
timeout = 0
gap = 1
draw = 120
replace = true
trials = [
    { text = "house", key = "j", condition = "common" },
    { text = "gherkin", key = "j", condition = "rare" },
]
"""

BANDIT = """format = 3
model = '''
(define-model bandit
(sgp :esc t :ul t :alpha 0.2 :egs 1)
(attend-visual-coordinates 160 106)
(p left =visual> value "choose" ==> +manual> cmd press-key key "f")
(p right =visual> value "choose" ==> +manual> cmd press-key key "j"))
'''
[experiment]
free = [{ name = ":alpha", low = 0.02, high = 0.8 }, { name = ":egs", low = 0.1, high = 1.2 }]
[tasks.reversal]
advance = "any-key"
gap = 1
reward_right = 1.0
reward_wrong = -1.0
repeat = 2
draw = 30
replace = true
blocks = [{ name = "left" }, { name = "right" }]
trials = [
    { text = "choose", block = "left", key = "f", copies = 3 },
    { text = "choose", block = "left", key = "j" },
    { text = "choose", block = "right", key = "f" },
    { text = "choose", block = "right", key = "j", copies = 3 },
]
measures = [{ name = "Left", of = "key", equals = "f", by = ["block"] }]
"""

MEMORY = """format = 3
model = '''
(define-model memory
(sgp :esc t :bll 0.5 :ol nil :lf 0.5 :ans 0.3 :rt -1.5)
(chunk-type word form)
(add-dm (form "ant") (form "bee") (form "cat") (form "dog") (form "eel") (form "fox"))
(attend-visual-coordinates 160 106)
(p look-up =visual> value =letters ==> +retrieval> form =letters)
(p answer =retrieval> ==> +manual> cmd punch hand right finger index))
'''
[experiment]
free = [{ name = ":bll", low = 0.2, high = 0.8 }, { name = ":ans", low = 0.1, high = 0.6 }]
[tasks.practice]
advance = "any-key"
timeout = 3
gap = 1
draw = 180
replace = true
trials = [
    { text = "ant", key = "j", condition = "often", copies = 3 },
    { text = "bee", key = "j", condition = "often", copies = 3 },
    { text = "cat", key = "j", condition = "seldom" },
    { text = "dog", key = "j", condition = "seldom" },
    { text = "eel", key = "j", condition = "seldom" },
    { text = "fox", key = "j", condition = "seldom" },
]
"""


def retrieval_chance(seconds, activation, lf, ans):
    """The chance that a retrieval takes so long, on a clock that counts milliseconds."""
    ends = (max(seconds + half, 1e-9) for half in (-0.0005, 0.0005))
    low, high = (np.tanh((np.log(end / lf) + activation) / ans / 2) for end in ends)
    return (high - low) / 2 + 1e-300


def recall_likelihood(project, rows, lf, ans):
    """A retrieval takes lf * exp(-(base level + logistic noise)), and all else a fixed time."""
    return sum(
        np.log(retrieval_chance(row["rt"] - rest["rt"], row["condition"] == "common", lf, ans))
        for row, rest in zip(rows, simulated(project, {":lf": 0}, 1), strict=True)
    )


def memory_likelihood(project, rows, bll, ans):
    """Each success is one more use of a word. After a failure there is no response."""
    first, later = (row["rt"] for row in simulated(project, {":lf": 0, ":rt": -20}, 1)[:2])
    uses, total, rest = {}, 0, first
    for row in rows:
        asked, own = row["onset"] + 0.135, uses.setdefault(row["stimulus"], [0.0])
        activation = np.log(((asked - np.array(own)) ** -bll[0][:, None]).sum(axis=1))
        if row["rt"] is None:
            total -= np.logaddexp(0, (activation + 1.5) / ans)
        else:
            total += np.log(retrieval_chance(row["rt"] - rest, activation, 0.5, ans))
            own.append(asked + row["rt"] - rest + 0.05)
            rest = later
    return total


def bandit_likelihood(project, rows, alpha, egs):
    """Utilities follow the reward less the time since the rule was chosen. Each has its noise."""
    utility, total = {"f": 0 * alpha, "j": 0 * alpha}, 0
    for row in rows:
        lead = (2 * utility[row["key"]] - sum(utility.values())) / egs + 1e-5
        # The chance that one logistic noise is not so far above another.
        total += np.log(np.exp(lead) * (np.expm1(lead) - lead) / np.expm1(lead) ** 2)
        paid = row["reward"] - (row["rt"] - 0.085)
        utility[row["key"]] = utility[row["key"]] + alpha * (paid - utility[row["key"]])
    return total


class Study(NamedTuple):
    text: str
    likelihood: Callable
    trials: tuple[int, int] = (120, 120)  # The fewest and the most that a person has.


STUDIES = {
    "recall": Study(RECALL, recall_likelihood),
    "bandit": Study(BANDIT, bandit_likelihood),
    "memory": Study(MEMORY, memory_likelihood, (60, 180)),
}
COLUMNS = "participant block condition stimulus onset key correct reward rt".split()


def simulated(project, values, number):
    return Participants(project.with_parameters(values)).rows(10**6, number, workbench.Progress())


def bounds(project):
    return np.array([(each.low, each.high) for each in project.settings.experiment.free]).T


def named(project, values):
    names = (each.name for each in project.settings.experiment.free)
    return dict(zip(names, map(float, values), strict=True))


def with_people(study, count, seed):
    """Return the study's project with simulated people's trials, and their true values."""
    project, random = parse_project(study.text, "study.actrproj"), np.random.default_rng([seed, 1])
    project, rows = project.changed(seed=seed), []
    true = random.uniform(*bounds(project), (count, 2))
    for number, values in enumerate(true, 1):
        length = random.integers(*study.trials, endpoint=True)
        own = simulated(project, named(project, values), number)[:length]
        rows += [list(map(row.get, COLUMNS)) for row in own]
    return project.changed({"people.data": trials_text(COLUMNS, rows)}), true


def exact(project, likelihood):
    """Return each person's posterior means, on a grid."""
    steps = (np.arange(100) + 0.5) / 100
    grid = np.meshgrid(*(low + steps * (high - low) for low, high in bounds(project).T))
    found = []
    for rows in project.model_task.people.rows().values():
        weights = np.exp((logs := likelihood(project, rows, *grid)) - logs.max())
        found.append([np.average(values, weights=weights) for values in grid])
    return np.array(found)


def fit_in_terminal(project):
    """Return the JSON of `fit --each`, and the seconds of wall time and of CPU that it took."""
    with tempfile.TemporaryDirectory() as folder:
        path = workbench.save_project(project, Path(folder) / "study.actrproj").path
        command = [sys.executable, "-m", "workbench", "fit", path, "--each", "--json"]
        start, before = time.perf_counter(), sum(os.times()[2:4])
        printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        return json.loads(printed), time.perf_counter() - start, sum(os.times()[2:4]) - before


def fit_by_bads(project, person):
    """Maximise the likelihood of a person's quantiles, each time from ten participants."""
    from pybads import BADS

    sequence = TrialMatcher(project.model_task).sequence(person)
    own = sequence.project(project.for_participants(), np.random.default_rng(0))
    is_rare = np.array([row["condition"] == "rare" for row in sequence.rows])
    times, groups = np.array([row["rt"] for row in sequence.rows]), iter(range(1, 10**6))

    def loss(values):
        model, group = Participants(own.with_parameters(named(project, values))), next(groups)
        tables = (model.rows(group, n, workbench.Progress()) for n in range(10))
        made, total = np.array([[row["rt"] for row in rows] for rows in tables]), 0.0
        for cell in (is_rare, ~is_rare):
            edges = [0, *np.quantile(times[cell], [0.1, 0.3, 0.5, 0.7, 0.9]), np.inf]
            expected = np.histogram(made[:, cell], edges)[0] + 0.5
            total -= np.histogram(times[cell], edges)[0] @ np.log(expected / expected.sum())
        return total

    low, high = bounds(project)
    margin, options = (high - low) / 10, {"uncertainty_handling": True, "display": "off"}
    search = BADS(loss, (low + high) / 2, low, high, low + margin, high - margin, options=options)
    return search.optimize()


def rmse(errors):
    return np.sqrt((errors**2).mean(axis=0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(STUDIES))
    parser.add_argument("--people", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--bads", type=int, default=0)
    arguments = parser.parse_args()
    print(f"The engine is {'compiled' if is_compiled() else 'interpreted'}.")
    for name in arguments.studies:
        project, true = with_people(STUDIES[name], arguments.people, arguments.seed)
        best = exact(project, STUDIES[name].likelihood)
        found, wall_s, cpu_s = fit_in_terminal(project)
        is_fitted = np.array([not each["flag"] for each in found["people"]])
        people = [each for each in found["people"] if not each["flag"]]
        values = np.array([list(each["parameters"].values()) for each in people])
        low, high = np.array([list(each["intervals"].values()) for each in people]).T
        ours, theirs = rmse(values - true[is_fitted]), rmse((best - true)[is_fitted])
        held = ((true[is_fitted] >= low.T) & (true[is_fitted] <= high.T)).sum(axis=0)
        print(f"{name}: {len(people)} of {len(true)} in {wall_s:.1f} s ({cpu_s:.1f} s of CPU)")
        misfits = np.quantile([each["misfit"] for each in people], [0.5, 0.95, 1]).round(1)
        print(f"  Misfits' median, 0.95 quantile and largest: {misfits}")
        for at, each in enumerate(found["recovery"]):
            print(
                f"  {each['parameter']}: RMSE {ours[at]:.4f}, {ours[at] / theirs[at]:.2f} times the"
                f" exact likelihood's. {held[at]} of {len(people)} intervals held the truth, and"
                f" {each['covered']:.0%} in the held-out simulations."
            )
        if count := arguments.bads * (name == "recall"):
            start = time.process_time()
            searches = [fit_by_bads(project, str(number + 1)) for number in range(count)]
            each_s = (time.process_time() - start) / count
            errors = rmse(np.array([each["x"] for each in searches]) - true[:count])
            evaluations = np.mean([each["func_count"] for each in searches])
            print(
                f"  PyBADS, on {count} people: {each_s:.1f} s of CPU and {evaluations:.0f}"
                f" evaluations a person, so {each_s * len(true) / cpu_s:.1f} times ours for all."
                f" RMSE {errors.round(4)}; ours {rmse(values[:count] - true[:count]).round(4)}."
            )


if __name__ == "__main__":
    main()
