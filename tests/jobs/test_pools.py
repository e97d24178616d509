import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from workbench.jobs import Cancelled, Progress, WorkerLost, open_pool
from workbench.jobs.local import usable_cores


@pytest.mark.parametrize("count", [0, 2])
def test_a_failing_call_stops_no_other(chores, count):
    seen = []
    with open_pool(count) as workers:
        calls = workers.as_completed(
            chores.reciprocal, [1, 0, 4], Progress(lambda p: seen.append(p.done))
        )
        first, failed, last = sorted(calls, key=lambda done: done.index)
        assert workers.map(chores.reciprocal, [4, 2, 1], Progress()) == [0.25, 0.5, 1]
        with pytest.raises(ZeroDivisionError):
            workers.map(chores.reciprocal, [1, 0], Progress())
    assert (first.value, type(failed.error), last.value) == (1, ZeroDivisionError, 0.25)
    assert seen[-1] == 30


def test_every_core_gets_a_worker_that_lasts_until_the_end(chores):
    with open_pool() as workers:
        ids = {
            pid for _ in range(2) for pid in workers.map(chores.process_id, range(64), Progress())
        }
    assert len(ids) == min(usable_cores(), 64)
    assert not any(map(psutil.pid_exists, ids))


def test_a_call_outlives_its_worker_unless_it_kills_them_all(chores, tmp_path):
    with open_pool(1) as workers:
        once, always = sorted(
            workers.as_completed(chores.die, [tmp_path / "m", None], Progress()),
            key=lambda d: d.index,
        )
    assert once.value == "survived"
    assert isinstance(always.error, WorkerLost)


@pytest.mark.parametrize(("graceful", "values"), [(False, []), (True, ["stopped"])])
def test_stopping(chores, tmp_path, graceful, values):
    markers = [tmp_path / "a", tmp_path / "b"]
    with open_pool(1) as workers:
        progress, returned = Progress(lambda p: p.done and p.cancel()), []
        with pytest.raises(Cancelled):
            for call in workers.as_completed(chores.linger, markers, progress, graceful):
                returned.append(call.value)
        assert returned == values
        assert workers.map(chores.reciprocal, [2], Progress()) == [0.5]
    assert not markers[1].exists()


def test_a_script_needs_no_guard_and_its_workers_die_with_it(tmp_path, wait_for):
    script, marker = tmp_path / "script.py", tmp_path / "marker"
    script.write_text(
        f"import sys; sys.path[:0] = {[str(Path(__file__).parent), os.curdir]!r}\n"
        "import chores; from workbench.jobs import Progress, open_pool\n"
        "print('once', flush=True)\n"
        f"open_pool(1).map(chores.linger, [{str(marker)!r}], Progress())\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, text=True) as parent:
        worker = psutil.Process(int(wait_for(lambda: marker.exists() and marker.read_text())))
        parent.kill()
        assert parent.stdout.read() == "once\n"  # It ends when the worker has let go of it too.
    wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
