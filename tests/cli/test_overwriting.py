"""What commands and functions do with files that exist, are locked, or have odd names."""

import errno
import os
import shutil
import sys
from pathlib import Path

import pytest
import typer.main
from typer.testing import CliRunner

import workbench
from workbench import WorkbenchError, open_project, save_project
from workbench.cli import app

MINE = "typed by hand\n"


def call(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("time.sleep", lambda _: None)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("new", "x.actrproj"),
        ("export count -o", "x.lisp"),
        ("table export count -o", "x.csv"),
        ("simulate count --participants 1 --workers 1 --trials", "x.csv"),
        ("simulate count --participants 1 --workers 1 --means", "x.csv"),
        ("runs tiger --csv", "x.csv"),
        ("compare tiger -o", "x.csv"),
        ("report tiger -o", "x.csv"),
        ("restore-project tiger -o", "x.actrproj"),
        ("sweep tiger --episodes 1 --seeds 2 --workers 1 --csv", "x.csv"),
    ],
)
def test_a_file_is_replaced_only_with_overwrite(command, name):
    if "tiger" in command:
        workbench.train("tiger", episodes=1)
    Path(name).write_text(MINE)
    refused = call(*command.split(), name)
    assert refused.exit_code == 1 and "--overwrite" in refused.stderr and not refused.stdout
    assert Path(name).read_text() == MINE
    assert call(*command.split(), name, "--overwrite").exit_code == 0
    assert Path(name).read_bytes() != MINE.encode()


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("fit fan-effect --figure {}", "x.png"),
        ("sweep tiger --seeds 2 --heat-map {}", "x.pdf"),
        ("report tiger -o {}", "x.html"),
        ("induce count -o {}", "x.lisp"),
        ("suite -o {}", "x.csv"),
        ("import x.py", "x.actrproj"),
        ("study .", "table.csv"),
        ("study-shuttle .", "figure-1-random.png"),
    ],
)
def test_long_work_is_refused_before_it_starts(command, name):
    Path(name).write_text(MINE)
    refused = call(*command.format(name).split())
    assert refused.exit_code == 1 and "--overwrite" in refused.stderr


def test_every_command_that_writes_a_file_has_the_option():
    program = typer.main.get_command(app)
    for command in (*program.commands.values(), *program.commands["table"].commands.values()):
        options = {name for option in command.params for name in option.opts}
        if options & {"--output", "--csv", "--figure", "--trials", "--means"}:
            assert "--overwrite" in options, command.name


def test_two_outputs_cannot_share_a_name():
    assert call("simulate", "count", "--trials", "x.csv", "--means", "./x.csv").exit_code == 2


@pytest.mark.parametrize(
    ("save", "name"),
    [
        (save_project, "x.actrproj"),
        (workbench.export_model, "x.lisp"),
        (lambda p, *a, **k: workbench.save_csv(workbench.trials_table(p), *a, **k), "x.csv"),
    ],
)
def test_functions_replace_a_file_as_pandas_does(save, name):
    Path(name).write_text(MINE)
    save(open_project("count"), name)
    assert Path(name).read_text() != MINE


def test_a_report_never_replaces_a_file_of_another_kind():
    run = workbench.train("tiger", episodes=1, store=False)
    Path("model.lisp").write_text(MINE)
    with pytest.raises(WorkbenchError):
        workbench.save_report(run, "model.lisp")
    assert Path("model.lisp").read_text() == MINE


def test_replacing_trials_or_human_data_says_so():
    call("new", "x.actrproj")
    Path("people.csv").write_text("condition,rt\nword,540\nnon-word,610\n")
    Path("items.csv").write_text("text,key\ndog,j\nwug,f\ncat,j\n")
    for kind, name, words in (
        ("human", "people.csv", "2 means from people"),
        ("trials", "items.csv", "replace the 3"),
    ):
        first, second = (call("table", kind, name, "--into", "x.actrproj") for _ in range(2))
        assert words not in first.stderr and words in second.stderr


def denying(times, function):
    left = iter(range(times))

    def denied(*arguments, **options):
        if next(left, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        return function(*arguments, **options)

    return denied


def test_saving_works_where_chmod_is_refused(monkeypatch):
    project = save_project(open_project("count"), "x.actrproj")
    monkeypatch.setattr(shutil, "copymode", denying(10**6, shutil.copymode))
    save_project(project.changed(seed=7), "x.actrproj")
    assert open_project("x.actrproj").settings.training.seed == 7


def test_a_brief_lock_is_waited_out_and_a_long_one_loses_nothing(monkeypatch):
    project = save_project(open_project("count"), "x.actrproj")
    monkeypatch.setattr(Path, "replace", denying(5, Path.replace))
    monkeypatch.setattr(Path, "read_text", denying(5, Path.read_text))
    save_project(project.changed(seed=7), "x.actrproj")
    monkeypatch.setattr(Path, "replace", denying(10**6, Path.replace))
    with pytest.raises(WorkbenchError, match="in use"):
        save_project(project.changed(seed=8), "x.actrproj")
    assert open_project("x.actrproj").settings.training.seed == 7
    assert not list(Path().glob("*.tmp"))


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow no such name.")
def test_commands_work_in_a_folder_whose_name_is_not_utf8():
    (folder := Path(os.fsdecode(b"caf\xe9"))).mkdir()
    file, people = folder / f"{folder}.actrproj", folder / f"{folder}.csv"
    people.write_text("condition,rt\nword,540\nnon-word,610\n")
    for arguments in (
        ("new", file),
        ("table", "human", people, "--into", file),
        ("train", file, "--episodes", 2),
        ("runs", file, "--csv", folder / "runs.csv"),
        ("label-run", file, "--name", "first"),
        ("simulate", file, "--participants", 1, "--workers", 1),
        ("export", file, "-o", folder / "x.lisp"),
    ):
        assert call(*arguments).exit_code == 0, arguments
