"""Files that a released version saved. Never change them: add a folder for each release."""

import json
from pathlib import Path

import pytest

import workbench

HERE = Path(__file__).parent


def cases(pattern):
    files = sorted(HERE.glob(f"*/{pattern}"))
    return pytest.mark.parametrize("path", files, ids=[f"{f.parent.name}-{f.stem}" for f in files])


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


@cases("*.actrproj")
def test_a_project_opens_runs_as_it_did_and_saves_unchanged(path, tmp_path):
    project = workbench.open_project(path)
    assert [d for d in workbench.check_project(project) if d.severity == "error"] == []
    assert [str(line) for line in workbench.run_model(project, 3, detail="low")] == expected(path)
    workbench.save_project(project, tmp_path / path.name)
    assert workbench.open_project(tmp_path / path.name) == project
