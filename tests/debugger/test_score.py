"""A plain run's accuracy and times, its stimuli and responses, and its values over time."""

import json

import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.tables import make_table


def lexical_decision(old="", new=""):
    project = workbench.open_project("lexical-decision").changed(task="4-stim")
    return project.replaced({("model",): project.model.replace(old, new)})


def test_the_score_is_that_of_the_trial_table_in_python_the_debugger_and_the_terminal():
    score = workbench.run_model("fan-effect", participant=1).score
    results = workbench.simulate("fan-effect", participants=1, workers=0)
    trials = make_table(results.columns, results.rows)
    right = trials[trials.correct == 1]
    assert (score.trials, score.correct, score.unfinished) == (len(trials), len(right), False)
    means = {name: own.mean_rt for name, own in score.conditions}
    assert means == pytest.approx(right.groupby("condition").rt.mean().to_dict())
    assert workbench.debug("fan-effect", participant=1).recording.score == score
    call = ["run", "fan-effect", "--participant", "1"]
    assert str(score) in CliRunner().invoke(app, call).stderr
    printed = json.loads(CliRunner().invoke(app, [*call, "--json"]).stdout)
    assert (printed["accuracy"], printed["mean_rt"]) == (score.accuracy, score.mean_rt)


def test_a_trial_that_is_cut_off_does_not_count_and_an_unanswered_one_does():
    cut = workbench.run_model(lexical_decision(), 0.6).score
    assert str(cut) == (
        "1 of 1 trial right (100%). Mean response time 0.445 s. The task was not finished."
    )
    silent = workbench.run_model(
        lexical_decision("buffer failure", "buffer failure state busy")
    ).score
    assert silent.no_response and silent.accuracy < 1


def test_stimuli_and_responses_are_recorded_with_their_verdicts():
    recording = workbench.debug(lexical_decision('key "f"', 'key "k"')).recording
    assert recording.stimuli[0][:2] == (0, "elephant")
    assert [each[1:] for each in recording.responses[:2]] == [("j", True), ("k", False)]
    assert recording.stimuli[1].time_ms == recording.responses[0].time_ms == 445


def test_a_model_that_answers_every_trial_has_not_stalled():
    project = lexical_decision("state done", "state asleep").changed(goal_condition="")
    assert not workbench.debug(project).moment().stalled


def test_utilities_over_time_are_those_of_each_moment():
    debugger = workbench.debug("probability-learning", 8)
    curves = debugger.utilities()
    assert len(curves["guess-j"].seconds) > 3
    for name, curve in curves.items():
        for seconds, utility in zip(*curve, strict=True):
            debugger.go_to_time(seconds)
            assert {each.rule: each.value for each in debugger.moment().rules}[name] == utility


def test_activations_over_time_are_those_of_each_moment():
    debugger = workbench.debug("fan-effect", 20)
    curve = debugger.activation("farmer-in-kitchen")
    assert curve.seconds == sorted(curve.seconds) and len(set(curve.activation)) > 2
    events = {time_ms / 1000 for time_ms in debugger.recording.times_ms}
    for seconds, activation in list(zip(curve.seconds, curve.activation, strict=True))[::5]:
        if seconds not in events:
            debugger.go_to_time(seconds)
            assert debugger.memory("farmer-in-kitchen").chunks[0].activation == activation


def test_a_wrong_response_leads_to_its_rule_and_a_lacking_one_to_the_end_of_its_trial():
    assert not workbench.debug(lexical_decision()).next_failure()
    wrong = workbench.debug(lexical_decision('key "f"', 'key "k"'))
    score = wrong.recording.score
    assert len(wrong.recording.failures) == score.trials - score.correct and wrong.next_failure()
    assert wrong.moment().headline.endswith("no-lexeme-found is selected. This trial goes wrong.")
    broken = lexical_decision("buffer failure", "buffer failure state busy").changed(timeout=5)
    silent = workbench.debug(broken)
    assert silent.next_failure() and "gets no response" in silent.moment().headline
    assert silent.moment().nearest[0].rule == "no-lexeme-found"
