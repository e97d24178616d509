"""Kills a process while it saves: `python benchmarks/killed_saves.py [KILLS]`.

The process writes a recovery copy and then saves the project, as the window does, one version
after another. Half of the kills wait until a write is under way, and half come at any time.
Afterwards both files must open, whole, with at least the last version that was reported done.
"""

import os
import random
import sys
import tempfile
import time
from contextlib import suppress
from multiprocessing import get_all_start_methods, get_context
from pathlib import Path

from workbench.errors import FileError
from workbench.project import open_project, save_project
from workbench.project.locking import WriteLock
from workbench.project.recovery import RecoveryCopy, unsaved_work


def version(project, number):
    model = open_project("lexical-decision").model + f"; version {number}\n" * 5000
    return project.changed(seed=number, model=model)


def keep_saving(path, pipe):
    project, copy, lock = open_project(path), RecoveryCopy(), WriteLock(path)
    assert lock.acquire()
    while True:
        project = version(project, number := project.settings.training.seed + 1)
        copy.write(project, project.source)
        pipe.send(("copy", number))
        project = save_project(project, path)
        pipe.send(("file", number))


def kill_once(context, path, folder, chance, aimed):
    """Return the last versions that were reported done, and whether a write was cut short."""
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=keep_saving, args=(path, theirs))
    process.start()
    theirs.close()
    done = dict([ours.recv(), ours.recv()])
    time.sleep(chance.uniform(0, 0.05))
    place, deadline = chance.choice([path.parent, folder / "recovery"]), time.monotonic() + 2
    while aimed and not any(place.glob(".*.tmp")) and time.monotonic() < deadline:
        pass
    process.kill()
    process.join()
    with suppress(EOFError):
        while True:
            done.update([ours.recv()])
    drafts = list(folder.rglob(".*.tmp"))
    for draft in drafts:
        draft.unlink()
    return done, bool(drafts)


def is_whole(project, at_least):
    number = project.settings.training.seed
    return number >= at_least and project == version(project, number)


def main(kills, folder):
    os.environ["WORKBENCH_DATA"] = str(folder)
    path = folder / "mes modèles" / "décision lexicale.actrproj"
    save_project(open_project("lexical-decision"), path)
    can_fork = "forkserver" in get_all_start_methods()
    context = get_context("forkserver" if can_fork else "spawn")
    context.set_forkserver_preload(["workbench.project.recovery"])
    chance, lost, unreadable, cut_short = random.Random(1), 0, 0, 0
    for count in range(kills):
        done, in_write = kill_once(context, path, folder, chance, aimed=count % 2 == 0)
        cut_short += in_write
        try:
            (work,) = unsaved_work()
            copy = RecoveryCopy(work.file)
            lost += not is_whole(copy.read()[0], done["copy"])
            lost += not is_whole(open_project(path), done["file"])
            copy.discard()
        except (FileError, ValueError):
            unreadable += 1
    print(f"{kills} kills, {cut_short} in mid-write: {lost} lost, {unreadable} unreadable")
    return bool(lost or unreadable)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 200, Path(scratch)))
