"""Work that was killed goes on from its finished parts."""

import os
import pickle
import shutil
import zlib
from contextlib import suppress
from functools import partial

import pytest

import workbench
from workbench.files import data_folder
from workbench.project.journal import JournaledPool

made = []


def double(project, number, progress):
    made.append(number)
    progress.done += 1
    return 2 * number


def doubles(progress=None, project="fan-effect", **changes):
    """Return the values of four calls, and which of them were really made."""
    made.clear()
    project = workbench.open_project(project).changed(changes)
    with JournaledPool(0) as pool:
        values = pool.map(partial(double, project), range(4), progress or workbench.Progress())
    return values, made[:]


def parts():
    return sorted(data_folder().glob("unfinished/*/*"))


def kill(work, after=2):
    """Leave the files that a kill would leave once so many parts have ended."""
    folder, copy = data_folder() / "unfinished", data_folder() / "copy"

    def watch(progress):
        if len(parts()) >= after and not progress.cancelled:
            shutil.copytree(folder, copy)
            progress.cancel()

    with suppress(workbench.Cancelled):
        work(workbench.Progress(watch))
    assert parts() == []  # A stop leaves nothing.
    folder.rmdir()
    copy.rename(folder)


def test_only_the_rest_is_done_and_the_next_call_starts_afresh():
    kill(doubles)
    progress = workbench.Progress()
    assert doubles(progress) == ([0, 2, 4, 6], [2, 3])
    assert progress.done == 4
    assert doubles() == ([0, 2, 4, 6], [0, 1, 2, 3])


@pytest.mark.parametrize("change", [{"seed": 9}, {":lf": 0.7}])
def test_nothing_is_used_again_after_a_change(change):
    kill(doubles)
    assert doubles(**change)[1] == [0, 1, 2, 3]


def test_nothing_is_used_again_after_a_change_to_a_scripts_file(tmp_path):
    (folder := tmp_path / "lab").mkdir()
    (folder / "words.txt").write_text("dog")
    project = workbench.open_project("fan-effect").with_task(
        {"script": "", "folder": str(folder)}, "lab"
    )
    path = workbench.save_project(project.changed(task="lab"), tmp_path / "lab.actrproj").path
    kill(partial(doubles, project=path))
    os.utime(folder / "words.txt", (1, 1))
    assert doubles(project=path)[1] == [0, 1, 2, 3]


def test_a_file_that_is_cut_short_or_names_a_function_is_passed_over():
    kill(doubles)
    first, second = parts()
    first.write_bytes(first.read_bytes()[:-3])
    second.write_bytes(zlib.compress(pickle.dumps(print)))
    assert doubles() == ([0, 2, 4, 6], [0, 1, 2, 3])


def test_parts_that_nobody_came_back_for_are_deleted():
    kill(doubles)
    os.utime(parts()[0].parent, (1, 1))
    doubles(seed=9)
    assert parts() == []


def fit(progress=None):
    settings = {"participants": 2, "evaluations": 10, "workers": 0, "progress": progress}
    return workbench.fit("fan-effect", [":lf"], **settings).estimates


def suite(progress=None):
    results = workbench.run_suite(seeds=3, models="lexical-decision", workers=0, progress=progress)
    return [row._replace(cpu_seconds=0) for row in results.rows]


@pytest.mark.parametrize("work", [fit, suite])
def test_work_takes_up_its_parts_and_ends_as_an_unbroken_call_does(work):
    kill(work)
    resumed = work()
    assert parts() == []
    assert resumed == work()
