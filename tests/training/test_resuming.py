"""Stopping, storing and resuming, alone and within a curriculum."""

import json
from importlib.util import find_spec

import numpy as np
import pytest
from typer.testing import CliRunner

import workbench
from workbench import Training, WorkbenchError
from workbench.cli import app
from workbench.training.runs.file import RUNS

EXAMPLE = workbench.open_project("lexical-decision")
NEURAL = pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")
AGENTS = ["q", "planner", "utility", pytest.param("double-dqn", marks=NEURAL)]


def project_of(agent, curriculum=("1-stim", "2-stim")):
    lengths = {f"tasks.{name}.episodes": 12 for name in EXAMPLE.settings.tasks}
    return EXAMPLE.changed(lengths, step_cap=60, agent=agent, task="4-stim", curriculum=curriculum)


def advanced(training, episodes):
    while training.episode < episodes:
        training.step()
    return training


def assert_same(one, other):
    for part in ("curves", "evaluations", "agent_state", "table"):
        np.testing.assert_equal(getattr(one, part), getattr(other, part))
    assert (one.findings, one.summary.greedy) == (other.findings, other.summary.greedy)


@pytest.mark.parametrize("agent", AGENTS)
def test_a_resumed_run_equals_an_unbroken_one(agent):
    project = project_of(agent, ()).changed(task="1-stim", ans=0.2)
    training = advanced(Training(project), 5)
    training.step()  # Into the next episode.
    stopped = RUNS.store(training.audit(training.result()), project)
    assert_same(workbench.resume(stopped.path), workbench.train(project, store=False))
    assert workbench.stored_runs(project) == [stopped.path]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_curriculum_resumed_at_any_stage_equals_an_unbroken_one(agent):
    project = project_of(agent)
    unbroken = workbench.train(project, store=False)
    first = advanced(Training(project), 12)
    second = advanced(first.next_stage(), 5)
    for training in (first, second):
        assert_same(workbench.resume(RUNS.store(training.result(), project).path), unbroken)


def test_each_stage_is_stored_and_knows_those_around_it():
    project = project_of("q")
    last = workbench.train(project)
    paths = workbench.stored_runs(project)
    first, second, third = (workbench.load_run(path).summary for path in paths)
    assert (first.task, first.later, first.earlier) == ("1-stim", ("2-stim", "4-stim"), ())
    assert (second.task, second.later) == ("2-stim", ("4-stim",))
    assert third == last.summary and not third.resumable
    assert [stage.file for stage in third.earlier] == [path.name for path in paths[:2]]
    assert all(summary.audit for summary in (first, second, third))


def test_a_stages_own_project_repeats_it():
    workbench.train(project := project_of("q"))
    second = workbench.load_run(workbench.stored_runs(project)[1])
    assert_same(workbench.train(second.project, store=False), second)


@pytest.mark.parametrize("agent", ["q", pytest.param("dqn", marks=NEURAL)])
def test_the_next_stage_starts_with_what_was_learned(agent):
    first = Training(project_of(agent))
    assert first.next_stage() is None
    before = advanced(first, 12).result().table
    after = first.next_stage().result().table
    for state, values in zip(before.states, before.values, strict=True):
        assert after.values[after.states.index(state)] == pytest.approx(values, abs=1e-5)


def test_a_finished_run_cannot_be_resumed():
    with pytest.raises(WorkbenchError, match="has finished"):
        workbench.resume(workbench.train(EXAMPLE, episodes=1).path)


def train_command(*options):
    return CliRunner().invoke(app, ["train", "lexical-decision", "--task", "4-stim", *options])


def test_the_command_takes_a_curriculum():
    result = train_command("--curriculum", "1-stim,2-stim", "--episodes", "3", "--json")
    (run,) = json.loads(result.stdout)["runs"]
    stages = [(stage["task"], stage["episodes"]) for stage in (*run["earlier"], run)]
    assert stages == [("1-stim", 3), ("2-stim", 3), ("4-stim", 3)]


def test_an_unknown_task_in_the_curriculum_is_a_wrong_call():
    result = train_command("--curriculum", "1-stim,3-stim")
    assert result.exit_code == 2 and "The curriculum names 3-stim" in result.stderr
