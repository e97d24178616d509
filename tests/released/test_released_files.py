"""Files that a released version saved. Never change them: add a folder for each release."""

import json
import shutil
from pathlib import Path

import pytest

import workbench

HERE = Path(__file__).parent


def cases(*patterns):
    files = sorted(file for pattern in patterns for file in HERE.glob(f"*/{pattern}"))
    return pytest.mark.parametrize("path", files, ids=[f"{f.parent.name}-{f.name}" for f in files])


def expected(path):
    return json.loads(path.with_name("expected.json").read_text(encoding="utf-8"))[path.name]


@cases("*.actrrun")
def test_a_stopped_run_resumes_to_the_result_that_its_own_version_gave(path):
    run, wanted = workbench.load_run(path), expected(path)
    assert run.summary.episodes == wanted["stopped_at"]
    finished = workbench.finish(workbench.Training.resume(run), store=False)
    assert finished.summary.episodes == wanted["episodes"]
    assert finished.summary.steps == wanted["steps"]
    assert finished.curves["return"].sum() == pytest.approx(wanted["return"])


@cases("*.actrsweep")
def test_a_stopped_sweep_is_finished_with_the_settings_that_it_had(path, tmp_path):
    sweep = workbench.resume_sweep(shutil.copy(path, tmp_path), workers=1)
    returns = [cell.measures["training_return"] for cell in sweep.cells.values()]
    assert returns == pytest.approx(expected(path))


def assert_holds(found, wanted):
    """A later version may give more than was kept of the JSON, which is numbers alone."""
    if isinstance(wanted, dict | list):
        for key, part in wanted.items() if isinstance(wanted, dict) else enumerate(wanted):
            assert_holds(found[key], part)
    elif wanted is not None:
        assert found == pytest.approx(wanted)


@cases("*.actrsim", "*.actrfit", "*.actreach", "*.actrrecovery", "*.actrcompare")
def test_a_result_opens_with_its_numbers_its_label_and_its_project(path):
    result = workbench.load_result(path)
    assert_holds(result.as_json(), expected(path))
    assert (result.header.name, result.header.note) == ("pilot", "Für later")
    assert result.project.task == workbench.open_project(path.with_suffix(".actrproj")).task
    assert workbench.contents(result).text()


def test_a_run_keeps_the_defaults_that_it_had_when_it_is_saved_again(tmp_path):
    run = workbench.load_run(HERE / "0.2" / "defaults.actrrun")
    again = workbench.load_run(workbench.save_run(run, tmp_path / "again.actrrun").path)
    assert again.project == run.project
    assert (again.project.agent_name, again.project.agent_settings.alpha) == ("q", 0.001)


def test_only_a_project_that_names_no_reward_gets_the_present_ones(tmp_path):
    plain, tuned = (
        workbench.open_project(HERE / "0.2" / f"{name}.actrproj")
        for name in ("defaults", "some-rewards")
    )
    assert (plain.settings.rewards.right, plain.settings.rewards.rule_penalty) == (1, 0.01)
    saved = workbench.save_project(tuned.changed(seed=2), tmp_path / "tuned.actrproj")
    rewards = workbench.open_project(saved.path).settings.rewards
    assert (rewards.right, rewards.wrong, rewards.rule_penalty) == (0, -2, 0.15)


@cases("*.actrproj")
def test_a_project_opens_runs_as_it_did_and_saves_unchanged(path, tmp_path):
    project = workbench.open_project(path)
    assert [d for d in workbench.check_project(project) if d.severity == "error"] == []
    assert [str(line) for line in workbench.run_model(project, 3, detail="low")] == expected(path)
    workbench.save_project(project, tmp_path / path.name)
    assert workbench.open_project(tmp_path / path.name) == project
