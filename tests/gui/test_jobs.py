from threading import Event

import pytest
from PySide6.QtCore import QObject

from workbench.gui.jobs.job import Job, JobQueue
from workbench.gui.jobs.pool_form import PoolDialog
from workbench.gui.shared.dialogs import CANCEL


@pytest.fixture
def queue(qapp):
    parent = QObject()
    yield (queue := JobQueue(parent))
    queue.stop_and_wait()


def returning(value):
    return Job(lambda progress: value)


def test_a_job_replaces_one_with_its_key_that_waits_and_a_discarded_one_is_not_heard(queue):
    begun, released, heard = Event(), Event(), []
    queue.submit(Job(lambda progress: begun.set() or released.wait()), heard.append, key="a")
    begun.wait()
    for value, key in [(1, "b"), (2, ""), (3, "b"), (4, "")]:
        queue.submit(returning(value), heard.append, key=key)
    queue.submit(Job(lambda progress: 1 / 0), heard.append, lambda e: heard.append(type(e)))
    queue.discard("a")
    released.set()
    queue.wait()
    assert heard == [2, 3, 4, ZeroDivisionError]


def test_stopping_cancels_what_checks_its_progress_and_lets_a_file_be_written(queue, tmp_path):
    def endless(progress):
        while True:
            progress.check()

    heard = []
    queue.submit(Job(endless), heard.append)
    queue.submit(Job(lambda progress: (tmp_path / "export").touch()))
    queue.stop_and_wait()
    assert (tmp_path / "export").exists() and not heard and not queue.job


def test_closing_asks_before_it_stops_a_fit(user):
    window = user.start("fan-effect")
    window.fitting.fit.trigger()
    window.runner.toggle_pause()
    user.answers.append(CANCEL)
    assert not window.close()
    assert "Fitting…" in user.questions[-1] and "cannot be resumed" in user.questions[-1]
    assert not window.runner.job.progress.cancelled
    user.answers.append("Stop It")
    assert window.close()
    assert not window.runner.job and not user.errors


def test_the_choice_of_a_cluster_reaches_all_parallel_work(user, tmp_path):
    window = user.start("fan-effect")
    window.analyse.cores.trigger()
    dialog = window.findChild(PoolDialog)
    user.qtbot.keyClick(dialog.rows.place, "A")
    user.type_into(dialog.rows.scheduler, "no address", enter=False)
    dialog.close()
    user.answers += [2, 1, tmp_path]
    fitting, analyse = window.fitting, window.analyse
    starts = fitting.simulate.trigger, fitting.fit.trigger, window.results.seeds.trigger
    for start in (*starts, analyse.shuttle.trigger):
        start()
        user.wait_until_idle()
        assert "is no scheduler's address" in user.errors.pop()
    analyse.sweep.trigger()
    assert window.workspaces.results.sweeps.form.pool.scheduler.text() == "no address"
