"""Against a real Dask scheduler and real workers, on this computer alone."""

import io
import json
import logging
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import workbench
from workbench.errors import WorkbenchError
from workbench.jobs import Cancelled, Progress, open_pool

PACKAGE = Path(workbench.__file__).parent
PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
VARY = {"alpha": [0.05, 0.5], "agent": ["q", "sarsa"]}


class Cluster:
    def __init__(self, folder):
        self._folder, self._file, self.processes = folder, folder / "scheduler.json", []
        self._start("scheduler", PACKAGE.parent, "--port", "0")

    @property
    def address(self):
        try:
            return json.loads(self._file.read_text())["address"]
        except (OSError, ValueError):
            return None

    def add_worker(self, code=PACKAGE.parent):
        self._start("worker", code, "--no-nanny", "--nthreads", "1")

    def _start(self, role, code, *options):
        command = [sys.executable, "-m", "dask", role, "--scheduler-file", self._file, *PRIVATE]
        paths = {"PYTHONPATH": os.pathsep.join([str(code), str(Path(__file__).parent)])}
        place = {"cwd": self._folder, "env": os.environ | paths, "stderr": subprocess.DEVNULL}
        self.processes.append(subprocess.Popen([*command, *options], **place))


@pytest.fixture
def cluster(tmp_path, wait_for):
    pytest.importorskip("distributed")
    cluster = Cluster(tmp_path)
    try:
        wait_for(lambda: cluster.address)
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


def test_results_are_identical_even_if_a_worker_is_killed(cluster, chores, tmp_path, wait_for):
    cluster.add_worker()
    cluster.add_worker()
    marker = tmp_path / "marker"
    with open_pool(scheduler=cluster.address) as workers:
        with pytest.raises(Cancelled):
            workers.map(chores.linger, [marker], Progress(lambda p: p.done and p.cancel()))
        wait_for(marker.with_suffix(".stopped").exists)

    def kill_one(progress):
        if progress.done:
            cluster.processes[-1].kill()

    options = {"seeds": 3, "episodes": 40, "fresh": True}
    there = workbench.sweep(
        "lexical-decision", VARY, scheduler=cluster.address, progress=Progress(kill_one), **options
    )
    here = workbench.sweep("lexical-decision", VARY, workers=0, **options)
    assert there.complete
    assert there.as_json() == here.as_json()


def test_every_kind_of_work_gives_what_it_gives_here(cluster, tmp_path):
    cluster.add_worker()
    changes = {"agent": "q", "task": "2-stim", "curriculum": "1-stim", "tasks.1-stim.episodes": 9}
    project = workbench.open_project("lexical-decision").changed(changes, episodes=12)
    trials = workbench.simulate("stroop", participants=3, workers=0).table.to_csv(index=False)
    study = workbench.open_project("stroop").changed({"people.data": trials}, participants=2)

    def results(folder, **where):
        saved = workbench.save_project(project, tmp_path / f"{folder}.actrproj")
        runs = workbench.train_all(workbench.with_seeds(saved, 2), **where)
        stored = [workbench.load_run(path) for path in workbench.stored_runs(saved)]
        named = {stage.file for run in runs for stage in run.summary.earlier}
        assert named == {run.path.name for run in stored if run.summary.later}
        fit = workbench.fit("fan-effect", participants=1, evaluations=20, **where)
        (row,) = workbench.run_suite("q", "A", 2, "lexical-decision", episodes=5, **where).rows
        return (
            [(run.curves["return"].tolist(), run.findings) for run in stored],
            workbench.simulate("probability-learning", participants=5, **where).rows,
            (fit.estimates, fit.results.rows),
            row._replace(cpu_seconds=0),
            workbench.simulate("odd-or-even", participants=3, trust=True, **where).rows,
            workbench.recover(study, studies=3, evaluations=10, **where).values,
        )

    assert results("there", scheduler=cluster.address) == results("here", workers=0)

    endless = workbench.with_seeds(project.changed(episodes=10**7), 2)
    progress = Progress(lambda p: p.done > 9 and p.cancel())
    (run,) = workbench.train_all(endless, scheduler=cluster.address, progress=progress)
    assert workbench.load_run(run.path).summary.status == "stopped"


def test_a_worker_with_other_code_is_refused_and_a_lost_scheduler_is_told(cluster, tmp_path):
    other = shutil.copytree(PACKAGE, tmp_path / "other" / "workbench")
    with (other / "engine" / "clock.py").open("a") as file:
        file.write("\n# An edit that the version number does not show.\n")
    cluster.add_worker(other.parent)
    with pytest.raises(WorkbenchError, match=r"has code .* could differ"):
        workbench.sweep("lexical-decision", VARY, scheduler=cluster.address, episodes=20)
    (path,) = workbench.stored_sweeps(workbench.open_project("lexical-decision"))
    assert not workbench.load_sweep(path).cells

    logged = io.StringIO()
    logging.getLogger("distributed").addHandler(handler := logging.StreamHandler(logged))

    def kill_all(_):
        for process in cluster.processes:
            process.kill()

    with pytest.raises(WorkbenchError, match="has gone"):
        workbench.resume_sweep(path, scheduler=cluster.address, progress=Progress(kill_all))
    logging.getLogger("distributed").removeHandler(handler)
    assert "Traceback" not in logged.getvalue()


def test_a_worker_without_the_program_is_told_of(cluster, tmp_path):
    (tmp_path / "bare" / "workbench").mkdir(parents=True)
    (tmp_path / "bare" / "workbench" / "__init__.py").touch()
    cluster.add_worker(tmp_path / "bare")
    with pytest.raises(WorkbenchError, match="A worker cannot run our code"):
        workbench.sweep("lexical-decision", VARY, scheduler=cluster.address)


def test_a_scheduler_that_is_not_there(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("workbench.jobs.cluster._CONNECT_S", 0.2)
    with pytest.raises(WorkbenchError, match="no scheduler's address"):
        open_pool(scheduler="my cluster")
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        with pytest.raises(WorkbenchError, match="No Dask scheduler answers"):
            open_pool(scheduler=f"tcp://127.0.0.1:{taken.getsockname()[1]}")


def test_without_dask_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(WorkbenchError, match=r"actr-workbench\[cluster\]"):
        open_pool(scheduler="tcp://127.0.0.1:1")
