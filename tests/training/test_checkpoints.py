"""Crashes, full disks and folders that cannot be written."""

import errno
import json
import os
import runpy
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.errors import FileError
from workbench.jobs import Progress
from workbench.learning.agents import AGENTS
from workbench.training import checkpointer, trainer

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def constant_checkpoints(monkeypatch):
    monkeypatch.setattr(trainer, "BATCH_SECONDS", 0)
    monkeypatch.setattr(checkpointer, "FIRST_CHECKPOINT_S", 0)
    monkeypatch.setattr(checkpointer, "BETWEEN_CHECKPOINTS_S", 0)
    monkeypatch.setattr(checkpointer, "CHECKPOINT_SHARE", float("inf"))


@pytest.fixture
def project(tmp_path):
    changed = workbench.open_project("lexical-decision").changed(episodes=8, step_cap=40, ans=0.2)
    return workbench.save_project(changed, tmp_path / "mine.actrproj")


def assert_unbroken(run, project):
    unbroken = workbench.train(project, store=False)
    for part in ("curves", "evaluations", "agent_state", "environment_state", "table"):
        np.testing.assert_equal(getattr(run, part), getattr(unbroken, part))
    assert run.findings == unbroken.findings


def cut_off(project, episodes):
    """Ctrl+C in a script, which leaves only the last checkpoint."""

    def interrupt(progress):
        if progress.done >= episodes:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        workbench.finish(workbench.Training(project), Progress(interrupt))


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)))


@pytest.mark.parametrize("agent", AGENTS)
def test_every_agent_goes_on_from_a_checkpoint_as_if_unbroken(project, agent):
    project = project.changed(agent=agent)
    cut_off(project, 4)
    (listed,) = workbench.list_runs(project).runs
    assert (listed.state, listed.unfinished, listed.summary.episodes) == ("interrupted", True, 4)
    workbench.label_run(listed.path, "kept")
    assert_unbroken(workbench.resume(listed.path), project)
    (listed,) = workbench.list_runs(project).runs
    assert (listed.state, listed.summary.name) == ("finished", "kept")


def test_the_terminal_resumes_every_seed_and_no_stage_twice(project):
    project = project.changed({"tasks.2-stim.episodes": 8}, task="2-stim", curriculum="1-stim")
    seeds = workbench.with_seeds(project, 2)
    cut_off(seeds[0], 3)
    cut_off(seeds[1], 11)
    assert command("runs", project.path).stdout.count("interrupted") == 2
    runs = json.loads(command("resume", project.path, "--all", "--json").stdout)["runs"]
    for run, seed in zip(runs, seeds, strict=True):
        assert_unbroken(workbench.load_run(run["file"]), seed)
    assert len(workbench.stored_runs(project)) == 4
    assert "no stopped run" in command("resume", project.path).stderr


def test_a_run_in_training_is_left_alone(project):
    states = []

    def meddle(progress):
        if progress.done == 2 and not states:
            (listed,) = workbench.list_runs(project).runs
            states.append((listed.state, listed.unfinished))
            for change in (workbench.resume, workbench.delete_run):
                with pytest.raises(FileError, match="under way"):
                    change(listed.path)

    workbench.finish(workbench.Training(project), Progress(meddle))
    assert states == [("running", False)]


def test_a_killed_process_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setenv("WORKBENCH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    script = runpy.run_path(str(ROOT / "benchmarks" / "kill_training.py"))
    counts = script["kill_and_resume"](tmp_path, 3, script["CASES"][:1])
    assert counts["kills"] == 3
    assert counts["lost"] == counts["unreadable"] == counts["unlike an unbroken run"] == 0


def test_a_run_whose_folder_cannot_be_written_is_still_listed(project, data_folder):
    project.path.with_suffix(".runs").write_text("in the way")
    cut_off(project, 4)
    (path,) = workbench.stored_runs(project)
    assert data_folder in path.parents
    assert workbench.stored_runs(workbench.open_project("lexical-decision")) == []
    assert_unbroken(workbench.resume(path), project)


def fill_disk(monkeypatch, is_full):
    sync = os.fsync

    def fsync(file):
        if is_full():
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(file)

    monkeypatch.setattr(os, "fsync", fsync)


def test_training_goes_on_while_the_disk_is_full(project, monkeypatch):
    training = workbench.Training(project)
    fill_disk(monkeypatch, lambda: 2 < training.episode < 6)
    run = workbench.finish(training)
    assert workbench.stored_runs(project) == [run.path]
    assert_unbroken(workbench.load_run(run.path), project)


def test_with_no_room_at_all_the_run_is_returned_and_its_checkpoint_stays(
    project, monkeypatch, caplog
):
    training = workbench.Training(project)
    fill_disk(monkeypatch, lambda: training.episode > 2)
    run = workbench.finish(training)
    assert run.path is None and "not stored" in caplog.text
    assert_unbroken(run, project)
    assert workbench.latest_run(project).summary.episodes == 2


def test_the_terminal_falls_back_on_a_temporary_folder(project, data_folder, tmp_path, monkeypatch):
    for blocked in (project.path.with_suffix(".runs"), data_folder):
        blocked.write_text("in the way")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    result = command("train", project.path, "--json")
    assert "temporary folder" in result.stderr
    assert_unbroken(workbench.load_run(json.loads(result.stdout)["runs"][0]["file"]), project)
