"""Nothing is left out of a result in silence, and a fit gains nothing by leaving it out."""

import csv
import json

import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.project.file import parse_project
from workbench.reports.figures import figure_bytes

# It recalls the word and presses J. The rare word often takes longer than the time-out of 2 s.
RECALL = """format = 3
model = '''
(define-model recall (sgp :esc t :lf 0.6 :ans 0.5 :rt -10)
(chunk-type word form) (add-dm (a form "dog") (b form "cat")) (set-base-levels (a 1) (b -1))
(attend-visual-coordinates 160 106)
(p read =visual> value =v ==> +retrieval> form =v)
(p answer =retrieval> form =v ==> +manual> cmd press-key key "j"))
'''
[tasks.main]
gap = 5
trials = [
    { text = "dog", key = "j", condition = "high" },
    { text = "cat", key = "j", condition = "low" },
]
measures = [{ name = "RT", human = [{ at = "high", mean = 0.65 }, { at = "low", mean = 2.6 }] }]
"""


def recall(**changes):
    return parse_project(RECALL, "recall").changed(changes)


def stalling():
    """After one failure to recall, it waits for ever in the state `busy`."""
    model = recall().model.replace(
        "(attend", "(chunk-type job state) (goal-focus (state free)) (attend"
    )
    model = model.replace("(p read", "(p read =goal> state free").replace(
        "(p answer", "(p answer =goal>"
    )
    model = model.replace("==> +ret", "==> =goal> state busy +ret")
    model = model.replace("==> +man", "==> =goal> state free +man")
    return recall(model=model, repeat=4, participants=20, lf=0.05, rt=-1.8, gap=0.2)


def people(**means):
    return [{"name": "RT", "human": [{"at": at, "mean": mean} for at, mean in means.items()]}]


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def test_trials_with_no_response_stand_beside_the_mean_everywhere(tmp_path):
    path = workbench.save_project(recall(), tmp_path / "recall.actrproj").path
    results = workbench.simulate(path, workers=0)
    low = results.table.query("condition == 'low'")
    share = low["rt"].isna().mean()
    assert 0.4 < share < 0.6 and results.comparisons[0].conditions[1].no_response == share
    assert f"low: {share:.0%}" in results.warnings[0] and "time-out of 2 s" in results.warnings[1]
    files = "--means", tmp_path / "m.csv", "--trials", tmp_path / "t.csv"
    printed = json.loads(command("simulate", path, "--json", *files).stdout)
    assert printed["measures"][0]["conditions"][1]["no_response"] == share
    assert printed["warnings"] == results.warnings
    assert f"{share:.0%}" in command("simulate", path).stdout
    for name in ("t.csv", "m.csv"):
        rows = list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        assert "no response" in rows[0]["warnings"]
    assert float(rows[1]["no_response"]) == share
    assert b"Warning: There was no" in figure_bytes(workbench.results_figure(results), "svg")


def test_a_response_that_was_never_due_is_not_missed():
    trials = [*recall().task.trials, {"text": "bird", "key": "none", "condition": "stop"}]
    trials.append({"text": "fish", "condition": "high"})  # Only to be looked at.
    results = workbench.simulate(recall(trials=trials, measures=[], lf=0.01, ans=None), workers=0)
    assert [each.no_response for each in results.comparisons[1].conditions] == [0, 0, 0]
    assert not results.warnings


def test_a_python_task_reports_what_it_recorded_as_missing():
    code = """
async def task(lab):
    for word in ("dog", "bird"):
        lab.show(word)
        response = await lab.key(3)
        lab.record(condition=word, latency=response.rt)
"""
    project = recall(trials=[], python=code, lf=0.01, measures=[{"name": "t", "of": "latency"}])
    results = workbench.simulate(project, trust=True, participants=2, workers=0)
    bird, dog = results.comparisons[0].conditions
    assert (bird.mean, bird.no_response, dog.no_response) == (None, 1, 0)
    assert "bird: 100%" in results.warnings[0]


def test_a_sweep_carries_the_caveats_of_its_cells():
    project = recall(participants=10, measures=people(high=0.4, low=0.5))
    sweep = workbench.sweep(project, {":lf": [0.001, 1, 2]}, workers=0)
    quick, slow, _ = sweep.values("RT.no_response[low]")[:, 0]
    assert quick == 0 < slow
    (warning,) = workbench.load_sweep(sweep.path).warnings
    assert warning.startswith("With :lf 1, seed 1: There was no") and "1 other cell" in warning
    assert sweep.as_json()["warnings"] == sweep.means_frame().attrs["warnings"] == [warning]
    assert b"Warning: With :lf 1" in figure_bytes(workbench.sweep_figure(sweep), "svg")


def test_skipped_code_is_a_caveat_of_every_kind_of_result():
    model = recall().model.replace("(attend", "(set-up-my-lab) (attend")
    project = recall(model=model, participants=2, evaluations=10).changed(skip_code=True)
    stopped = workbench.Progress(workbench.Progress.cancel)
    for result in (
        workbench.simulate(project, workers=0),
        workbench.fit(project, {":lf": (0.01, 0.1)}, workers=0),
        workbench.sweep(project, {":lf": [0.1, 0.2]}, workers=0),
        workbench.finish(workbench.Training(project), stopped),
    ):
        warnings = workbench.load_result(result.path).as_json()["warnings"]
        assert sum("skipped: set-up-my-lab" in text for text in warnings) == 1


def test_participants_who_stall_are_named_and_one_is_debugged(tmp_path):
    results = workbench.simulate(stalling(), workers=0)
    answered = results.table.groupby("participant")["rt"].count()
    stuck_before_the_last_trial = list(answered.index[answered < 7])
    assert [stall.participant for stall in results.stalls] == stuck_before_the_last_trial
    assert f"{len(results.stalls)} of 20 participants stalled" in results.warnings[0]
    first = results.stalls[0]
    assert first.trial == answered[first.participant] + 1
    assert f'why "{results.path}"' in command("show", results.path).stderr
    why = command("why", results.path, "answer", "--participant", first.participant)
    assert "BUSY" in why.stdout.upper()


def test_participants_who_are_only_slow_have_not_stalled():
    assert not workbench.simulate(recall(repeat=2), workers=0).stalls


@pytest.mark.parametrize("gap", [5, 0.1])
def test_a_fit_counts_slow_trials_at_their_real_times(gap):
    steady = recall(gap=gap, ans=0.2, lf=0.7, participants=60, evaluations=30)
    high, low = workbench.simulate(steady, timeout=100, workers=0).comparisons[0].conditions
    project = steady.changed(lf=2, measures=people(high=high.mean, low=low.mean))
    found = workbench.fit(project, {":lf": (0.1, 3)}, workers=0)
    assert found.parameters[":lf"] == pytest.approx(0.7, abs=0.1)
    assert "let slow participants finish" in found.warnings[-1]


def test_a_fit_cannot_speed_a_model_up_by_making_it_give_up():
    """With a high threshold, only the quickest recalls of the rare word would count."""
    project = recall(lf=0.1, evaluations=30, measures=people(high=0.36, low=0.4))
    found = workbench.fit(project, {":rt": (-6, 0)}, workers=0)
    assert found.results.comparisons[0].conditions[1].no_response < 0.05


def decaying():
    """Under optimised learning, time first rises with the decay rate and then falls."""
    model = (
        recall()
        .model.replace("(a 1) (b -1)", "(a 4 -20) (b 2 -20)")
        .replace(":ans 0.5", ":bll 0.4")
    )
    project = recall(model=model, lf=1, timeout=10, gap=0, participants=1)
    high, low = workbench.simulate(project, workers=0).comparisons[0].conditions
    return project.changed(bll=0.9, measures=people(high=high.mean, low=low.mean))


@pytest.mark.parametrize("seed", [1, 3])
def test_a_fit_reports_both_of_two_solutions(seed):
    found = workbench.fit(decaying(), {":bll": (0.05, 0.95)}, seed=seed, workers=0)
    (estimate,) = found.estimates
    assert estimate.value == pytest.approx(0.4, abs=0.005)
    assert found.as_json()["alternatives"] == [{":bll": pytest.approx(0.84, abs=0.01)}]
    assert estimate.high > 0.83 and "more than one solution" in found.warnings[0]


@pytest.mark.parametrize(("typed", "is_caveat"), [(":anss 0.5", True), (":ans 0.5 :act t", False)])
def test_a_parameter_that_was_ignored_is_a_caveat(typed, is_caveat):
    project = recall(model=recall().model.replace(":ans 0.5", typed), participants=2)
    warnings = workbench.simulate(project, workers=0).as_json()["warnings"]
    assert any("partly ignored" in text for text in warnings) == is_caveat


@pytest.mark.parametrize(
    "call", ["(sgp :lf 0.2)", "(hurry)", "(sgp-fct (list :lf (car (sgp :ans))))"]
)
def test_a_parameter_that_a_rule_sets_is_a_caveat(call):
    model = "(defun hurry () (sgp :lf 0.2))\n" + recall().model
    plain, changed = model, model.replace("==>", f"==> !eval! {call}", 1)
    for text, is_caveat in ((plain, False), (changed, True)):
        warnings = workbench.simulate(recall(model=text, participants=2), workers=0).warnings
        assert any("A rule sets :lf while" in each for each in warnings) == is_caveat


@pytest.mark.parametrize(
    "call",
    [
        "(sgp :lf)",
        "(car (sgp :lf :ans))",
        "(sgp-fct '(:lf))",
        "(sgp-fct (list :rt :lf))",
        "(sgp-fct (append (list :lf) (list :rt)))",
        "(sgp :trace-detail high)",
    ],
)
def test_a_parameter_that_a_rule_only_reads_or_that_only_prints_is_no_caveat(call):
    model = recall().model.replace("==>", f"==> !eval! {call}", 1)
    warnings = workbench.simulate(recall(model=model, participants=2), workers=0).warnings
    assert not any("A rule sets" in each for each in warnings)


def test_a_fit_says_what_its_parameters_cannot_reach():
    time = {"name": "Time", "human": [{"at": "neutral", "mean": 0.1}]}
    accuracy = {"name": "Accuracy", "of": "correct", "human": [{"at": "neutral", "mean": 0.9}]}
    project = workbench.open_project("stroop").with_task({"measures": [time, accuracy]})
    small = {"participants": 2, "search_participants": 2, "evaluations": 20, "workers": 0}
    found = workbench.fit(project, {":lf": (0, 0.5)}, store=False, **small)
    caveats = dict(found.header.caveats)
    assert found.verdict.endswith("; Accuracy: RMSE 0.1.")
    assert "changes the model's Accuracy." in caveats["not fitted"]
    assert "bound of 0. It can go no further" in caveats["at a bound"]
    found = workbench.fit(project, {":lf": (0.1, 0.5)}, store=False, **small)
    assert "Widen the bounds" in dict(found.header.caveats)["at a bound"]
