import csv
import json
import math
from statistics import fmean, stdev

import numpy as np
import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.errors import WorkbenchError
from workbench.experiments import simulating
from workbench.experiments.fitting import fit_parameters
from workbench.experiments.free import candidates, with_free
from workbench.jobs import Cancelled, Progress, open_pool
from workbench.reports.figures import figure_bytes

EXAMPLES = ["word-frequency", "fan-effect", "paired-associates", "probability-learning"]


def example(name, **changes):
    return workbench.open_project(name).changed(changes)


def simulate(project, **changes):
    return workbench.simulate(project, workers=0, **changes)


def with_human(project, points, **changes):
    measure = dict(project.task.measures[0]) | {"human": points, **changes}
    return project.changed(measures=[measure])


def trained_for(project, episodes):
    training = workbench.Training(project.changed(episodes=episodes))
    while not training.done:
        training.advance(1)
    return training.result()


def command(*arguments, status=0):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def test_means_intervals_r_and_rmse_follow_from_the_trials():
    results = simulate("paired-associates", participants=6)
    rows = [dict(zip(results.columns, row, strict=True)) for row in results.rows]
    assert len(rows) == 6 * 160
    latency = results.comparisons[0]
    right = [row for row in rows if row["repetition"] == 3 and row["correct"]]
    own = [fmean(row["rt"] for row in right if row["participant"] == n) for n in range(1, 7)]
    third = latency.conditions[1]
    assert third.mean == pytest.approx(fmean(own))
    assert third.high - third.mean == pytest.approx(2.5706 * stdev(own) / math.sqrt(6), rel=1e-4)
    assert third.residual == pytest.approx(fmean(own) - 1.967)
    model, people = np.array([(each.mean, each.human) for each in latency.conditions[:7]]).T
    assert latency.r == pytest.approx(np.corrcoef(model, people)[0, 1])
    assert latency.rmse == pytest.approx(np.sqrt(np.mean((model - people) ** 2)))


def test_a_participant_depends_only_on_the_seed_and_its_number(monkeypatch):
    project = example("probability-learning", participants=12)
    alone = simulate(project)
    monkeypatch.setattr(simulating, "_TRIAL_SECONDS", -1)
    with open_pool(2) as pool:
        pool.break_even_s = 1e-9
        assert simulating.simulate_participants(project, pool) == alone
    assert simulate(project, participants=3).rows == alone.rows[: 3 * 48]
    people = [
        tuple(row[1:] for row in rows[at : at + 48])
        for rows in (alone.rows, simulate(project, seed=2).rows)
        for at in range(0, len(rows), 48)
    ]
    assert len(set(people)) == 24


def test_a_trained_agent_chooses_in_place_of_the_rules():
    project = example("fan-effect", participants=2)
    untrained, trained = (trained_for(project, episodes) for episodes in (1, 100))
    accuracy = project.changed(measures=[{"name": "a", "of": "correct", "by": []}])
    assert simulate(accuracy, run=untrained).comparisons[0].mean < 0.9
    results = simulate(project, run=trained)
    assert results.agent == "q" and results.comparisons == simulate(project).comparisons
    with pytest.raises(WorkbenchError, match="other rules"):
        simulate(project.changed(model=project.model.replace("(p relax", "(p rest")), run=trained)


def test_an_agent_carries_over_to_a_task_with_new_words():
    project = example("word-lists", task="fresh-words", agent="planner")
    run = trained_for(project, 100)
    results = simulate(project, task="16-stim", participants=1, run=run)
    assert results.comparisons[1].mean == 1


def test_a_condition_that_the_model_lacks_gives_no_fit_but_a_warning():
    project = example("probability-learning", participants=2)
    results = simulate(with_human(project, [{"at": n, "mean": n / 9} for n in (1, 2, 3, 5)]))
    assert (results.comparisons[0].r, results.comparisons[0].rmse) == (None, None)
    assert "mean at 5" in results.warnings[0]


def test_participants_who_do_not_finish_are_counted():
    results = simulate("probability-learning", participants=2, time_limit=10)
    assert results.unfinished == 2 and "2 of 2" in results.warnings[0]


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("tiger", {}, "POMDP"),
        ("hanoi", {}, "no trials"),
        ("fan-effect", {"measures": [{"name": "m", "by": "person_fan"}]}, "mean person-fan?"),
        ("fan-effect", {"measures": [{"name": "m", "of": "key"}]}, "holds text"),
        ("paired-associates", {"participants": 10**6}, "Simulate fewer"),
    ],
)
def test_what_cannot_be_simulated_is_explained(name, changes, message):
    with pytest.raises(WorkbenchError, match=message):
        simulate(name, **changes)


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_is_like_people_and_has_a_figure(name):
    results = simulate(name, participants=150 if name == "probability-learning" else 20)
    forgets = name == "paired-associates"
    assert [caveat.kind for caveat in results.header.caveats] == ["no response"] * forgets
    assert results.comparisons[0].r > 0.8
    assert b"RMSE" in figure_bytes(workbench.results_figure(results), "svg")


def test_a_fit_finds_the_values_that_made_the_data():
    project = example("fan-effect", participants=1)
    made = simulate(project, lf=0.4, mas=2.5).comparisons[0].conditions
    points = [{"at": each.at, "mean": each.mean} for each in made]
    found = workbench.fit(with_human(project, points), workers=0)
    assert found.parameters == pytest.approx({":lf": 0.4, ":mas": 2.5}, rel=0.02)
    assert found.results.comparisons[0].rmse < 0.002


def test_the_fan_effect_is_fitted_and_applied():
    project, seen = example("fan-effect"), []
    found = fit_parameters(project, progress=(progress := Progress(lambda p: seen.append(p.done))))
    assert found.results.comparisons[0].rmse < 0.053 and found.results.comparisons[0].r > 0.864
    assert all(e.free.low < e.low < e.value < e.high < e.free.high for e in found.estimates)
    assert seen == sorted(seen) and seen[-1] == progress.total
    assert simulate(found.apply_to(project)) == found.results


def test_a_fit_does_not_depend_on_the_workers_and_reports_fresh_participants(monkeypatch):
    project = example("probability-learning", participants=4, search_participants=2, evaluations=20)
    free = {"reward_right": (0.5, 3), "guess-j:u": (-1, 1)}
    spread = workbench.fit(project, free, workers=2)
    met, real = [], simulating.Participants.simulate

    def noting(self, group, number, progress):
        met.append((group, number))
        return real(self, group, number, progress)

    monkeypatch.setattr(simulating.Participants, "simulate", noting)
    assert workbench.fit(project, free, workers=0) == spread
    assert len(met) == len(set(met)) == 44
    assert f"(spp guess-j :u {spread.parameters['guess-j:u']})" in spread.apply_to(project).model


def test_a_parameter_that_changes_nothing_is_not_settled():
    free = {":lf": (0.1, 2), ":imaginal-delay": (0, 1)}
    lf, idle = workbench.fit("fan-effect", free, participants=1, correlation=0, workers=0).estimates
    assert "not settled" in idle.remark and lf.high - lf.low < 0.2


def test_a_bound_that_holds_a_value_back_is_named():
    found = workbench.fit("fan-effect", {":lf": (0.1, 0.5)}, participants=1, workers=0)
    assert found.estimates[0].remark == "at its bound" and found.parameters[":lf"] > 0.498


def test_values_with_which_the_model_never_answers_are_avoided():
    found = workbench.fit("fan-effect", {":rt": (-2, 3)}, participants=1, evaluations=30, workers=0)
    assert found.results.comparisons[0].rmse is not None


def test_values_with_which_the_model_fails_are_reported():
    free = {
        ":le": (0.5, 200)
    }  # Too high, and a failure to recall takes longer than can be counted.
    project = example("fan-effect", participants=1, evaluations=20, blc=-1.5)
    assert (
        "longer than can be counted" in workbench.fit(project, free, workers=0).results.warnings[0]
    )


def test_a_fit_can_be_stopped():
    with pytest.raises(Cancelled):
        workbench.fit(
            "fan-effect", workers=0, progress=Progress(lambda p: p.done > 30 and p.cancel())
        )


@pytest.mark.parametrize(
    ("name", "free", "message"),
    [
        ("lexical-decision", {":lf": (0, 1)}, "no human data"),
        ("fan-effect", {}, "No parameter is free"),
        ("fan-effect", {":lf": (1, 1)}, "no room"),
        ("fan-effect", {":lf": 1}, "two bounds"),
        ("fan-effect", {":ans": (0, 1)}, ":ans cannot be fitted from 0 to 1"),
        ("fan-effect", {":lff": (0, 1)}, "mean :lf"),
        ("fan-effect", {"repeat": (1, 5)}, "integer"),
        ("fan-effect", {"recal:u": (0, 1)}, "mean recall"),
        ("fan-effect", {":lf": (0, 1), "lf": (0, 2)}, "the same as :lf"),
        ("fan-effect", {":rt": (5, 6)}, "None of the values tried"),
    ],
)
def test_what_cannot_be_fitted_is_explained(name, free, message):
    with pytest.raises(WorkbenchError, match=message):
        workbench.fit(name, free, workers=0)


def test_the_terminal_simulates_and_exports(tmp_path):
    files = {"trials": "t.csv", "means": "m.csv", "figure": "f.png"}
    options = [f"--{name}={tmp_path / file}" for name, file in files.items()]
    done = command("simulate", "fan-effect", "--participants", 3, "--json", *options)
    (measure,) = json.loads(done.stdout)["measures"]
    assert measure["rmse"] == simulate("fan-effect", participants=3).comparisons[0].rmse
    trials, means = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        for name in ("t.csv", "m.csv")
    )
    assert len(trials) == 54 and {"participant", "rt", "person-fan"} <= trials[0].keys()
    assert (means[0]["condition"], means[0]["human"]) == ("target", "1.111")
    assert (tmp_path / "f.png").read_bytes().startswith(b"\x89PNG")
    assert "RMSE" in command("simulate", "fan-effect").stdout
    command("simulate", "fan-effect", "--figure", tmp_path / "f.doc", status=2)


def test_the_terminal_applies_the_values_and_nothing_else(tmp_path):
    path = workbench.save_project(example("fan-effect"), tmp_path / "fan.actrproj").path
    before = path.read_text("utf-8")
    options = "--free", ":lf=0.1,2", "--set", "evaluations=20", "--workers", 1
    found = json.loads(command("fit", path, *options, "--apply", "--json").stdout)
    assert found["measures"][0].keys() >= {"name", "r", "rmse"}
    assert path.read_text("utf-8") == before.replace(
        ":lf 0.75", f":lf {found['parameters'][':lf']}"
    )
    assert "cannot be changed" in command("fit", "fan-effect", "--apply", status=1).stderr
    command("fit", path, "--free", ":lf=1", status=2)
    command("fit", path, "--free", ":lf=2,1", status=2)


def test_a_condition_that_is_spelt_in_two_ways_counts_each_participant_once():
    project = example("fan-effect", participants=3, measures=[{"name": "time"}])
    trials = [dict(trial) | {"condition": "any"} for trial in project.task.trials]
    (alike,) = simulate(project, trials=trials).comparisons[0].conditions
    trials[0]["condition"] = "Any"
    (mixed,) = simulate(project, trials=trials).comparisons[0].conditions
    assert mixed.participants == 3 and mixed.mean == pytest.approx(alike.mean)


def test_a_measure_can_be_grouped_by_participant():
    results = simulate("fan-effect", participants=2, measures=[{"name": "t", "by": "participant"}])
    assert [each.at for each in results.comparisons[0].conditions] == [("1",), ("2",)]


@pytest.mark.parametrize(
    ("name", "value", "bounds"),
    [
        ("guess-j:u", 0.5, (-5, 5)),
        ("guess-j:u", 20, (-5, 25)),
        (":alpha", 0.2, (0.02, 0.8)),  # The project's own.
        (":lf", 3, (0.01, 6)),
        (":imaginal-delay", 0.2, (0.05, 0.8)),
        (":scene-change-threshold", 0.25, (0, 1)),
        ("reward_wrong", -1, (-5, 5)),
        ("gap", 0, (0, 1)),
        (":ga", 1, (0, 3)),
    ],
)
def test_default_bounds_suit_the_parameter_and_take_in_its_value(name, value, bounds):
    project = example("probability-learning").changed({name: value})
    (free,) = with_free(project, [name]).settings.experiment.free
    assert (free.low, free.high) == pytest.approx(bounds)


def test_every_parameter_that_is_offered_has_bounds_that_it_may_take():
    project = example("probability-learning")
    for names in candidates(project).values():
        for name in names:
            with_free(project, [name])
