"""Runs, sweeps, simulations and fits in one store."""

import json
import shutil
from importlib.util import find_spec
from pathlib import Path
from random import Random

import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.errors import FileError, WorkbenchError


@pytest.fixture
def project(tmp_path):
    small = {"correlation": 0, "participants": 1, "evaluations": 10, "episodes": 2}
    example = workbench.open_project("fan-effect").changed(small)
    return workbench.save_project(example, tmp_path / "fan.actrproj")


@pytest.fixture
def found(project):
    return workbench.fit(project, workers=0)


def command(*arguments, status=0):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def without_one_mean(project):
    (measure,) = project.task.measures
    return project.changed(measures=[dict(measure) | {"human": measure.human[1:]}])


def test_every_kind_is_listed_reopened_labelled_and_deleted(project):
    made = [
        workbench.finish(
            workbench.Training(project), workbench.Progress(workbench.Progress.cancel)
        ),
        workbench.sweep(project, {":lf": [0.5, 1]}, workers=0),
        workbench.simulate(project, workers=0),
        workbench.fit(project, workers=0),
    ]
    workbench.simulate(project, workers=0, store=False)
    assert [each.path for each in workbench.list_results(project).results] == [m.path for m in made]
    for result in made:
        assert {"workbench", "python", "numpy", "scipy"} <= result.header.versions.keys()
        assert ("torch" in result.header.versions) == bool(find_spec("torch"))
        assert json.loads(command("show", result.path, "--json").stdout) == result.as_json()
        assert "mine" in command("label", result.path, "--name", "mine", "--note", "Good.").stdout
        assert "mine" in command("show", result.path).stdout
        command("check", result.path)
        assert "stored result" in command("simulate", result.path, status=1).stderr
    listed = json.loads(command("results", project.path, "--json").stdout)["results"]
    assert [each["kind"] for each in listed] == ["run", "sweep", "simulation", "fit"]
    assert {(each["name"], each["note"]) for each in listed} == {("mine", "Good.")}
    assert [workbench.load_result(each.path) for each in made[2:]] == made[2:]
    command("delete", *(each.path for each in made))
    assert command("results", project.path).stdout == "No results yet.\n"
    for each in workbench.list_results(project, deleted=True).results:
        workbench.undelete_result(each.path)
    assert command("results", project.path).stdout.count("Good.") == 4


def test_a_fit_is_applied_later_and_stays_fresh_with_its_values(project, found):
    command("apply", found.path)
    applied = workbench.open_project(project.path)
    assert applied == found.project and applied.value_of(":lf") == pytest.approx(
        found.parameters[":lf"]
    )
    assert not workbench.load_result(found.path).warnings


def test_a_result_made_before_a_change_says_so_and_cannot_be_applied(project, found):
    sweep = workbench.sweep(project, {":lf": [0.5, 1]}, workers=0)
    changed = workbench.save_project(without_one_mean(project), project.path)
    for result in (found, sweep):
        (warning,) = workbench.load_result(result.path).warnings
        assert "has changed since" in warning and "human data" in warning
        assert warning in command("show", result.path).stderr
    assert "has changed since" in command("apply", found.path, status=1).stderr
    assert workbench.open_project(project.path) == changed
    for other in (changed, project.changed(dat=0.06), project.changed(gap=1.25)):
        with pytest.raises(WorkbenchError, match="has changed since"):
            found.apply_to(other)
        with pytest.raises(WorkbenchError, match="has changed since"):
            sweep.apply_to(other, (0,))
    assert sweep.apply_to(project.changed(lf=3, seed=9), (0,)).value_of(":lf") == 0.5
    assert not workbench.load_result(found.path, project.changed(seed=9, participants=5)).warnings


def test_an_edit_during_a_fit_keeps_its_values_out(project, monkeypatch):
    from workbench.experiments import calls

    def fit_while_editing(*arguments, fit=calls.fit_parameters):
        workbench.save_project(without_one_mean(project), project.path)
        return fit(*arguments)

    monkeypatch.setattr(calls, "fit_parameters", fit_while_editing)
    done = command("fit", project.path, "--apply", "--workers", 1, status=1)
    assert "changed during the fit" in done.stderr and "Stored in" in done.stderr
    assert workbench.open_project(project.path).model == project.model


def test_a_fit_survives_a_folder_that_cannot_be_written(project):
    project.path.with_suffix(".runs").write_text("A file is in the way.")
    found = workbench.fit(project, workers=0)
    assert [each.path for each in workbench.list_results(project).results] == [found.path]


def test_a_changed_bit_never_changes_a_fit(found):
    data, random = found.path.read_bytes(), Random(0)
    for _ in range(100):
        changed = bytearray(data)
        changed[random.randrange(len(data))] ^= 1 << random.randrange(8)
        found.path.write_bytes(changed)
        try:
            assert workbench.load_result(found.path) == found
        except FileError as error:
            assert "damaged" in error.problem or "newer" in error.problem


def test_a_sweep_under_way_cannot_be_deleted_or_run_again(project):
    def meddle(progress):
        if progress.done == 1 and not refused:
            (listed,) = workbench.list_results(project).results
            with pytest.raises(FileError, match="under way"):
                workbench.delete_result(listed.path)
            with pytest.raises(FileError, match="under way"):
                workbench.sweep(project, {":lf": [0.5, 1]}, workers=0)
            refused.append(listed.running)

    refused = []
    workbench.sweep(project, {":lf": [0.5, 1]}, workers=0, progress=workbench.Progress(meddle))
    assert refused == [True]


def test_a_sweep_of_python_code_reads_its_files_again(project, tmp_path):
    data = tmp_path / "value.txt"
    code = f"async def task(lab):\n    lab.record(rt=float(open({str(data)!r}).read()))"
    task = {"trials": [], "python": code, "measures": [{"name": "t"}]}
    for value in (1, 2):
        data.write_text(str(value))
        sweep = workbench.sweep(project.with_task(task).trusting(), {}, seeds=2, workers=0)
        assert sweep.summary("t").mean == value


def test_a_released_sweep_can_be_labelled(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "released/0.2/defaults.actrsweep", tmp_path)
    before = workbench.load_sweep(path)
    workbench.label_result(path, "old")
    after = workbench.load_sweep(path)
    assert (after.header.name, after.project) == ("old", before.project)
    assert after.as_json() == before.as_json()
