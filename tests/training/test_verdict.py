"""A run's verdict, and its findings by cause."""

from dataclasses import replace

import numpy as np

import workbench
from workbench.project.levels import at_level
from workbench.training.audit.findings import Finding, causes_of
from workbench.training.verdict import verdict_of, verdict_of_seeds


def train(project="lexical-decision", **changes):
    return workbench.train(project, store=False, **changes)


def test_a_search_says_when_it_learned_and_how_it_does_on_new_trials():
    run = train(at_level(workbench.open_project("add"), "C"))
    sentence, remedy, gravity = verdict_of(run)
    held_out = len(run.project.model_task.held_out)
    assert sentence.startswith(
        f"Learned in {run.summary.learned_at} episodes. 100% on {held_out} held-out trials."
    )
    assert (remedy.action, gravity) == ("show-rules", "good")


def test_a_failure_offers_the_remedy_of_its_gravest_cause():
    run = train(task="4-stim", episodes=20)
    sentence, remedy, gravity = verdict_of(run)
    causes = causes_of(run.findings)
    assert sentence.startswith("Not learned in 20 episodes. 0% of trials right, against 100%")
    assert (remedy[1:], gravity) == (("observe", "?retrieval.state"), "bad")
    assert [cause.gravity for cause in causes] == ["warning", "warning", "plain"]
    assert sum(len(cause.findings) for cause in causes) == len(run.findings) > 10
    assert verdict_of(run.with_header(status="stopped")).remedy.action == "resume"


def test_a_finding_of_an_earlier_version_still_has_its_remedy():
    (cause,) = causes_of([Finding(kind="aliased", message="Alike.", feature="goal.x")])
    assert cause.remedy[1:] == ("observe", "goal.x")


def test_seeds_are_summed_up_in_one_sentence():
    run = train(episodes=2)
    runs = [run.with_header(learned_at=at) for at in (40, None, 11, 20)]
    assert verdict_of_seeds(runs) == "3 of 4 seeds learned, in 11 to 40 episodes (median 20)."
    assert verdict_of_seeds(runs[1:2] * 2) == "None of 2 seeds learned."


def test_greedy_tests_keep_every_measure_and_a_run_without_them_still_resumes():
    project = workbench.open_project("lexical-decision").changed(episodes=60, alpha=0.1)
    whole, training = train(project), workbench.Training(project)
    assert (whole.evaluations["steps"][-1], whole.evaluations["accuracy"][-1]) == (10, 1)
    while training.episode < 5:
        training.step()
    run = training.result()
    older = {name: v for name, v in run.evaluations.items() if name not in ("steps", "accuracy")}
    resumed = workbench.Training.resume(replace(run, evaluations=older))
    evaluations = workbench.finish(resumed, store=False).evaluations
    np.testing.assert_equal(evaluations, {name: whole.evaluations[name] for name in older})
