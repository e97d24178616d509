"""Ctrl+C at moments when Python itself would answer it with a traceback."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from workbench.jobs import Progress
from workbench.jobs.local import LocalPool

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It sends POSIX signals.")

INTERRUPTED_IMPORT = """
import signal, sys
from workbench.__main__ import main

class Interrupter:
    def find_spec(self, name, *_):
        if name == "pydantic":
            signal.raise_signal(signal.SIGINT)

sys.meta_path.insert(0, Interrupter())
main()
"""


@pytest.mark.parametrize("words", [["train", "lexical-decision"], []])
def test_the_program_ends_quietly_while_it_is_starting(words):
    command = [sys.executable, "-c", INTERRUPTED_IMPORT, *words]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (130, "")


def test_a_worker_that_is_starting_takes_no_notice(chores):
    others = set(psutil.Process().children())

    def interrupt(_):
        for child in set(psutil.Process().children()) - others:
            with suppress(ProcessLookupError):
                os.kill(child.pid, signal.SIGINT)

    with LocalPool(1, attempts=1) as pool:
        assert pool.map(chores.reciprocal, [2], Progress(interrupt)) == [0.5]
