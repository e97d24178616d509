from dataclasses import replace

import numpy as np
import pytest

import workbench
from workbench import Training
from workbench.learning.agents.tabular import QLambda, QLambdaSettings
from workbench.learning.interface import Interface
from workbench.reports.wording import describe

ADD, COUNT = (workbench.open_project(name) for name in ("add", "count"))
RELATION = "goal.now = goal.limit"


def features(project):
    return [dimension.name for dimension in project.environment().interface.dimensions]


def without_relation(**changes):
    """The counting model, with its two comparisons of the count and the limit deleted."""
    model = COUNT.settings.model.replace(" - limit =n", "").replace(" limit =n", "")
    return COUNT.changed(model=model, **{"agent": "q-lambda", "episodes": 400} | changes)


def trained(training, episodes=np.inf):
    while not training.done and training.episode < episodes:
        training.step()
    return training


@pytest.fixture(scope="module")
def refined():
    return trained(Training(without_relation()))


def test_found_features_are_control_slots_emptiness_and_module_states():
    assert features(COUNT) == [
        *("goal.state", "goal.now filled", "goal.limit filled"),
        *("?retrieval.state", "?vocal.state", "?manual.state"),
    ]


def test_a_withheld_slot_is_compared_with_those_that_its_rule_binds():
    assert "goal.steps = goal.wanted" not in features(ADD)
    assert "goal.steps = goal.wanted" in features(ADD.changed(withheld=["more: goal.wanted"]))


@pytest.mark.parametrize(("test", "other"), [("- wanted =s", "wanted =t"), ('"END"', '"STOP"')])
def test_the_value_of_a_withheld_test_plays_no_part(test, other):
    project = ADD.changed(withheld=["goal.state", "goal.wanted", "visual.value"])
    assert test in project.settings.model
    changed = project.changed(model=project.settings.model.replace(test, other))
    assert features(changed) == features(project)


@pytest.mark.parametrize("name", ["add", "ax-cpt"])
def test_an_untuned_agent_learns_and_is_right_on_new_stimuli(name):
    summary = workbench.train(name, agent="q-lambda", episodes=1500, store=False).summary
    assert summary.learned_at and summary.held_out_accuracy == 1


def test_a_missing_relation_is_found_and_reported(refined):
    run = refined.audit(refined.result())
    assert run.summary.added_features == (RELATION,) == run.table.features[-1:]
    assert run.summary.greedy.accuracy == run.summary.held_out_accuracy == 1
    assert RELATION in describe(run)
    assert refined.env.observation_space == without_relation().environment().observation_space


def test_listed_features_are_never_added_to():
    project = without_relation(observe=features(COUNT), masking=True, episodes=100)
    summary = trained(Training(project)).result().summary
    assert summary.added_features == () and summary.greedy.accuracy < 1


@pytest.mark.parametrize("agent", ["q-lambda", "planner", "dqn"])
def test_a_run_resumes_exactly_before_and_after_a_feature_is_added(agent, tmp_path):
    project = without_relation(agent=agent, episodes=90, timeout=1.5)
    unbroken = trained(Training(project)).result()
    assert unbroken.summary.added_features
    training = Training(project)
    for stop in 10, 80:
        stored = workbench.save_run(trained(training, stop).result(), tmp_path / "run")
        training = Training.resume(workbench.load_run(stored.path))
    resumed = trained(training).result()
    assert resumed.summary.added_features == unbroken.summary.added_features
    np.testing.assert_equal(resumed.agent_state, unbroken.agent_state)
    np.testing.assert_equal(resumed.evaluations, unbroken.evaluations)


def test_added_features_carry_over_in_a_curriculum():
    project = without_relation()
    project = project.with_task(dict(project.task) | {"episodes": 1}, "again")
    first = trained(Training(project.changed(task="again", curriculum=[COUNT.task_name])))
    summary = trained(first.next_stage()).result().summary
    assert summary.added_features == (RELATION,) and summary.greedy.accuracy == 1


@pytest.mark.parametrize("added", [["goal.nothing filled"], ["goal.now"], [RELATION] * 7, 3])
def test_a_run_with_damaged_features_is_refused(refined, added):
    run = refined.result()
    run = replace(run, environment_state=run.environment_state | {"added": added})
    with pytest.raises(workbench.WorkbenchError, match="does not fit"):
        workbench.audit_run(run)


def test_a_reward_reaches_back_only_through_greedy_choices():
    settings = QLambdaSettings(alpha=0.5, gamma=1, trace_decay=0.5)
    agent = QLambda(Interface((), ("a", "b")), settings, 1)
    first, second, third, last = [0.0, 0.0], [0.0, 6.0], [0.0, 0.0], [0.0, 0.0]
    agent.update([(first, 0, 0.0), (second, 0, 0.0), (third, 0, 0.0), (last, 0, 8.0)], 0.0)
    assert (last[0], third[0], second[0]) == (4, (4 + 8) / 4, (3 + 6) / 4)
    assert first[0] == 6 / 2  # The second choice was not greedy, so only its state's value counts.
