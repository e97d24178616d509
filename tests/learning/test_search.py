import json
import random
import re
from functools import cache

import numpy as np
import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.jobs import Progress
from workbench.learning.evaluation import is_solved
from workbench.learning.search.version_space import Gap, VersionSpace
from workbench.project.levels import at_level
from workbench.reports.wording import describe


def example(name, level="A", **changes):
    return at_level(workbench.open_project(name), level).changed(changes)


def train(project):
    return workbench.train(project, store=False)


@cache
def trained(name, level="A"):
    return train(example(name, level))


def accuracy(project, model, trials):
    """By simulated participants, who know nothing of agents or of the search's own checks."""
    project = project.changed(model=model, withheld=[], held_out=[], trials=trials)
    results = workbench.simulate(project, participants=40, workers=0)
    assert not results.unfinished
    scores = [row[results.columns.index("correct")] for row in results.rows]
    return np.mean([score for score in scores if score is not None])


@pytest.mark.parametrize("level", "ABC")
@pytest.mark.parametrize("name", ["add", "sternberg", "stroop-speech"])
def test_with_nothing_tuned_it_finds_rules_that_do_new_trials(name, level):
    run, project = trained(name, level), example(name)
    assert (run.summary.agent, run.summary.verified) == ("search", True)
    assert run.summary.learned_at <= run.summary.episodes == run.summary.planned_episodes
    assert accuracy(project, workbench.induce(run).model, project.task.held_out) == 1


def test_a_larger_model():
    assert trained("subtract", "C").summary.verified


def test_it_never_reads_a_withheld_value():
    project = example("add")
    scrambled = re.sub(r"(\(p \S+\s+=goal>\s+state) \S+", r"\1 done", project.model)
    run = train(project.changed(model=scrambled))
    assert run.summary.reference.accuracy == 0
    assert run.search == trained("add").search


def test_being_as_good_as_a_reference_that_is_mostly_wrong_solves_nothing():
    project = example("add", effort=1000)
    trials = project.task.trials
    wrong = [trial.model_copy(update={"key": "x"}) for trial in trials[4:]]
    reference = train(project.changed(trials=[*trials[:4], *wrong])).summary.reference
    assert 0 < reference.accuracy < 0.5
    assert not is_solved(reference, reference)


def test_the_order_of_the_rules_is_only_a_hint():
    project = example("sternberg")
    start, end = project.model.index("(p "), project.model.rindex(")")
    rules = re.split(r"(?=\(p )", project.model[start:end])
    backwards = project.model[:start] + "".join(reversed(rules)) + ")"
    assert train(project.changed(model=backwards)).summary.verified


def test_names_guide_it_when_the_order_of_the_rules_does_not(tmp_path):
    """Only one order of the nine steps gives the number that the answer needs."""
    steps = "wash peel chop fry salt stir taste serve eat answer".split()
    rules = [
        f"(p {step}-it =goal> state {step} n =n !bind! =m (+ (* =n 10) {at + 1})"
        f" ==> =goal> state {steps[at + 1]} n =m)"
        for at, step in enumerate(steps[:-1])
    ]
    model = f"""(define-model cook (chunk-type job state n) (goal-focus (state wash n 0))
        {" ".join(random.Random(0).sample(rules, len(rules)))}
        (p last =goal> state answer n 123456789 ==> =goal> state done n nil))"""
    (path := tmp_path / "cook.lisp").write_text(model)
    changes = {"withheld": ["goal.state"], "goal_condition": "goal.n empty", "step_cap": 12}
    assert train(workbench.open_project(path).changed(changes, effort=200_000)).summary.verified


def test_it_adds_a_missing_comparison_that_nothing_points_to():
    project = example("add", withheld=[])
    broken = project.changed(
        model=project.model.replace(" wanted =s\n   ?manual>", "\n   ?manual>")
    )
    run = train(broken)
    assert run.summary.reference.accuracy < 1 and run.summary.verified
    assert [rule for rule, tests in run.search.conditions if tests] == ["type-sum"]


def test_a_model_that_works_is_left_alone():
    run = train(example("add", withheld=[]))
    assert run.summary.verified and workbench.induce(run).diff == ""


def test_it_needs_no_goal_condition_and_no_tuned_reward():
    run = train(example("add", goal_condition="", rule_penalty=5, right=0, wrong=0))
    assert run.summary.verified and run.summary.greedy.accuracy == 1


@pytest.mark.parametrize("level", "AB")
def test_with_noise_it_tries_again_before_it_guesses(level):
    summary = trained("paired-recall", level).summary
    assert summary.verified and summary.greedy.episodes > 200
    assert 0.85 < summary.greedy.accuracy < 1


def test_answers_that_must_first_be_learned_do_not_stop_it():
    summary = train(example("paired-associates", agent="search")).summary
    assert summary.verified and summary.greedy.accuracy > 0.7


def test_it_prefers_the_better_return_and_says_what_that_loses():
    run = trained("count")
    assert run.summary.greedy.total_reward > run.summary.reference.total_reward
    said = " ".join(finding.message for finding in run.findings)
    assert "It speaks 0.0 times" in said and "response time" in said and "say-number" in said
    assert workbench.induce(run).differences == tuple(f.message for f in run.findings)


def test_it_keeps_only_the_tests_that_decide_something():
    conditions = dict(
        train(example("lexical-decision", task="4-stim", agent="search")).search.conditions
    )
    assert conditions.pop("retrieving") == ("=goal> state retrieving",)
    assert not any(conditions.values())


def test_when_it_finds_nothing_it_names_the_trial():
    project = example("add", effort=30_000)
    odd = {"text": "1plus4", "key": "9", "slots": {"left": 1, "right": 4}}
    run = train(project.changed(trials=[*project.task.trials, odd], withheld=[]))
    assert not run.summary.verified and run.summary.learned_at is None
    assert "“1plus4” the answer is wrong" in run.findings[0].message
    assert re.search(r"get [89]\d% of trials right", describe(run))


def test_rules_that_fail_held_out_trials_are_not_verified():
    project = example("add", "C")
    beyond = [{"text": f"9plus{n}", "key": "1", "slots": {"left": 9, "right": n}} for n in (2, 3)]
    run = train(project.changed(held_out=beyond))
    assert run.summary.greedy.accuracy == 1
    assert (run.summary.verified, run.summary.held_out_accuracy) == (False, 0)


def test_its_values_are_those_of_roll_outs():
    run = train(example("lexical-decision", task="2-stim", agent="search"))
    table = run.table
    last = table.values[[state[2] for state in table.states].index('"FINISHED"')]
    assert table.actions[last.argmax()] == "finished"
    assert last.max() == pytest.approx(1 - 0.15 - 0.05)


@pytest.mark.parametrize("pauses", [5, 300, 900])
def test_it_can_be_stopped_in_mid_search_and_resumed(pauses):
    training = workbench.Training(example("add"))
    for _ in range(pauses):
        training.advance(0)
    stopped = workbench.finish(training, Progress(Progress.cancel))
    assert stopped.summary.status == "stopped"
    resumed, whole = workbench.resume(stopped.path), trained("add")
    assert resumed.search == whole.search
    np.testing.assert_equal(resumed.curves, whole.curves)


def test_the_commands(tmp_path):
    file = workbench.save_project(example("add", "C"), tmp_path / "add.actrproj").path
    (run,) = json.loads(CliRunner().invoke(app, ["train", str(file), "--json"]).stdout)["runs"]
    assert run["verified"] and run["greedy"]["accuracy"] == 1 > run["reference"]["accuracy"]
    assert run["search"]["conditions"]["raise-total"] == ["=goal> state raising-total"]
    assert "Verified" in CliRunner().invoke(app, ["audit", str(file)]).stdout
    assert CliRunner().invoke(app, ["induce", str(file), "--apply"]).exit_code == 0
    mended = workbench.open_project(file)
    assert accuracy(mended, mended.model, mended.task.trials) == 1


@pytest.mark.parametrize("seed", range(20))
def test_a_version_space_holds_just_the_conditions_that_fit(seed):
    draw = random.Random(seed)
    space = VersionSpace([Gap([(0b000111, 1)]), Gap([(0b111000, 1)])])
    fitting = {1 << a | 8 << b for a in range(3) for b in range(3)}
    for _ in range(8):
        moment = draw.getrandbits(6) | draw.getrandbits(6)
        holding = {tests for tests in fitting if tests & moment == tests}
        split = space[moment & space.tests]
        assert split.chance == pytest.approx(len(holding) / len(fitting))
        fires = draw.random() < split.chance
        space, fitting = (split.fired, holding) if fires else (split.passed, fitting - holding)
        assert sum(space.likeliest()) in fitting


def test_no_number_of_episodes_means_the_tasks_own():
    run = workbench.train(example("add", episodes=3), episodes=None, store=False)
    assert run.summary.planned_episodes == 3
